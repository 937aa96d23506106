package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// open returns the draft of a file that was read earlier: the file as the plan
// has it so far. It follows links, so that a file has one draft and a link is never replaced.
func (p *planner) open(file *source.File) *FileChange {
	key := file.Path
	if key != source.Stdin {
		key = document.RealPath(key)
	}
	if p.drafts[key] == nil {
		p.drafts[key] = &FileChange{Path: shortPath(key), Before: file.Content, After: file.Content}
	}
	return p.drafts[key]
}

// changed returns the drafts, for rendering with.
func (p *planner) changed() document.Drafts {
	drafts := document.Drafts{}
	for key, d := range p.drafts {
		if !bytes.Equal(d.Before, d.After) {
			drafts[key] = d.After
		}
	}
	return drafts
}

// try takes back all that attempt did to the plan if it fails.
func (p *planner) try(attempt func() error) error {
	before, notes := p.changed(), len(p.notes)
	err := attempt()
	if err != nil {
		p.notes = p.notes[:notes]
		for key, d := range p.drafts {
			if d.After = d.Before; before[key] != nil {
				d.After = before[key]
			}
		}
	}
	return err
}

// read returns the draft of a file as it is on disk, where it need not exist.
func (p *planner) read(path string) (*FileChange, error) {
	if d := p.drafts[document.RealPath(path)]; d != nil {
		return d, nil
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := p.open(&source.File{Path: path, Content: content})
	d.New = err != nil
	return d, nil
}

// create adds a file, and returns its path. It never overwrites: where the
// name is taken by other content, the new file gets a number.
func (p *planner) create(dir, stem, extension, content string) (string, error) {
	for n, suffix := 1, ""; ; n, suffix = n+1, fmt.Sprint("-", n+1) {
		path := filepath.ToSlash(filepath.Join(dir, stem+suffix+extension))
		d, err := p.read(path)
		if err != nil {
			return "", err
		}
		if d.New && d.After == nil {
			d.After = []byte(content)
		}
		if string(d.After) == content {
			return path, nil
		}
	}
}

// shortPath makes a real path relative if it is below the working directory.
func shortPath(path string) string {
	if relative, err := filepath.Rel(document.RealPath("."), path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (p *planner) changeset() *Changeset {
	changes := &Changeset{Commands: p.commands, Notes: p.notes}
	for _, key := range slices.Sorted(maps.Keys(p.drafts)) {
		switch d := p.drafts[key]; {
		case bytes.Equal(d.Before, d.After):
		case key == source.Stdin:
			changes.Stdin = d
		default:
			changes.Files = append(changes.Files, *d)
		}
	}
	return changes
}
