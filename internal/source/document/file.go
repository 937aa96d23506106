package document

import (
	"path/filepath"

	"github.com/sccfit/sccfit/internal/input"
)

// Drafts holds content that is not on disk yet, by RealPath, so that a change
// can be rendered before it is written. Nil is the disk as it is.
type Drafts map[string][]byte

// Read returns a file's draft if it has one, and otherwise its content.
func (d Drafts) Read(name string) ([]byte, error) {
	if len(d) > 0 {
		if content, ok := d[RealPath(name)]; ok {
			return content, nil
		}
	}
	return input.ReadFile(name)
}

// Parse returns the tree of a file that has one document.
func (d Drafts) Parse(name string) (*Node, error) {
	content, err := d.Read(name)
	if err != nil {
		return nil, err
	}
	return Parse(input.Text(content))
}

// RealPath returns the absolute name of a file, with every link followed. The
// file need not exist.
func RealPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(RealPath(parent), filepath.Base(name))
	}
	return name
}
