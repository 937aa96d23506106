package proc

import (
	"errors"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// call is what a process is trying to do to a path, in the words of a fault.
type call struct {
	kind model.FaultKind
	verb string
	name string       // as the program spelled it
	dir  bool         // it is to be a directory
	want model.Access // of the file itself, for a read or a run
}

// Entry is a file that was found.
type Entry struct {
	Path string // with links resolved
	*tree.Node
}

// resolve walks a path with this process's right to search each directory.
func (p *Process) resolve(c call, noFollow bool) (tree.Found, error) {
	name := p.Abs(c.name)
	switch {
	case name == "":
		return tree.Found{}, &pathError{err: ErrNotExist}
	case !path.IsAbs(name):
		return tree.Found{}, &pathError{path: name, err: ErrUnknown}
	}
	relative := !path.IsAbs(c.name)
	var closed []Entry
	found, err := p.run.Files.Resolve(name, tree.Lookup{NoFollow: noFollow, Search: func(at string, dir *tree.Node) error {
		// A relative path starts at the working directory, whatever is above it.
		if relative = relative && at != p.dir; !relative && p.mayBeClosed(dir) {
			closed = append(closed, Entry{at, dir})
		}
		return nil
	}})
	for _, dir := range closed {
		blocked := c
		if dir.Path == p.dir && !path.IsAbs(c.name) && c.kind != model.FaultWrite {
			blocked.kind = model.FaultWorkingDir
		}
		want := model.Execute
		if c.kind == model.FaultWrite && found.Node == nil && dir.Path == found.DirPath {
			want |= model.Write
		}
		if err := p.check(blocked, found.Path, dir, want); err != nil {
			return found, err
		}
	}
	if err == nil {
		return found, nil
	}
	if file := p.run.machine.Unnamed(found); file != nil && c.want != 0 {
		if err := p.check(c, found.Path, Entry{found.Path, file}, c.want); err != nil {
			return found, err
		}
	}
	return found, p.absent(found, err)
}

// mayBeClosed reports whether searching a directory needs a check. What an installer made is taken to be open.
func (p *Process) mayBeClosed(dir *tree.Node) bool {
	sure, _ := p.bounds(dir)
	return sure&model.Execute == 0 && (!dir.Unsettled || dir.Doubt != 0 || dir.Known()&0o111 == 0o111)
}

// absent explains a look-up that found nothing.
func (p *Process) absent(found tree.Found, err error) error {
	e := &pathError{path: found.Path, err: err}
	switch {
	case errors.Is(err, ErrUnknown):
		e.why = p.whyUnknown(found.Path, Entry{found.DirPath, found.Dir})
	case !errors.Is(err, ErrNotExist):
	case couldExist(found), p.run.unknownWrites && p.Allowed(found.DirPath)&model.Write != 0:
		e.err = ErrUnknown
	default:
		for at := found.Path; at != found.DirPath && at != "/" && e.cause == nil; at = path.Dir(at) {
			e.cause = p.run.refused[at]
		}
	}
	return e
}

// couldExist reports whether the missing name has unknown parts that fit an entry.
func couldExist(found tree.Found) bool {
	name := found.FirstMissing()
	return !Known(name) && (found.Dir.Unlisted != nil || slices.ContainsFunc(found.Dir.Names(), func(entry string) bool { return CouldEqual(name, entry) }))
}

// whyUnknown names what was not read. It is empty for what no scan could know.
func (p *Process) whyUnknown(name string, near Entry) string {
	if m := p.run.machine.MountAt(near.Path); m != nil {
		if m.Volume == "" || near.Unlisted == filled {
			return ""
		}
		return name + " is on the volume " + m.Volume + ", whose content is not known"
	}
	origin := near.Unlisted
	if origin == nil {
		origin = near.Origin
	}
	switch {
	case near.Doubt == tree.HasACL:
		return near.Path + " has an ACL, which is not read"
	case near.Doubt == tree.BuildersDiffer && near.Origin != nil:
		return near.Path + " depends on the builder: Buildah and BuildKit differ on what " + near.Origin.String() + " leaves there"
	case origin == filled:
		return ""
	case origin == nil || origin.String() == "":
		return name + " is not known without the built image"
	}
	return name + " depends on what " + origin.String() + " leaves behind"
}

// MountedReadOnly reports whether a path is on a mount that nobody may write to.
func (p *Process) MountedReadOnly(name string) bool { return p.run.machine.ReadOnly(p.Abs(name)) }

// Stat finds a file, following links.
func (p *Process) Stat(name string) (Entry, error) {
	found, err := p.resolve(call{kind: model.FaultRead, verb: "reach", name: name}, false)
	return entryOf(found, err), err
}

// Lstat is Stat, but leaves a link in the last place as it is.
func (p *Process) Lstat(name string) (Entry, error) {
	found, err := p.resolve(call{kind: model.FaultRead, verb: "reach", name: name}, true)
	return entryOf(found, err), err
}

func entryOf(found tree.Found, err error) Entry {
	if err != nil {
		return Entry{Path: found.Path}
	}
	return Entry{found.Path, found.Node}
}

// Exists reports whether name is known to exist, whether or not the process can reach it.
func (p *Process) Exists(name string) bool {
	_, err := p.run.Files.Resolve(p.Abs(name), tree.Lookup{})
	return err == nil && path.IsAbs(p.Abs(name))
}

// MayExist reports whether name is in a directory whose contents are not all known, as after an installer.
func (p *Process) MayExist(name string) bool {
	_, err := p.run.Files.Resolve(p.Abs(name), tree.Lookup{})
	return errors.Is(err, tree.ErrUnknown)
}

// IsDir reports whether name is known to be a directory, whether or not the process can reach it.
func (p *Process) IsDir(name string) bool {
	found, err := p.run.Files.Resolve(p.Abs(name), tree.Lookup{})
	return err == nil && path.IsAbs(p.Abs(name)) && found.Node.IsDir()
}

// Access is access(2). It changes nothing.
func (p *Process) Access(name string, want model.Access) error {
	c := call{kind: model.FaultRead, verb: "read", name: name, want: want &^ model.Write}
	switch {
	case want&model.Write != 0:
		c.kind, c.verb = model.FaultWrite, "write to"
	case want == model.Execute:
		c.kind, c.verb = model.FaultExecute, "run"
	}
	p.run.probing = true
	defer func() { p.run.probing = false }()
	found, err := p.resolve(c, false)
	if err != nil {
		return err
	}
	entry := Entry{found.Path, found.Node}
	if want&model.Write != 0 {
		return p.writable(c, found.Path, entry, want)
	}
	return p.check(c, found.Path, entry, want)
}

// Allowed is what the process may do to name: nothing, if it is missing or out of reach.
func (p *Process) Allowed(name string) model.Access {
	found, err := p.run.Files.Resolve(p.Abs(name), tree.Lookup{Search: func(_ string, dir *tree.Node) error {
		if p.creds.Allowed(dir)&model.Execute == 0 {
			return ErrNotExist
		}
		return nil
	}})
	if err != nil {
		return 0
	}
	access := p.creds.Allowed(found.Node)
	if found.Node.Type != model.Special && p.run.machine.ReadOnly(found.Path) {
		access &^= model.Write
	}
	return access
}

// Chdir changes the working directory.
func (p *Process) Chdir(name string) error {
	c := call{kind: model.FaultRead, verb: "enter", name: name}
	found, err := p.resolve(c, false)
	switch {
	case errors.Is(err, ErrUnknown):
		if p.dir = found.Path; p.dir == "" {
			p.dir = Unknown
		}
		return nil
	case err != nil:
		return err
	case !found.Node.IsDir():
		return &pathError{path: found.Path, err: ErrNotDir}
	}
	if err := p.check(c, found.Path, Entry{found.Path, found.Node}, model.Execute); err != nil {
		return err
	}
	p.dir = found.Path
	return nil
}

// VolumeAt names the volume that a resolved path is on. It is empty for the image's own files.
func (p *Process) VolumeAt(resolved string) string {
	if m := p.run.machine.MountAt(resolved); m != nil {
		return m.Volume
	}
	return ""
}

// OnClaim reports whether a resolved path is on a volume that may hold what earlier starts have left.
func (p *Process) OnClaim(resolved string) bool {
	m := p.run.machine.MountAt(resolved)
	return m != nil && m.Claim
}

// Mounted reports whether a resolved path is on any mount, the runtime's own included.
func (p *Process) Mounted(resolved string) bool { return p.run.machine.MountAt(resolved) != nil }

// MountPoints lists where volumes are mounted for writing.
func (p *Process) MountPoints() []string {
	var points []string
	for _, m := range p.run.machine.Mounts {
		if m.Volume != "" && !m.ReadOnly {
			points = append(points, m.Path)
		}
	}
	return points
}
