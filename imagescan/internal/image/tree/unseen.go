package tree

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Unseen is what is known of the entries that an Unlisted directory may hold, and
// of all below them. It is shared, and never changed. Nil means that nothing is.
type Unseen struct {
	Names    []string       // the patterns that their names match; nil for any name
	Programs []string       // names that are sure to be there, as programs that anyone may run
	Like     Meta           // their owner and mode, as far as those are known, spelled as for a directory
	Unlike   *regexp.Regexp // the paths at and below which Like does not hold
}

// Anything is an Unseen that says nothing, to be filled in.
func Anything() Unseen {
	return Unseen{Like: Meta{Type: model.Directory, Mode: 0o755, Unsettled: true}}
}

// Value is the Unseen, or for nil Anything.
func (u *Unseen) Value() Unseen {
	if u == nil {
		return Anything()
	}
	return *u
}

// MayHold reports whether a directory may have an entry of that name which the tree lacks.
func (m *Meta) MayHold(name string) bool {
	if m.Unlisted == nil || m.Unseen == nil || m.Unseen.Names == nil {
		return m.Unlisted != nil
	}
	return slices.ContainsFunc(m.Unseen.Names, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || pattern == name
	})
}

// Unlist says that a step may have put more entries in a directory.
func (m *Meta) Unlist(by *model.Origin, more *Unseen) {
	switch {
	case m.Unlisted == nil:
		m.Unlisted, m.Unseen = by, more
	case m.Unseen != more:
		old, both := m.Unseen.Value(), more.Value()
		if old.Names != nil && by.File != "" { // of two lines, the later may have done more
			m.Unlisted = by
		}
		if both.Names = union(old.Names, both.Names); old.Names == nil || more.Value().Names == nil {
			both.Names = nil
		}
		both.Programs, both.Unlike = union(old.Programs, both.Programs), cmp.Or(both.Unlike, old.Unlike)
		both.Like.Or(old.Like)
		m.Unseen = &both
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// ChangeUnseen changes what is known of the entries that a directory may hold, if it may hold any.
func (m *Meta) ChangeUnseen(change func(*Unseen)) {
	if m.Unlisted != nil {
		unseen := m.Unseen.Value()
		change(&unseen)
		m.Unseen = &unseen
	}
}

// Program reports whether a look-up that ended in ErrUnknown was for a program that is sure to be there.
func (f Found) Program() bool {
	return f.Node == nil && f.Dir != nil && f.Dir.Unseen != nil && path.Dir(f.Path) == f.DirPath &&
		slices.Contains(f.Dir.Unseen.Programs, path.Base(f.Path))
}

// Guess describes the entry at a path below f.Dir that the tree lacks, if it exists and is of that type.
func (f Found) Guess(at string, kind model.FileType) Meta {
	if at == f.Path && kind == model.Regular && f.Program() {
		return Meta{Type: kind, Mode: 0o755, Size: 1, Binary: true, Origin: f.Dir.Unlisted}
	}
	unseen := f.Dir.Unseen.Value()
	for dir := at; unseen.Unlike != nil && len(dir) > len(f.DirPath); dir = path.Dir(dir) {
		if unseen.Unlike.MatchString(dir) {
			unseen = Anything()
		}
	}
	meta := unseen.Like
	meta.Type, meta.Origin = kind, f.Dir.Unlisted
	if kind == model.Directory {
		meta.Unlisted, meta.Unseen = f.Dir.Unlisted, &Unseen{Like: unseen.Like, Unlike: unseen.Unlike}
		return meta
	}
	meta.Mode &^= 0o111 | model.Setgid
	meta.setKnown(meta.Known() & 0o666)
	return meta
}

// OrUnseen takes into account that a new entry, at a path below f.Dir, may have been there already.
func (f Found) OrUnseen(at string, meta Meta) Meta {
	guess := f.Guess(at, meta.Type)
	meta.Or(guess)
	meta.Unlisted, meta.Unseen = guess.Unlisted, guess.Unseen
	return meta
}

// FirstMissing is the name in f.Dir at which a look-up ended.
func (f Found) FirstMissing() string {
	name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(f.Path, f.DirPath), "/"), "/")
	return name
}

// UnlistedDirs lists the directories that are Unlisted. For a tree of layers, which has none, it costs nothing.
func (t *Tree) UnlistedDirs() (dirs []string) {
	var search func(at string, dir *Node)
	search = func(at string, dir *Node) {
		if dir.Unlisted != nil {
			dirs = append(dirs, at)
		}
		for name, child := range dir.children {
			if child.IsDir() {
				search(path.Join(at, name), child)
			}
		}
	}
	if t.unlisted {
		search("/", t.root)
	}
	slices.Sort(dirs)
	return dirs
}
