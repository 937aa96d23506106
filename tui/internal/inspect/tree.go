package inspect

import (
	"errors"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
)

// ErrNoImages is the Err of a tree whose image was never asked for.
var ErrNoImages = errors.New("images were left out by --no-images")

// Tree is a container's files before start-up, as a list of the entries that are in view.
type Tree struct {
	Container string
	Err       error // why there are no entries
	Entries   []Entry
	Cursor    int

	view   *imagescan.View
	open   func() (*imagescan.View, error) // another view, since one cannot be shared
	mask   func(string) string
	mounts []model.Mount
	faults []model.Fault
}

// Entry is a file, with what the container may do to it.
type Entry struct {
	model.File
	Depth   int
	Open    bool
	Allowed model.Access
	Mount   *model.Mount  // what is mounted just here
	Faults  []model.Fault // those that it refuses
}

func newTree(pod *facts.Pod, c *facts.Container, mask func(string) string) *Tree {
	t := &Tree{Container: c.Name, Err: c.Unread, mask: mask, mounts: c.Process.Mounts, faults: c.Faults()}
	if pod.Inputs.Images == nil {
		t.Err = ErrNoImages
	}
	if c.Model == nil {
		return t
	}
	volumes := pod.Volumes()
	t.open = func() (*imagescan.View, error) { return imagescan.NewPod(volumes).View(c.Model, c.Process) }
	if t.view, t.Err = t.open(); t.Err != nil {
		return t
	}
	root, err := c.Model.Stat("/")
	if t.Err = err; err != nil {
		return t
	}
	t.Entries = []Entry{t.entry(root, 0)}
	t.Open()
	for _, fault := range slices.Backward(t.faults) {
		t.Reveal(faultPath(fault))
	}
	return t
}

// faultPath is the path of the entry that a fault is marked on.
func faultPath(fault model.Fault) string {
	if fault.Blocker != nil {
		return fault.Blocker.Path
	}
	return fault.Path
}

func (t *Tree) entry(file model.File, depth int) Entry {
	entry := Entry{File: file, Depth: depth, Allowed: t.view.Allowed(file.Path)}
	if mount := mountOver(t.mounts, file.Path); mount != nil && path.Clean(mount.Path) == file.Path {
		entry.Mount = mount
	}
	for _, fault := range t.faults {
		if faultPath(fault) == file.Path {
			entry.Faults = append(entry.Faults, fault)
		}
	}
	return entry
}

// HasFaults reports whether the container is denied anything.
func (t *Tree) HasFaults() bool { return len(t.faults) > 0 }

// Selected is the entry under the cursor, or nil.
func (t *Tree) Selected() *Entry {
	if len(t.Entries) == 0 {
		return nil
	}
	return &t.Entries[t.Cursor]
}

// Move moves the cursor down, or up, as far as the list goes.
func (t *Tree) Move(by int) { t.Cursor = max(0, min(t.Cursor+by, len(t.Entries)-1)) }

// Open lists the selected directory.
func (t *Tree) Open() {
	dir := t.Selected()
	if dir == nil || dir.Open || dir.Type != model.Directory {
		return
	}
	dir.Open = true
	files, _ := t.view.ReadDir(dir.Path) // what cannot be listed shows as empty
	children := make([]Entry, len(files))
	for i, file := range files {
		children[i] = t.entry(file, dir.Depth+1)
	}
	t.Entries = slices.Insert(t.Entries, t.Cursor+1, children...)
}

// Close folds the selected directory. From anything else it goes up to the parent.
func (t *Tree) Close() {
	dir := t.Selected()
	switch {
	case dir == nil || dir.Depth == 0:
	case dir.Open:
		end := t.Cursor + 1
		for end < len(t.Entries) && t.Entries[end].Depth > dir.Depth {
			end++
		}
		dir.Open = false
		t.Entries = slices.Delete(t.Entries, t.Cursor+1, end)
	default:
		t.Reveal(path.Dir(dir.Path))
	}
}

// Reveal selects a path, or the deepest part of it that exists.
func (t *Tree) Reveal(name string) {
	if name == "" {
		return
	}
	for i := 0; i != len(t.Entries); i++ { // opening a directory adds entries
		switch here := t.Entries[i].Path; {
		case here == name:
			t.Cursor = i
			return
		case here == "/" || model.Within(name, here):
			t.Cursor = i
			t.Open()
		}
	}
}

// RevealFault selects the entry that refuses a path.
func (t *Tree) RevealFault(name string) {
	if i := slices.IndexFunc(t.faults, func(fault model.Fault) bool { return fault.Path == name }); i >= 0 {
		name = faultPath(t.faults[i])
	}
	t.Reveal(name)
}

// NextFault selects the next entry that refuses something, and the first after the last.
func (t *Tree) NextFault() {
	var faultPaths []string
	for _, fault := range t.faults {
		if name := faultPath(fault); name != "" && !slices.Contains(faultPaths, name) {
			faultPaths = append(faultPaths, name)
		}
	}
	if len(faultPaths) > 0 && t.Selected() != nil {
		t.Reveal(faultPaths[(slices.Index(faultPaths, t.Selected().Path)+1)%len(faultPaths)])
	}
}
