package tree

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Or makes t stand for either of two trees that were forked from one: whatever
// they differ in is no longer known. Each such entry gets the doubt, if there is one.
func (t *Tree) Or(other *Tree, by *model.Origin, doubt Doubt) {
	merger{t, other, by, doubt}.merge("/", t.Fork().root, other.root)
}

type merger struct {
	files, other *Tree
	by           *model.Origin
	doubt        Doubt
}

func (m merger) merge(at string, ours, theirs *Node) {
	if ours == theirs {
		return
	}
	if ours == nil {
		m.files.Graft(at, m.other, at)
		ours, theirs = theirs, nil
	}
	if theirs != nil && ours.Type != theirs.Type {
		theirs = nil
	}
	m.files.Update(at, func(meta *Meta) { m.mergeEntry(meta, theirs) })
	names := ours.Names()
	if theirs != nil {
		names = union(names, theirs.Names())
	}
	for _, name := range names {
		var other *Node
		if theirs != nil {
			other = theirs.Child(name)
		}
		m.merge(path.Join(at, name), ours.Child(name), other)
	}
}

func (m merger) mergeEntry(meta *Meta, theirs *Node) {
	if theirs == nil {
		meta.Forget()
		if meta.Doubt = cmp.Or(m.doubt, meta.Doubt); meta.Type == model.Directory {
			meta.Unlist(cmp.Or(m.by, meta.Origin), nil)
		}
		return
	}
	differs := meta.Mode != theirs.Mode || meta.UID != theirs.UID || meta.GID != theirs.GID
	if differs || theirs.Unsettled {
		meta.Or(theirs.Meta)
	}
	if meta.Doubt = cmp.Or(meta.Doubt, theirs.Doubt); differs {
		meta.Doubt = cmp.Or(m.doubt, meta.Doubt)
	}
	if !SameText(meta.Content, theirs.Content) {
		meta.Content, meta.Size = nil, max(meta.Size, 1)
	}
	programs := slices.DeleteFunc(slices.Clone(meta.Unseen.Value().Programs), func(name string) bool {
		return !slices.Contains(theirs.Unseen.Value().Programs, name)
	})
	if theirs.Unlisted != nil {
		meta.Unlist(cmp.Or(meta.Unlisted, theirs.Unlisted), theirs.Unseen)
	}
	if meta.Unseen != nil {
		meta.ChangeUnseen(func(u *Unseen) { u.Programs = programs })
	}
}

// SameText compares content that is held in memory. Content from a store is as it was.
func SameText(a, b Content) bool {
	textA, okA := a.(Text)
	textB, okB := b.(Text)
	return okA == okB && bytes.Equal(textA, textB)
}
