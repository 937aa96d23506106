package layer

import (
	"errors"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Apply lays the layer over files. It is given the number of entries that the
// layers below have made, and returns that number with its own added.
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

	// The parent of the last entry, as the archive names it and resolved. Most
	// entries share it with the one before.
	dir, resolvedDir string
}

func (a *applier) run() error {
	// A whiteout hides only what is below, wherever it comes in the archive.
	if a.files.Root().Len() > 0 {
		if err := a.index.each(a.remove); err != nil {
			return err
		}
	}
	return a.index.each(a.add)
}

func (a *applier) remove(e *entry) error {
	if e.kind != whiteout && e.kind != opaque && e.kind != directory {
		return nil
	}
	found, _ := a.files.Resolve(e.path, tree.Lookup{NoFollow: true})
	switch {
	case found.Node == nil:
	case e.kind == opaque:
		for _, name := range found.Node.Names() {
			a.files.Remove(path.Join(found.Path, name))
		}
	case e.kind == whiteout, !found.Node.IsDir():
		// A link that this layer replaces with a directory must not lead its whiteouts elsewhere.
		a.files.Remove(found.Path)
	}
	return nil
}

func (a *applier) add(e *entry) error {
	if a.locate != nil {
		a.locate.Position++
	}
	if e.kind == whiteout || e.kind == opaque {
		return nil
	}
	at, err := a.place(e.path)
	if err != nil {
		return err
	}
	meta, err := a.meta(e)
	if err != nil {
		return err
	}
	if a.locate != nil && e.kind != hardLink {
		meta.Content = *a.locate
	} else if e.kind == directory {
		// A layer repeats the parents of whatever it changes, and has not thereby set them.
		if old := a.files.At(at); old != nil && old.IsDir() && old.Mode == meta.Mode && old.UID == meta.UID && old.GID == meta.GID {
			return nil
		}
	}
	if a.entries++; a.entries > MaxEntries {
		return failure.New(failure.ErrTooLarge, "the image has more than %d entries", MaxEntries)
	}
	a.files.Put(at, meta)
	return nil
}

// place resolves the links among an entry's parents.
func (a *applier) place(name string) (string, error) {
	dir, base := path.Split(name)
	if dir != a.dir {
		found, err := a.files.Resolve(dir, tree.Lookup{})
		switch {
		case errors.Is(err, tree.ErrLoop):
			return "", failure.New(failure.ErrCorrupt, "%q lies behind a loop of symbolic links", name)
		case err != nil: // the missing parents will be made, and count as entries
			a.entries += strings.Count(found.Path, "/") - strings.Count(strings.TrimSuffix(found.DirPath, "/"), "/")
		}
		a.dir, a.resolvedDir = dir, strings.TrimSuffix(found.Path, "/")+"/"
	}
	if a.resolvedDir == dir {
		return name, nil
	}
	return a.resolvedDir + base, nil
}

func (a *applier) meta(e *entry) (tree.Meta, error) {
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
		target, err := a.files.Resolve(e.link, tree.Lookup{NoFollow: true})
		if err != nil || target.Node.IsDir() {
			return meta, failure.New(failure.ErrCorrupt, "%q is a hard link to %q, which is not a file of the image", e.path, e.link)
		}
		meta = target.Node.Meta
		meta.Origin, meta.Misnamed = a.origin, meta.Misnamed || meta.Binary && tree.Stem(e.path) != tree.Stem(e.link)
	}
	return meta, nil
}
