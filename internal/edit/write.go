package edit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/sccfit/sccfit/internal/lazy"
)

// ErrChanged means that a file is no longer what the changeset was made from.
var ErrChanged = errors.New("it has changed since it was read; run the command again")

// Write changes every file or none.
//
// The new content of each file, and a copy of the old, are first written beside
// it. What follows is only renaming, so going back needs no space on the disk.
func (c *Changeset) Write(ctx context.Context) error {
	for _, dir := range c.directories {
		sweep(dir)
	}
	return (&transaction{rename: os.Rename, store: storeFile}).run(ctx, c.Files)
}

// temporaryName holds the id of the process that wrote the file.
var temporaryName = lazy.Regexp(`^\.sccfit-(?:(\d+)-)?\w+\.tmp$`)

// sweep removes the temporary files of writes that were killed. One that it cannot remove does no harm.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if match := temporaryName.FindStringSubmatch(entry.Name()); match != nil && entry.Type().IsRegular() && !isRunning(match[1]) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func isRunning(id string) bool {
	number, err := strconv.Atoi(id)
	if err != nil {
		return false
	}
	process, err := os.FindProcess(number)
	return err == nil && !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

type transaction struct {
	rename func(from, to string) error
	store  func(path string, content []byte, like fs.FileInfo) error

	temporary   []string
	directories []string // that it made, outermost first
}

// staged is a file whose versions are on disk under temporary names.
type staged struct {
	FileChange
	next, previous string
}

func (t *transaction) run(ctx context.Context, files []FileChange) error {
	defer t.cleanUp()
	var ready []staged
	for _, file := range files {
		s, err := t.stage(file)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", file.Path, err)
		}
		ready = append(ready, s)
	}
	for i, s := range ready {
		err := cmp.Or(ctx.Err(), s.checkUnchanged())
		if err == nil {
			err = t.rename(s.next, s.Path)
		}
		if err == nil {
			continue
		}
		if stuck := t.rollBack(ready[:i]); stuck != nil {
			return errors.Join(fmt.Errorf("cannot write %s: %w", s.Path, err), stuck)
		}
		return fmt.Errorf("cannot write %s, so no file was changed: %w", s.Path, err)
	}
	t.directories = nil
	return nil
}

func (f FileChange) checkUnchanged() error {
	if f.New {
		if _, err := os.Lstat(f.Path); err == nil {
			return ErrChanged
		}
		return nil
	}
	content, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Equal(content, f.Before) {
		return ErrChanged
	}
	return err
}

func (t *transaction) stage(file FileChange) (s staged, err error) {
	s.FileChange = file
	if err := file.checkUnchanged(); err != nil {
		return s, err
	}
	var info fs.FileInfo
	if file.New {
		err = t.makeDirectory(filepath.Dir(file.Path))
	} else if info, err = os.Stat(file.Path); err == nil {
		s.previous, err = t.beside(file.Path, file.Before, info)
	}
	if err == nil {
		s.next, err = t.beside(file.Path, file.After, info)
	}
	return s, err
}

func (t *transaction) beside(path string, content []byte, like fs.FileInfo) (string, error) {
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".sccfit-%d-%s.tmp", os.Getpid(), rand.Text()))
	t.temporary = append(t.temporary, name)
	err := t.store(name, content, like)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // the temporary name would only puzzle
	}
	return name, err
}

func (t *transaction) makeDirectory(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeDirectory(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t.directories = append(t.directories, dir)
	return nil
}

// storeFile writes a new file with the mode and owner of like, or with the usual ones if that is nil.
func storeFile(path string, content []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if like != nil {
		keepOwner(file, like)
		err = cmp.Or(err, file.Chmod(like.Mode()))
	}
	return cmp.Or(err, file.Sync(), file.Close())
}

func (t *transaction) rollBack(done []staged) error {
	var stuck []error
	for _, s := range slices.Backward(done) {
		if s.New {
			stuck = append(stuck, os.Remove(s.Path))
		} else if err := t.rename(s.previous, s.Path); err != nil {
			t.temporary = slices.DeleteFunc(t.temporary, func(name string) bool { return name == s.previous })
			stuck = append(stuck, fmt.Errorf("%s was changed and could not be put back; rename %s over it before you write again: %w", s.Path, s.previous, err))
		}
	}
	return errors.Join(stuck...)
}

// cleanUp ignores errors: most of the temporary files have been renamed away.
func (t *transaction) cleanUp() {
	for _, name := range t.temporary {
		_ = os.Remove(name)
	}
	for _, dir := range slices.Backward(t.directories) {
		_ = os.Remove(dir)
	}
}
