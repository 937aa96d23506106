package tree

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Meta is all that is known of an entry, but its name and its children.
type Meta struct {
	Type     model.FileType
	Mode     model.Mode
	UID, GID uint32
	Size     int64
	Link     string
	Caps     *Caps
	Content  Content // nil where it was not kept, or is not known
	Binary   bool    // known not to be text
	Misnamed bool    // an executable binary that does not hold the Stem of its name
	Origin   *model.Origin

	// Unsettled marks an entry whose owner and mode are a guess.
	Unsettled bool
	// OwnerSet, GroupSet and ModeSet say which parts of an Unsettled entry have been set since.
	OwnerSet, GroupSet, ModeSet bool
	// KnownBits are the bits of its Mode that are known, though not all are.
	KnownBits model.Mode
	// Packaged says that its group may write to it only if a package made that group, so that it is not 0.
	Packaged bool
	// Doubt says why even the right to read it, or to search it, cannot be taken for granted.
	Doubt Doubt
	// Unlisted, on a directory, names the step that may have put entries in it
	// that the tree does not hold: an installer, say.
	Unlisted *model.Origin
	Unseen   *Unseen // what is known of those entries
}

// Doubt is a reason why an entry is Unsettled, other than that an installer made it.
type Doubt uint8

// The doubts.
const (
	BuildersDiffer Doubt = iota + 1
	HasACL
)

// Caps is a file's security.capability attribute.
type Caps struct {
	Permitted []string // without "CAP_"
	Effective bool
}

// Content is a file's text, which may be fetched only when it is asked for.
type Content interface {
	Bytes() ([]byte, error)
}

// Text is content that is held in memory.
type Text []byte

// Bytes returns the text, which the caller must not change.
func (t Text) Bytes() ([]byte, error) { return t, nil }

// ErrNoContent reports a file whose content was not kept, or is not known.
var ErrNoContent = errors.New("content is not known")

// Node is an entry of a Tree. Trees share their nodes, so a node is changed
// only through a Tree.
type Node struct {
	Meta
	children map[string]*Node
	owner    *owner
}

// IsDir reports whether the node is a directory.
func (n *Node) IsDir() bool { return n.Type == model.Directory }

// Child returns the entry of that name in a directory, or nil.
func (n *Node) Child(name string) *Node { return n.children[name] }

// Names lists a directory, sorted.
func (n *Node) Names() []string { return slices.Sorted(maps.Keys(n.children)) }

// Len is the number of entries in a directory.
func (n *Node) Len() int { return len(n.children) }

// Read returns a file's content.
func (n *Node) Read() ([]byte, error) {
	switch {
	case n.Content != nil:
		return n.Content.Bytes()
	case n.Type == model.Regular && n.Size == 0 && !n.Unsettled && !n.Binary:
		return nil, nil
	}
	return nil, ErrNoContent
}

// File describes the node, which is at path.
func (n *Node) File(path string) model.File {
	file := model.File{Path: path, Type: n.Type, Mode: n.Mode, UID: int64(n.UID), GID: int64(n.GID), Link: n.Link}
	file.UnknownMode, file.UnknownOwner = n.Known() != permissions, n.Unsettled && (!n.OwnerSet || !n.GroupSet)
	if n.Caps != nil {
		file.Capabilities = n.Caps.Permitted
	}
	if n.Origin != nil {
		file.Origin = *n.Origin
	}
	return file
}

// Stem is the part of a program's name that its binary can be expected to hold:
// "python" for /usr/bin/python3.11, and "mariadb" for mariadbd.
func Stem(name string) string {
	name = path.Base(name)
	name = name[:len(name)-len(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"))]
	if len(name) > len("mysqld") {
		return strings.TrimSuffix(name, "d")
	}
	return name
}
