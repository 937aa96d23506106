package cache

import (
	"fmt"
	"io"
	"os"
)

const draftPrefix = "draft-"

// Draft is an entry that is being written. It ends with Commit or Discard.
type Draft struct {
	cache  *Cache
	key    string
	file   *os.File // nil once the draft is in memory
	size   int64
	memory []byte
}

// Draft starts an entry for key.
func (c *Cache) Draft(key string) *Draft {
	draft := &Draft{cache: c, key: key}
	if c.dir != "" {
		draft.file, _ = os.CreateTemp(c.dir, draftPrefix) // memory will do
	}
	return draft
}

// Write appends to the entry. If the disk fills, the entry moves to memory.
func (d *Draft) Write(data []byte) (int, error) {
	if d.file != nil {
		if _, err := d.file.Write(data); err == nil {
			d.size += int64(len(data))
			return len(data), nil
		}
		if err := d.moveToMemory(); err != nil {
			return 0, err
		}
	}
	d.memory = append(d.memory, data...)
	return len(data), nil
}

// Commit publishes the entry, and returns it for reading.
func (d *Draft) Commit() (*io.SectionReader, error) {
	if d.file != nil {
		if entry, ok := d.publish(); ok {
			return entry, nil
		}
		if err := d.moveToMemory(); err != nil {
			return nil, err
		}
	}
	d.cache.mu.Lock()
	defer d.cache.mu.Unlock()
	d.cache.memory[d.key] = d.memory
	return section(d.memory), nil
}

// Discard abandons the entry.
func (d *Draft) Discard() {
	if d.file != nil {
		d.file.Close()
		os.Remove(d.file.Name())
		d.file = nil
	}
}

func (d *Draft) publish() (*io.SectionReader, bool) {
	// Windows renames no open file.
	if d.file.Close() != nil || os.Rename(d.file.Name(), d.cache.path(d.key)) != nil {
		return nil, false
	}
	file, size, ok := d.cache.openFile(d.key)
	if !ok {
		return nil, false
	}
	d.cache.grow(size)
	return io.NewSectionReader(file, 0, size), true
}

func (d *Draft) moveToMemory() error {
	defer d.Discard()
	data, err := os.ReadFile(d.file.Name())
	if err == nil && int64(len(data)) < d.size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return fmt.Errorf("writing to the cache in %s: %w", d.cache.dir, err)
	}
	d.memory = data[:d.size]
	return nil
}
