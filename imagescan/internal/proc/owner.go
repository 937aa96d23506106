package proc

import (
	"errors"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// ID is a user or group to give a file to, or one of the values below.
type ID int64

// The IDs that are no number.
const (
	Keep      ID = -1 // leave it as it is
	UnknownID ID = -2 // some account that could not be read
)

// assume adds an entry that is not known to exist, because a step relies on it.
func (p *Process) assume(found tree.Found, dir bool) tree.Found {
	meta := tree.Meta{Type: model.Regular, Mode: 0o644, UID: p.creds.UID, GID: p.creds.GID, Content: tree.Text(Unknown)}
	if dir && !found.Program() {
		meta.Type, meta.Mode, meta.Content, meta.Unlisted = model.Directory, 0o755, nil, filled
	}
	if found.Dir.MayHold(found.FirstMissing()) && found.Dir.Unlisted != filled {
		meta = p.guess(found, found.Path, meta.Type)
	}
	p.assumeParents(found)
	p.run.Files.Put(found.Path, meta)
	found.Node = p.run.Files.At(found.Path)
	return found
}

// Assume is Stat for a step that would fail if name were missing: where that
// cannot be told, it is taken to exist from now on.
func (p *Process) Assume(name string, dir bool) (Entry, error) {
	found, err := p.resolve(call{kind: model.FaultRead, verb: "reach", name: name}, false)
	if errors.Is(err, ErrUnknown) && found.Dir != nil {
		found, err = p.assume(found, dir), nil
	}
	return entryOf(found, err), err
}

// attributes finds an entry whose owner or mode is to change.
func (p *Process) attributes(c call, noFollow bool) (Entry, error) {
	if !Known(c.name) && (p.Building() || p.IsRoot()) {
		p.forgetUnseen(c.name)
	}
	found, err := p.resolve(call{kind: model.FaultRead, verb: c.verb, name: c.name}, noFollow)
	if errors.Is(err, ErrUnknown) && found.Dir != nil {
		found, err = p.assume(found, false), nil
	}
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{found.Path, found.Node}
	return entry, p.writable(c, entry.Path, entry, 0)
}

// mayOwn reports whether an entry's owner is not known, and may be this process.
func (p *Process) mayOwn(entry Entry) bool {
	// Of a volume's files nothing is known. What an installer made, no UID of a project owns.
	return entry.Unsettled && !entry.OwnerSet && (p.creds.UID <= tree.HighestPackagedID || entry.Known() == 0 || p.Mounted(entry.Path))
}

// asOwner is the check on a call that only an entry's owner may make. It reports
// whether to go on: a waived call changes nothing, as it will not once it is guarded.
func (p *Process) asOwner(c call, entry Entry) (bool, error) {
	switch {
	case p.Can("FOWNER"):
	case p.mayOwn(entry) || p.guessing:
		p.cannotTell(c, entry.Path, entry)
	case entry.UID != p.creds.UID:
		fault := p.fault(c, entry.Path, entry, 0)
		fault.Capabilities = []string{"FOWNER"}
		return false, p.Deny(fault)
	}
	return true, nil
}

// Own is a program's own check that a file belongs to the user it runs as. Root is no exception.
func (p *Process) Own(name string) error {
	c := call{kind: model.FaultNotOwner, verb: "use another user's", name: name}
	entry, err := p.Stat(name)
	switch {
	case err != nil:
		return err
	case p.mayOwn(entry) || p.guessing:
		p.cannotTell(c, entry.Path, entry)
	case entry.UID != p.creds.UID:
		return p.Deny(p.fault(c, entry.Path, entry, 0))
	}
	return nil
}

// Chmod sets a file's mode.
func (p *Process) Chmod(name string, mode model.Mode) error {
	return p.ChangeMode(name, func(model.Mode, bool) model.Mode { return mode })
}

// ChangeMode is Chmod to a mode that depends on the present one.
func (p *Process) ChangeMode(name string, change func(mode model.Mode, dir bool) model.Mode) error {
	c := call{kind: model.FaultNotOwner, verb: "change the mode of", name: name}
	entry, err := p.attributes(c, false)
	if err != nil {
		return err
	}
	if ok, err := p.asOwner(c, entry); !ok {
		return err
	}
	p.Amend(entry.Path, func(meta *tree.Meta) {
		if meta.Chmod(change); !p.creds.InGroup(entry.GID) && !p.Can("FSETID") {
			meta.Mode &^= model.Setgid
		}
	})
	return nil
}

// AsOwner is any call that only a file's owner may make, such as setting its times.
func (p *Process) AsOwner(name string) error {
	return p.ChangeMode(name, func(mode model.Mode, _ bool) model.Mode { return mode })
}

// Chown gives a file to a user and a group.
func (p *Process) Chown(name string, uid, gid ID) error { return p.chown(name, uid, gid, false) }

// Lchown is Chown for a link itself.
func (p *Process) Lchown(name string, uid, gid ID) error { return p.chown(name, uid, gid, true) }

func (p *Process) chown(name string, uid, gid ID, noFollow bool) error {
	c := call{kind: model.FaultChown, verb: "change the owner of", name: name}
	if uid == Keep {
		c.verb = "change the group of"
	}
	// Whatever the file, only CHOWN can give it to somebody else.
	foreign := uid != Keep && uid != ID(p.creds.UID)
	entry, err := p.attributes(c, noFollow)
	if errors.Is(err, ErrUnknown) && foreign && !p.Can("CHOWN") {
		return p.Deny(model.Fault{Kind: c.kind, Action: c.verb + " " + name, Capabilities: []string{"CHOWN"}})
	}
	if err != nil {
		return err
	}
	if !p.Can("CHOWN") && (uid != Keep || gid != Keep) {
		ownGroup := gid == Keep || gid == ID(entry.GID) || gid >= 0 && p.creds.InGroup(uint32(gid))
		switch {
		case !foreign && ownGroup && p.mayOwn(entry), p.guessing:
			p.cannotTell(c, entry.Path, entry)
		case foreign || !ownGroup || entry.UID != p.creds.UID:
			fault := p.fault(c, entry.Path, entry, 0)
			fault.Capabilities = []string{"CHOWN"}
			return p.Deny(fault)
		}
	}
	p.Amend(entry.Path, func(meta *tree.Meta) { setOwner(meta, uid, gid) })
	return nil
}

func setOwner(meta *tree.Meta, uid, gid ID) {
	if uid == UnknownID || gid == UnknownID {
		meta.Unsettle()
	}
	if uid != Keep {
		meta.UID, meta.OwnerSet = uint32(max(uid, 0)), uid >= 0
	}
	if gid != Keep {
		meta.GID, meta.GroupSet = uint32(max(gid, 0)), gid >= 0
	}
	if meta.Type == model.Regular { // the kernel drops what would now run as another user
		meta.Caps = nil
		meta.Mode &^= model.Setuid
		if meta.Mode&0o010 != 0 {
			meta.Mode &^= model.Setgid
		}
	}
}

// SetCapabilities sets a file's capabilities, or with nil removes them.
func (p *Process) SetCapabilities(name string, caps *tree.Caps) error {
	entry, err := p.attributes(call{kind: model.FaultCapability, verb: "set the capabilities of", name: name}, false)
	if err != nil {
		return err
	}
	if !p.Can("SETFCAP") {
		return p.Capable("SETFCAP", "set the capabilities of "+entry.Path)
	}
	p.Amend(entry.Path, func(meta *tree.Meta) { meta.Caps = caps })
	return nil
}

// Amend changes the entry at a resolved path without a check.
func (p *Process) Amend(resolved string, change func(*tree.Meta)) {
	p.run.Files.Update(resolved, func(meta *tree.Meta) {
		change(meta)
		meta.Settle()
		if p.Building() {
			meta.Origin = p.run.machine.origin
		}
	})
}
