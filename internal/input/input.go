// Package input is the one place where a user's files are read. It decodes
// their text, and remembers their names so that no output replaces one.
package input

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const maxSize = 256 << 20

// ErrTooLarge is the error for an input beyond the limit that docs/limits.md states.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxSize>>20)

// Open is os.Open for an input.
func Open(name string) (*os.File, error) {
	file, err := os.Open(name)
	if err == nil {
		Record(name)
	}
	return file, err
}

// ReadFile returns a file as it is stored.
func ReadFile(name string) ([]byte, error) {
	file, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxSize {
		return nil, ErrTooLarge
	}
	return ReadAll(file)
}

// ReadText returns a file's text.
func ReadText(name string) (string, error) {
	stored, err := ReadFile(name)
	return Text(stored), err
}

// ReadAll is io.ReadAll, up to the largest size of an input.
func ReadAll(from io.Reader) ([]byte, error) {
	stored, err := io.ReadAll(io.LimitReader(from, maxSize+1))
	if len(stored) > maxSize {
		return nil, ErrTooLarge
	}
	return stored, err
}

// read holds the absolute names of the files that this process has read.
var read = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// Record notes files that a library or another process has read for this one.
func Record(names ...string) {
	for _, name := range names {
		if absolute, err := filepath.Abs(name); err == nil {
			read.Lock()
			read.names[absolute] = true
			read.Unlock()
		}
	}
}

// Names lists the files that have been read.
func Names() []string {
	read.Lock()
	defer read.Unlock()
	return slices.Sorted(maps.Keys(read.names))
}

// Forget empties that list.
func Forget() {
	read.Lock()
	defer read.Unlock()
	clear(read.names)
}

// Among reports whether a file is one of those named, by whatever link or spelling.
func Among(file string, names ...string) bool {
	info, err := os.Stat(file)
	return err == nil && slices.ContainsFunc(names, func(name string) bool {
		other, err := os.Stat(name)
		return err == nil && os.SameFile(info, other)
	})
}
