package inspect

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

var (
	errLoginFile = errors.New("it is there to hold a login")
	errNotKept   = errors.New("only text files of modest size are kept, and none that holds a private key")
)

// Text returns the lines of a file as the container would see it, with its secrets masked. It is safe to call in the background.
func (t *Tree) Text(name string) ([]string, error) {
	view, err := t.open()
	if err != nil {
		return nil, err
	}
	file, err := view.Stat(name)
	if err != nil {
		return nil, err
	}
	if secret.IsLoginFile(name) || secret.IsLoginFile(file.Path) {
		return nil, errLoginFile
	}
	content, err := view.ReadFile(name)
	if errors.Is(err, imagescan.ErrNoContent) {
		return nil, errNotKept
	}
	// A private key spans lines, so the text is masked whole.
	return strings.Split(strings.TrimRight(t.mask(string(content)), "\n"), "\n"), err
}

// Find returns the first paths that match a text, the shallowest first. A text with * or ? is a pattern for a file's name.
// One with a slash is sought in the whole path, and any other in the name. It is safe to call in the background.
func (t *Tree) Find(ctx context.Context, sought string, most int) (found []string, _ error) {
	view, err := t.open()
	if err != nil {
		return nil, err
	}
	sought = strings.ToLower(sought)
	for dirs := []string{"/"}; len(dirs) > 0 && len(found) < most && ctx.Err() == nil; dirs = dirs[1:] {
		files, _ := view.ReadDir(dirs[0]) // what cannot be listed shows as empty
		for _, file := range files {
			if matchesPath(sought, strings.ToLower(file.Path)) {
				found = append(found, file.Path)
			}
			if file.Type == model.Directory {
				dirs = append(dirs, file.Path)
			}
		}
	}
	return found[:min(len(found), most)], ctx.Err()
}

func matchesPath(sought, name string) bool {
	if !strings.Contains(sought, "/") {
		name = path.Base(name)
	}
	matched, _ := path.Match(sought, name) // a bad pattern is only text
	return matched || strings.Contains(name, sought)
}
