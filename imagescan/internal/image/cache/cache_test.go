package cache

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestAnEntryAppearsWholeOrNotAtAll(t *testing.T) {
	parent := t.TempDir()
	writer, other := New(parent, 1<<20), New(parent, 1<<20)
	draft := writer.Draft("a")
	_, _ = io.WriteString(draft, "half")
	if _, ok := other.Get("a"); ok {
		t.Error("a draft is visible")
	}
	entry, err := draft.Commit()
	if err != nil {
		t.Fatal(err)
	}
	Release(entry)
	if got, _ := other.Get("a"); string(got) != "half" {
		t.Errorf("another run reads %q", got)
	}
}

func TestTheCacheIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	parent := t.TempDir()
	_ = os.Chmod(New(parent, 1).dir, 0o777)
	c := New(parent, 1<<20)
	c.Put("a", []byte("text"))
	for _, name := range []string{c.dir, c.path("a")} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
}

func TestWithNoUsableDirectoryItLivesInMemory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	_ = os.WriteFile(file, nil, 0o600)
	vanished := New(t.TempDir(), 1<<20)
	os.Remove(vanished.dir)
	for name, c := range map[string]*Cache{"none": New("", 1), "a file": New(file, 1), "removed": vanished} {
		c.Put("a", []byte("text"))
		if got, _ := c.Get("a"); string(got) != "text" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestADraftSurvivesAFailedWrite(t *testing.T) {
	c := New(t.TempDir(), 1<<20)
	draft := c.Draft("a")
	_, _ = io.WriteString(draft, "before ")
	draft.file.Close() // from here on, writes fail as on a full disk
	_, _ = io.WriteString(draft, "after")
	if _, err := draft.Commit(); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(c.dir)
	if got, _ := c.Get("a"); string(got) != "before after" || len(left) != 0 {
		t.Errorf("got %q, and %d files are left", got, len(left))
	}
}

func TestTrimEvictsWhatWasUsedLongestAgo(t *testing.T) {
	c, data := New(t.TempDir(), 350), make([]byte, 100)
	age := func(file string, hours time.Duration) {
		_ = os.Chtimes(file, time.Time{}, time.Now().Add(-hours*time.Hour))
	}
	for i, key := range []string{"used", "old", "new"} {
		c.Put(key, data)
		age(c.path(key), time.Duration(9-i))
	}
	killed, running := c.Draft("killed"), c.Draft("running")
	defer running.Discard()
	killed.file.Close()
	age(killed.file.Name(), 2)
	c.Get("used")
	c.Put("newest", data)
	for file, want := range map[string]bool{
		c.path("used"): true, c.path("old"): false, c.path("new"): true, c.path("newest"): true,
		killed.file.Name(): false, running.file.Name(): true,
	} {
		if _, err := os.Stat(file); (err == nil) != want {
			t.Errorf("%s: kept = %t, want %t", file, err == nil, want)
		}
	}
}

func TestParallelRunsNeverSeeAMixture(t *testing.T) {
	parent := t.TempDir()
	var runs sync.WaitGroup
	for i := range byte(4) {
		runs.Go(func() {
			c := New(parent, 1<<20)
			for range 30 {
				c.Put("a", bytes.Repeat([]byte{i}, 10_000))
				if got, _ := c.Get("a"); len(got) != 10_000 || bytes.Count(got, got[:1]) != len(got) {
					t.Errorf("read %d bytes that no one run wrote", len(got))
				}
			}
		})
	}
	runs.Wait()
}
