package layer

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// maxLinks is Linux's limit on the links followed in one look-up.
const maxLinks = 40

// Apply lays the layer over files, as CRI-O's storage does: it unpacks each layer into an empty directory,
// and overlayfs joins those. It is given the number of entries that the layers below have made, and
// returns that number with its own added.
func (x *Index) Apply(files *tree.Tree, origin *model.Origin, entries int) (int, error) {
	a := applier{index: x, files: files, origin: origin, entries: entries}
	err := a.run()
	return a.entries, err
}

type applier struct {
	index   *Index
	files   *tree.Tree
	origin  *model.Origin
	entries int
	locate  *Member // for Locate: the entry that is being added

	below     *tree.Tree          // what the lower layers show through this one
	whiteouts map[string]bool     // what it deletes from them
	own       map[string]bool     // this layer's directories and symbolic links
	hardLinks map[string][]string // the further names of each of its files

	// The parent of the last entry, as the archive names it and resolved. Most
	// entries share it with the one before.
	dir, resolvedDir string
}

func (a *applier) run() error {
	a.own, a.hardLinks = map[string]bool{"/": true}, map[string][]string{}
	if a.files.Root().Len() > 0 {
		if err := a.hide(); err != nil {
			return err
		}
	}
	a.below = a.files.Fork()
	return a.index.each(a.add)
}

// hide applies the whiteouts. They hide only what is below, wherever they come in the archive.
func (a *applier) hide() error {
	a.whiteouts = map[string]bool{}
	err := a.index.each(func(e *entry) error {
		switch node := a.files.At(e.path); {
		case e.kind == whiteout:
			a.whiteouts[e.path] = true
		case e.kind == directory: // it replaces the whiteout's device, and is not opaque
			delete(a.whiteouts, e.path)
		case e.kind == opaque && node != nil && e.path != "/": // overlayfs ignores the mark on a layer's root
			for _, name := range node.Names() {
				a.files.Remove(path.Join(e.path, name))
			}
		}
		return nil
	})
	for name := range a.whiteouts {
		a.files.Remove(name)
	}
	return err
}

func (a *applier) add(e *entry) error {
	if a.locate != nil {
		a.locate.Position++
	}
	if e.kind == whiteout || e.kind == opaque {
		return a.addMark(e)
	}
	at, err := a.place(e.path)
	if err != nil {
		return err
	}
	meta, err := a.meta(e, at)
	if err != nil {
		return err
	}
	if a.locate != nil && e.kind != hardLink {
		meta.Content = *a.locate
	}
	return a.put(at, meta)
}

// addMark makes the directory that holds a whiteout, as for any other entry, unless it is itself deleted.
func (a *applier) addMark(e *entry) error {
	name := e.path
	if e.kind == opaque {
		name += "/" + opaqueName
	}
	for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
		if a.whiteouts[dir] {
			return nil
		}
	}
	_, err := a.place(name)
	return err
}

func (a *applier) put(at string, meta tree.Meta) error {
	if meta.Type == model.Directory || meta.Type == model.Symlink {
		a.own[at] = true
	}
	// A layer repeats the parents of whatever it changes, and has not thereby set them.
	if old := a.below.At(at); meta.Type == model.Directory && a.locate == nil && old != nil && old.IsDir() &&
		old.Mode == meta.Mode && old.UID == meta.UID && old.GID == meta.GID && old.Doubt == meta.Doubt {
		if now := a.files.At(at); now != nil && now.IsDir() && now.Origin == old.Origin {
			return nil
		}
		meta.Origin = old.Origin
	}
	if a.entries++; a.entries > MaxEntries {
		return failure.New(failure.ErrTooLarge, "the image has more than %d entries", MaxEntries)
	}
	a.files.Put(at, meta)
	return nil
}

// place makes the parents that the layer has not listed, and resolves its own links among them. Such a parent
// is root's and 0755, and takes the place of whatever a lower layer has there, be that /tmp or a link.
func (a *applier) place(name string) (string, error) {
	dir, base := path.Split(name)
	if dir != a.dir {
		at, rest, links := "/", strings.Split(dir, "/"), 0
		for len(rest) > 0 {
			next := path.Join(at, rest[0])
			rest = rest[1:]
			switch node := a.files.At(next); {
			case !a.own[next] || node == nil || !node.IsDir() && node.Type != model.Symlink:
				if err := a.put(next, tree.Meta{Type: model.Directory, Mode: 0o755, Origin: a.origin}); err != nil {
					return "", err
				}
			case node.Type == model.Symlink:
				if links++; links > maxLinks {
					return "", failure.New(failure.ErrCorrupt, "%q lies behind a loop of symbolic links", name)
				}
				if next, rest = at, slices.Concat(strings.Split(node.Link, "/"), rest); path.IsAbs(node.Link) {
					next = "/"
				}
			}
			at = next
		}
		a.dir, a.resolvedDir = dir, strings.TrimSuffix(at, "/")+"/"
	}
	if a.resolvedDir == dir {
		return name, nil
	}
	return a.resolvedDir + base, nil
}

func (a *applier) meta(e *entry, at string) (tree.Meta, error) {
	meta := tree.Meta{Type: model.Regular, Mode: model.Mode(e.mode), UID: e.uid, GID: e.gid, Size: e.size, Origin: a.origin}
	if e.capability != "" {
		meta.Caps = decodeCapabilities(e.capability)
	}
	switch e.kind {
	case textFile:
		meta.Content = &storedText{index: a.index, frame: e.frame, offset: e.offset, size: uint32(e.size)}
	case binaryFile, misnamed:
		meta.Binary, meta.Misnamed = true, e.kind == misnamed
	case directory:
		meta.Type = model.Directory
	case symlink:
		meta.Type, meta.Link = model.Symlink, e.link
	case special:
		meta.Type = model.Special
	case hardLink:
		return a.hardLink(e, at)
	}
	if e.acl {
		meta.ForgetMode()
		meta.Doubt = tree.HasACL
	}
	return meta, nil
}

// hardLink describes a further name of a file. Its header sets the owner and mode that all the names share.
func (a *applier) hardLink(e *entry, at string) (tree.Meta, error) {
	target, err := a.files.Resolve(e.link, tree.Lookup{NoFollow: true})
	switch {
	case err != nil || target.Node.IsDir():
		return tree.Meta{}, failure.New(failure.ErrCorrupt, "%q is a hard link to %q, which is not a file of the image", e.path, e.link)
	case target.Node == a.below.At(target.Path):
		return tree.Meta{}, failure.New(failure.ErrCorrupt, "%q is a hard link to %q in a lower layer, so CRI-O cannot pull it", e.path, e.link)
	}
	meta := target.Node.Meta
	if mode := model.Mode(e.mode); meta.Type != model.Symlink && (meta.Mode != mode || meta.UID != e.uid || meta.GID != e.gid) {
		meta.Mode, meta.UID, meta.GID = mode, e.uid, e.gid
		for _, name := range append(a.hardLinks[target.Path], target.Path) {
			a.files.Update(name, func(other *tree.Meta) { other.Mode, other.UID, other.GID = mode, e.uid, e.gid })
		}
	}
	a.hardLinks[target.Path] = append(a.hardLinks[target.Path], at)
	meta.Misnamed = meta.Misnamed || meta.Binary && tree.Stem(e.path) != tree.Stem(e.link)
	return meta, nil
}
