package dockerfile

import (
	"errors"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// sourceTree is what a COPY reads from: the context, a stage or an image.
type sourceTree struct {
	files *tree.Tree
	list  func(dir string) bool // reads a directory in, where that is done on demand
	gap   string
}

func sourceTreeOf(img *Image) sourceTree {
	return sourceTree{files: img.Files, list: func(string) bool { return false }, gap: img.Gap}
}

func (s sourceTree) resolve(name string) (tree.Found, error) {
	for {
		found, err := s.files.Resolve(name, tree.Lookup{})
		if !errors.Is(err, tree.ErrUnknown) || !s.list(found.DirPath) {
			return found, err
		}
	}
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// glob lists the paths that match a pattern, and says whether there may be more.
// With deep set, ** stands for any number of directories.
func (s sourceTree) glob(pattern string, deep bool) (names []string, more bool) {
	var search func(at string, parts []string)
	search = func(at string, parts []string) {
		found, err := s.resolve(at)
		switch {
		case err != nil:
			more = more || errors.Is(err, tree.ErrUnknown)
			return
		case len(parts) == 0:
			names = append(names, at)
			return
		case !isPattern(parts[0]):
			search(path.Join(at, parts[0]), parts[1:])
			return
		}
		s.list(found.Path)
		dir := s.files.At(found.Path)
		more = more || dir.Unlisted != nil
		anyDepth := deep && parts[0] == "**" && len(parts) > 1
		if anyDepth {
			search(at, parts[1:])
		}
		for _, name := range dir.Names() {
			if matched, _ := path.Match(parts[0], name); anyDepth && dir.Child(name).IsDir() {
				search(path.Join(at, name), parts)
			} else if matched && !anyDepth {
				search(path.Join(at, name), parts[1:])
			}
		}
	}
	search("/", strings.Split(pattern, "/"))
	return names, more
}
