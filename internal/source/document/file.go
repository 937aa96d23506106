package document

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const maxFileSize = 256 << 20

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
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// Parse returns the tree of a file that has one document.
func (d Drafts) Parse(name string) (*Node, error) {
	content, err := d.Read(name)
	if err != nil {
		return nil, err
	}
	text, _, err := Text(content)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// ReadAll is io.ReadAll, up to the largest size of a file of documents.
func ReadAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxFileSize+1))
	if err == nil && len(content) > maxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return content, err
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
