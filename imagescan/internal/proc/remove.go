package proc

import (
	"errors"
	"path"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// mayDelete mirrors the kernel's may_delete, for an entry that exists.
func (p *Process) mayDelete(c call, found tree.Found) error {
	dir := Entry{path.Dir(found.Path), p.run.Files.At(path.Dir(found.Path))}
	if err := p.writable(c, found.Path, dir, model.Write|model.Execute); err != nil {
		return err
	}
	if dir.Mode&model.Sticky != 0 && !p.creds.Owns(dir.Node) && !p.creds.Owns(found.Node) && !found.Node.Unsettled {
		c.kind = model.FaultNotOwner
		return p.refuse(c, found.Path, Entry{found.Path, found.Node}, 0)
	}
	if m := p.run.machine.MountAt(found.Path); found.Path == "/" || m != nil && m.Path == found.Path {
		return &pathError{path: found.Path, err: ErrBusy}
	}
	return nil
}

// Remove deletes a file, a link or an empty directory.
func (p *Process) Remove(name string) error {
	c := call{kind: model.FaultWrite, verb: "remove", name: name}
	found, err := p.resolve(c, true)
	if err != nil {
		return err
	}
	if err := p.mayDelete(c, found); err != nil {
		return err
	}
	if found.Node.Len() > 0 {
		return &pathError{path: found.Path, err: ErrNotEmpty}
	}
	p.run.Files.Remove(found.Path)
	return nil
}

// RemoveAll deletes name and all below it. It is done if name is missing.
func (p *Process) RemoveAll(name string) error {
	entry, err := p.Lstat(name)
	if missing(err) {
		return nil
	}
	if err == nil && entry.Len() > 0 && p.SpendOn(entry.Len()*256) {
		for _, child := range entry.Names() {
			if err := p.RemoveAll(entry.Path + "/" + child); err != nil {
				return err
			}
		}
	}
	return p.Remove(name)
}

// Rename moves an entry, in place of any file at the new name. Unlike rename(2)
// it crosses mounts, as mv does.
func (p *Process) Rename(from, to string) error {
	c := call{kind: model.FaultWrite, verb: "move", name: from}
	source, err := p.resolve(c, true)
	if errors.Is(err, ErrUnknown) && source.Dir != nil {
		source, err = p.assume(source, true), nil
	}
	if err != nil {
		return err
	}
	replace := call{kind: model.FaultWrite, verb: "replace", name: to}
	target, err := p.resolve(replace, true)
	switch {
	case err == nil && target.Path == source.Path:
		return nil
	case target.Dir != nil && model.Within(target.Path, source.Path), err == nil && target.Node.Len() > 0:
		return &pathError{path: target.Path, err: ErrNotEmpty}
	}
	if err := p.mayDelete(c, source); err != nil {
		return err
	}
	if err == nil {
		err = p.mayDelete(replace, target)
	} else if missing(err) {
		replace.verb = "create"
		err = p.create(replace, target, err, tree.Meta{Type: model.Regular}, false)
	}
	if err == nil && source.Node.IsDir() && path.Dir(source.Path) != path.Dir(target.Path) {
		err = p.check(c, source.Path, Entry{source.Path, source.Node}, model.Write) // its ".." changes
	}
	if err != nil {
		if target.Node == nil && target.Dir != nil {
			p.run.Files.Remove(target.Path)
		}
		return err
	}
	if target.Dir != nil {
		p.run.Files.Graft(target.Path, p.run.Files, source.Path)
	}
	p.run.Files.Remove(source.Path)
	return nil
}

// Rewrite replaces a file with a new one of the same mode, by way of a temporary
// file beside it, as sed -i does. It needs the directory, and not the file.
func (p *Process) Rewrite(name, text string) error {
	c := call{kind: model.FaultWrite, verb: "replace", name: name}
	found, err := p.resolve(c, true)
	if errors.Is(err, ErrUnknown) && found.Dir != nil {
		found, err = p.assume(found, false), nil
	}
	if err == nil {
		err = p.mayDelete(c, found)
	}
	if err != nil {
		return err
	}
	if target, err := p.Stat(name); err == nil {
		meta := target.Meta
		if !p.Can("CHOWN") {
			meta.UID = p.creds.UID
			if !p.creds.InGroup(meta.GID) {
				meta.GID = p.creds.GID
			}
		}
		p.run.Files.Put(found.Path, meta)
	}
	p.SetContent(found.Path, text)
	return nil
}
