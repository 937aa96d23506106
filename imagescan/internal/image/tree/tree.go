// Package tree is an image's file system: names, owners, modes and links, with
// content read lazily. A fork costs nothing until it is changed, so every run
// of a script, and every trial of a remedy, gets a tree of its own.
//
// The methods that change a tree take resolved paths, as Resolve returns them,
// and check no permission.
package tree

import (
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync/atomic"

	"github.com/sccfit/sccfit/imagescan/model"
)

// owner marks the nodes that one tree alone holds, and so may change in place.
type owner struct{ _ byte }

// Tree is a copy-on-write file tree. Any number of goroutines may read and fork
// a tree that none of them changes.
type Tree struct {
	root  *Node
	owner atomic.Pointer[owner]

	unlisted bool // some directory may be Unlisted
}

// New returns a tree that holds only a root directory, root's and 0755.
func New() *Tree {
	return &Tree{root: &Node{Meta: Meta{Type: model.Directory, Mode: 0o755}}}
}

// Fork returns an independent copy.
func (t *Tree) Fork() *Tree {
	t.owner.Store(nil)
	return &Tree{root: t.root, unlisted: t.unlisted}
}

// Root returns the root directory.
func (t *Tree) Root() *Node { return t.root }

// At returns the node at a resolved path, or nil.
func (t *Tree) At(resolved string) *Node {
	node := t.root
	for name := range strings.SplitSeq(resolved, "/") {
		if name != "" && node != nil {
			node = node.children[name]
		}
	}
	return node
}

// Put creates or replaces an entry. A directory that replaces a directory keeps
// its children. Missing parents are created root's and 0755, as tar does.
func (t *Tree) Put(resolved string, meta Meta) {
	t.unlisted = t.unlisted || meta.Unlisted != nil
	if old := t.At(resolved); old != nil && old.IsDir() && meta.Type == model.Directory {
		t.edit(resolved, nil).Meta = meta
		return
	}
	t.link(resolved, &Node{Meta: meta, owner: t.self()})
}

// Update changes an entry's metadata, if the entry exists.
func (t *Tree) Update(resolved string, change func(*Meta)) {
	if t.At(resolved) != nil {
		meta := &t.edit(resolved, nil).Meta
		change(meta)
		t.unlisted = t.unlisted || meta.Unlisted != nil
	}
}

// Remove deletes an entry and all that is below it.
func (t *Tree) Remove(resolved string) {
	if resolved != "/" && t.At(resolved) != nil {
		delete(t.edit(path.Dir(resolved), nil).children, path.Base(resolved))
	}
}

// Graft puts at resolved the entry that from has at source, with all that is
// below it. The two trees may be the same, and stay independent.
func (t *Tree) Graft(resolved string, from *Tree, source string) {
	if node := from.Fork().At(source); node != nil {
		t.link(resolved, node)
		t.unlisted = t.unlisted || from.unlisted
	}
}

// Walk visits the entry at resolved and all below it, parents first and in name
// order, without following links. It skips the children of a directory for which
// visit returns fs.SkipDir, and stops at any other error, which it returns.
// Entries that visit adds or removes are not noticed.
func (t *Tree) Walk(resolved string, visit func(path string, node *Node) error) error {
	if node := t.Fork().At(resolved); node != nil {
		return walk(resolved, node, visit)
	}
	return nil
}

func walk(at string, node *Node, visit func(string, *Node) error) error {
	if err := visit(at, node); err != nil {
		if err == fs.SkipDir { //nolint:errorlint // a signal, as in fs.WalkDir
			return nil
		}
		return err
	}
	for _, name := range node.Names() {
		if err := walk(path.Join(at, name), node.children[name], visit); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) link(resolved string, node *Node) {
	if resolved == "/" {
		if node.IsDir() {
			t.root = node
		}
		return
	}
	parent := t.edit(path.Dir(resolved), node.Origin)
	parent.makeDir(node.Origin)
	parent.children[path.Base(resolved)] = node
}

// edit returns the node at resolved, owned by t like every directory above it.
// What is missing on the way is created with the given origin.
func (t *Tree) edit(resolved string, origin *model.Origin) *Node {
	self := t.self()
	t.root = t.root.ownedBy(self)
	node := t.root
	for name := range strings.SplitSeq(resolved, "/") {
		if name == "" {
			continue
		}
		node.makeDir(origin)
		child := node.children[name]
		if child == nil {
			child = &Node{Meta: Meta{Type: model.Directory, Mode: 0o755, Origin: origin}, owner: self}
		}
		child = child.ownedBy(self)
		node.children[name] = child
		node = child
	}
	return node
}

func (t *Tree) self() *owner {
	self := t.owner.Load()
	if self == nil {
		self = new(owner)
		t.owner.Store(self)
	}
	return self
}

func (n *Node) ownedBy(self *owner) *Node {
	if n.owner == self {
		return n
	}
	return &Node{Meta: n.Meta, children: maps.Clone(n.children), owner: self}
}

// makeDir readies an owned node to take a child.
func (n *Node) makeDir(origin *model.Origin) {
	if !n.IsDir() {
		n.Meta = Meta{Type: model.Directory, Mode: 0o755, Origin: origin}
	}
	if n.children == nil {
		n.children = map[string]*Node{}
	}
}
