package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is how long a draft may lie untouched before it is taken for
// that of a run that was killed.
const abandonedAfter = time.Hour

// grow notes an added entry. The directory is listed at a run's first write and
// when it overflows, so a run that only reads never pays for it.
func (c *Cache) grow(size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size; !c.counted || c.size > c.limit {
		c.size, c.counted = c.trim(), true
	}
}

// trim evicts the entries that were used longest ago, and returns the size of the rest.
func (c *Cache) trim() int64 {
	entries, size := c.list()
	if size <= c.limit {
		return size
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		if size <= c.limit-c.limit/10 { // leave room, or every write would trim
			break
		}
		if os.Remove(filepath.Join(c.dir, entry.Name())) == nil {
			size -= entry.Size()
		}
	}
	return size
}

// list returns the finished entries and their size, and removes abandoned drafts.
func (c *Cache) list() (entries []fs.FileInfo, size int64) {
	names, _ := os.ReadDir(c.dir) // what cannot be listed cannot be trimmed
	for _, name := range names {
		switch info, err := name.Info(); {
		case err != nil: // another run has just removed it
		case !strings.HasPrefix(name.Name(), draftPrefix):
			entries, size = append(entries, info), size+info.Size()
		case time.Since(info.ModTime()) > abandonedAfter:
			os.Remove(filepath.Join(c.dir, name.Name()))
		}
	}
	return entries, size
}
