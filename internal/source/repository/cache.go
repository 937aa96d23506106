package repository

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/sccfit/sccfit/internal/lazy"
)

// cacheName is the directory, in sccfit's cache, for all that was fetched. Its number is the version of the layout.
const cacheName = "fetched-sources-1"

// ownCache is how a message names it.
const ownCache = "the cache"

var unsafeInName = lazy.Regexp(`[^\w.+-]`)

func safeName(name string) string { return unsafeInName.ReplaceAllString(name, "_") }

// cacheFor returns the directory for what comes from a URL, or "" if there is no cache. It need not exist.
func (f *Finder) cacheFor(name, key string) string {
	if f.options.CacheDir == "" {
		return ""
	}
	return path.Join(filepath.ToSlash(f.options.CacheDir), cacheName, fmt.Sprintf("%s-%.8x", safeName(name), sha256.Sum256([]byte(key))))
}

// InCache reports whether a real path is in a copy that was fetched.
func InCache(name string) bool {
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if filepath.Base(name) == cacheName {
			return true
		}
	}
	return false
}

// makeCacheDir makes one of cacheFor's directories. Many a CI job keeps its cache in the checkout, where no scan must come across it.
func makeCacheDir(dir string) error {
	if dir == "" {
		return errors.New("there is no place for a cache; set XDG_CACHE_HOME")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := os.Stat(path.Join(dir, "..", ".gitignore")); err == nil {
		return nil
	}
	return write(path.Join(dir, "..", ".gitignore"), []byte("*\n"))
}

// store puts a file in one of cacheFor's directories.
func store(dir, name string, content []byte) error {
	if err := makeCacheDir(dir); err != nil {
		return err
	}
	return write(path.Join(dir, name), content)
}

// write makes a file appear whole or not at all, so that runs side by side need no lock.
func write(name string, content []byte) error {
	draft, err := os.CreateTemp(path.Dir(name), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}

// fromCache is the note on a copy that may be out of date. cause is nil if fetching was not tried.
func fromCache(what, cache string, cause error) string {
	note := fmt.Sprintf("%s was taken from %s, and may be out of date", what, cache)
	if cause != nil {
		note += ": " + describe(cause)
	}
	return note
}
