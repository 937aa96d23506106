// Package cache keeps what was learnt from images, in a directory that is
// private to the user. An entry appears by a rename, whole or not at all, so
// parallel runs need no lock and a kill leaves nothing half-written in view.
// Whatever the disk will not take is kept in memory, for this run only.
//
// The cache does not check what it returns: each kind of entry carries a digest
// or a checksum of its own, and its reader writes a damaged one again.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Cache is safe for concurrent use.
type Cache struct {
	dir   string // empty if there is no usable directory
	limit int64

	mu      sync.Mutex
	memory  map[string][]byte
	size    int64 // of the directory, as last counted plus what was added since
	counted bool
}

// New returns a cache of about limit bytes under parent. With no parent, or one
// that cannot be used, the cache lives in memory.
func New(parent string, limit int64) *Cache {
	c := &Cache{limit: limit, memory: map[string][]byte{}}
	if parent == "" {
		return c
	}
	// A directory of its own means that trimming never meets a file of the user's.
	dir := filepath.Join(parent, "image-cache")
	if os.MkdirAll(dir, 0o700) == nil && private(dir) {
		c.dir = dir
	}
	return c
}

// private closes dir to other users, and reports whether that worked.
func private(dir string) bool {
	if os.Chmod(dir, 0o700) == nil {
		return true
	}
	info, err := os.Stat(dir) // a read-only mount still serves offline runs
	return err == nil && info.Mode().Perm() == 0o700
}

// Open returns the entry for key. It stays readable even if another run evicts
// it, and its file is closed when it is garbage.
func (c *Cache) Open(key string) (*io.SectionReader, bool) {
	c.mu.Lock()
	data, ok := c.memory[key]
	c.mu.Unlock()
	if ok {
		return section(data), true
	}
	file, size, ok := c.openFile(key)
	if !ok {
		return nil, false
	}
	return io.NewSectionReader(file, 0, size), true
}

// Get returns the whole of a small entry.
func (c *Cache) Get(key string) ([]byte, bool) {
	entry, ok := c.Open(key)
	if !ok {
		return nil, false
	}
	defer Release(entry)
	data, err := io.ReadAll(entry)
	return data, err == nil
}

// Put stores a small entry.
func (c *Cache) Put(key string, data []byte) {
	draft := c.Draft(key)
	if _, err := draft.Write(data); err != nil {
		draft.Discard()
		return
	}
	if entry, err := draft.Commit(); err == nil {
		Release(entry)
	}
}

// Release closes an entry that will not be read again.
func Release(entry *io.SectionReader) {
	outer, _, _ := entry.Outer()
	if file, ok := outer.(*os.File); ok {
		file.Close()
	}
}

func (c *Cache) openFile(key string) (file *os.File, size int64, ok bool) {
	if c.dir == "" {
		return nil, 0, false
	}
	file, err := os.Open(c.path(key))
	if err != nil {
		return nil, 0, false
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > time.Minute {
		_ = os.Chtimes(file.Name(), now, now) // only the order of eviction depends on it
	}
	return file, info.Size(), true
}

func (c *Cache) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(c.dir, hex.EncodeToString(sum[:]))
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}
