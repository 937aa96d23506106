package proc

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// filled marks a directory that a program has filled at start-up.
var filled = &model.Origin{Instruction: "start-up"}

func missing(err error) bool { return errors.Is(err, ErrNotExist) || errors.Is(err, ErrUnknown) }

// create adds an entry where a look-up, which ended in lookupErr, found none.
// If the entry may be there already (reuse), and that cannot be told, it is a guess.
func (p *Process) create(c call, found tree.Found, lookupErr error, meta tree.Meta, reuse bool) error {
	if found.Dir == nil {
		p.unknown(lookupErr)
		return nil
	}
	dir, unknown := Entry{found.DirPath, found.Dir}, errors.Is(lookupErr, ErrUnknown)
	meta.UID, meta.GID, meta.Origin = p.creds.UID, p.creds.GID, p.run.machine.origin
	if meta.Type != model.Symlink {
		meta.Mode &^= p.Umask
	}
	if dir.Mode&model.Setgid != 0 {
		meta.GID = dir.GID
		if meta.Type == model.Directory {
			meta.Mode |= model.Setgid
		}
	}
	if p.guessing {
		meta.Unsettled, meta.ModeSet = true, true
	}
	var err error
	switch {
	case unknown && reuse && p.Building():
		meta = found.OrUnseen(found.Path, meta)
	case unknown && reuse && meta.Type == model.Directory:
		meta.Unlisted, meta.Unseen = dir.Unlisted, p.guess(found, found.Path, model.Directory).Unseen
	}
	if unknown && !p.Building() && p.knowsUnseen(found) && !p.run.machine.ReadOnly(dir.Path) {
		meta, err = p.createAmongUnseen(c, found, meta, reuse)
	} else {
		err = p.mayCreate(c, found, lookupErr, meta, reuse)
	}
	if err == nil {
		p.assumeParents(found)
		p.run.Files.Put(found.Path, meta)
	}
	return err
}

// mayCreate is the check that create makes.
func (p *Process) mayCreate(c call, found tree.Found, lookupErr error, meta tree.Meta, reuse bool) error {
	dir := Entry{found.DirPath, found.Dir}
	unknown, direct := errors.Is(lookupErr, ErrUnknown), path.Dir(found.Path) == found.DirPath
	open := p.Allowed(dir.Path)&model.Write != 0 && !dir.Unsettled
	switch {
	case !unknown && !direct:
		return p.noDirectory(c, found, path.Dir(found.Path), lookupErr)
	case unknown && p.run.machine.ReadOnly(dir.Path) && meta.Type != model.Directory, !unknown, direct && (!reuse || p.newFileIn(dir, meta)):
		return p.writable(c, found.Path, dir, model.Write|model.Execute)
	case !open && !p.Can("DAC_OVERRIDE"):
		p.cannotTell(c, found.Path, dir)
	}
	return nil
}

// newFileIn reports whether a file counts as new, though an installer may have left one of its name.
// Where the Dockerfile itself has set the directory's owner and mode, such a file is no more open than that.
func (p *Process) newFileIn(dir Entry, meta tree.Meta) bool {
	return meta.Type == model.Regular && !p.Building() && !dir.Unsettled && dir.Origin != nil && dir.Origin.Line > 0 &&
		dir.Origin != dir.Unlisted && !p.Mounted(dir.Path)
}

// assumeParents makes up the directories between an Unlisted one and an entry below it.
func (p *Process) assumeParents(found tree.Found) {
	for at := path.Dir(found.Path); at != found.DirPath && model.Within(at, found.DirPath); at = path.Dir(at) {
		guess := tree.Meta{Type: model.Directory, Mode: 0o755, UID: p.creds.UID, GID: p.creds.GID, Unlisted: filled}
		if found.Dir.MayHold(found.FirstMissing()) && found.Dir.Unlisted != filled {
			guess = p.guess(found, at, model.Directory)
		}
		p.run.Files.Put(at, guess)
	}
}

// noDirectory explains a missing directory, where a mount or this identity may
// be the reason. Once that is waived, the directory is there.
func (p *Process) noDirectory(c call, found tree.Found, parent string, lookupErr error) error {
	if Cause(lookupErr) != nil || !errors.Is(lookupErr, ErrNotExist) || p.Building() {
		return lookupErr
	}
	dir := Entry{found.DirPath, found.Dir}
	fault := p.fault(c, found.Path, dir, model.Write&^p.creds.Allowed(dir.Node))
	fault.Log = p.Name() + ": " + found.Path + ": No such file or directory"
	switch volume := p.VolumeAt(dir.Path); {
	case volume != "" && p.run.machine.image.At(parent) != nil:
		fault.Action += ", because the volume " + volume + " hides " + parent
	case p.Allowed(dir.Path)&model.Write == 0:
		fault.Doubt = parent + " is not in the image, which may have nothing to do with who the container runs as"
		fault.Repairs = []model.Repair{{Summary: "create " + parent, Changes: []model.Change{{Op: model.OpMakeDir, Path: parent}}}}
	default:
		return lookupErr
	}
	if err := p.Deny(fault); err != nil {
		return &pathError{path: found.Path, err: ErrNotExist, cause: Cause(err)}
	}
	found.Path = parent + "/" + Unknown
	p.assumeParents(found)
	return nil
}

// Mkdir creates one directory.
func (p *Process) Mkdir(name string, mode model.Mode) error { return p.mkdir(name, mode, false) }

func (p *Process) mkdir(name string, mode model.Mode, reuse bool) error {
	c := call{kind: model.FaultWrite, verb: "create", name: name, dir: true}
	found, err := p.resolve(c, !reuse)
	switch {
	case err == nil && reuse && (found.Node.IsDir() || found.Node.Unsettled):
		if !found.Node.IsDir() {
			p.run.Files.Update(found.Path, func(meta *tree.Meta) {
				meta.Type, meta.Unlisted, meta.Unseen = model.Directory, found.Dir.Unlisted, nil
			})
		}
		return nil
	case err == nil:
		return &pathError{path: found.Path, err: ErrExist}
	case !missing(err):
		return err
	}
	return p.create(c, found, err, tree.Meta{Type: model.Directory, Mode: mode}, reuse)
}

// MkdirAll makes sure of a directory and its parents, like mkdir -p.
func (p *Process) MkdirAll(name string, mode model.Mode) error {
	found, err := p.resolve(call{kind: model.FaultWrite, verb: "create", name: name, dir: true}, false)
	if missing(err) && found.Dir != nil {
		for i := len(found.DirPath) + 1; i < len(found.Path); i++ {
			if found.Path[i] != '/' {
				continue
			}
			if err := p.mkdir(found.Path[:i], 0o777, true); err != nil {
				return p.retarget(err, name, found.Path)
			}
		}
	}
	return p.mkdir(name, mode, true)
}

// retarget makes a denial for a parent speak of the directory that was wanted.
func (p *Process) retarget(err error, name, resolved string) error {
	if denial, ok := errors.AsType[*Denial](err); ok {
		denial.Fault.Path, denial.Fault.Action, denial.Fault.Use = resolved, "create "+resolved, p.useOf(name, resolved)
	}
	return err
}

// Create opens a file for writing, and creates it if it is missing. What is
// printed to the stream is added to the file.
func (p *Process) Create(name string, mode model.Mode, truncate bool) (*Stream, error) {
	c := call{kind: model.FaultWrite, verb: "write to", name: name}
	found, err := p.resolve(c, false)
	switch {
	case err == nil && found.Node.IsDir() && !found.Node.Unsettled:
		err = &pathError{path: found.Path, err: ErrIsDir}
	case err == nil && found.Node.Type == model.Special:
		return p.device(found.Path), p.check(c, found.Path, Entry{found.Path, found.Node}, model.Write)
	case err == nil:
		err = p.writable(c, found.Path, Entry{found.Path, found.Node}, model.Write)
	case missing(err):
		c.verb = "create"
		meta := tree.Meta{Type: model.Regular, Mode: mode, Content: tree.Text(nil)}
		if errors.Is(err, ErrUnknown) && found.Dir != nil && found.Dir.Unlisted != nil {
			meta.Content = tree.Text(Maybe + "\n")
		}
		err = p.create(c, found, err, meta, true)
	}
	if err != nil || found.Dir == nil {
		return nil, err
	}
	if truncate {
		p.SetContent(found.Path, "")
	}
	return &Stream{write: func(text string) {
		if node := p.run.Files.At(found.Path); node != nil {
			before, ok := p.run.machine.text(node)
			if !ok {
				before = Maybe + "\n"
			}
			p.SetContent(found.Path, before+text)
		}
	}}, nil
}

func (p *Process) device(at string) *Stream {
	switch at {
	case "/dev/stdout":
		return p.Stdout
	case "/dev/stderr":
		return p.Stderr
	}
	return nil
}

// SetContent replaces the content of the file at a resolved path, without a check.
func (p *Process) SetContent(at, text string) {
	p.SpendOn(len(text))
	p.run.Files.Update(at, func(meta *tree.Meta) {
		if meta.Type == model.Directory {
			meta.Type, meta.Mode, meta.Unlisted, meta.Unseen = model.Regular, meta.Mode&^0o111, nil, nil
		}
		text = Clip(text)
		meta.Content, meta.Size, meta.Binary, meta.Caps = tree.Text(text), int64(len(text)), false, nil
	})
}

// WriteFile replaces a file's content, or creates the file. Pass Unknown for
// content that is not known.
func (p *Process) WriteFile(name, text string) error {
	stream, err := p.Create(name, 0o666, true)
	stream.Print(text)
	return err
}

// AppendFile adds to a file, or creates it.
func (p *Process) AppendFile(name, text string) error {
	stream, err := p.Create(name, 0o666, false)
	stream.Print(text)
	return err
}

// Touch opens a file for writing, or creates it, as for a log, a lock or a PID file.
func (p *Process) Touch(name string) error { return p.AppendFile(name, "") }

// CreateIn checks that new files, whose names do not matter, can be made in a directory.
func (p *Process) CreateIn(dir string) error {
	c := call{kind: model.FaultWrite, verb: "create files in", name: dir, dir: true}
	found, err := p.resolve(c, false)
	switch {
	case errors.Is(err, ErrUnknown) && found.Dir != nil && p.knowsUnseen(found) && !p.Building() && !p.run.machine.ReadOnly(found.DirPath):
		sure, possible := p.mayWrite(found.Guess(found.Path, model.Directory))
		if _, open := p.mayWrite(found.Dir.Meta); !possible && !open {
			return p.refuse(c, found.Path, Entry{found.DirPath, found.Dir}, model.Write)
		}
		if !sure {
			p.cannotTell(c, found.Path, Entry{found.DirPath, found.Dir})
		}
		return nil
	case errors.Is(err, ErrUnknown) && found.Dir != nil:
		if p.Allowed(found.DirPath)&model.Write == 0 || found.Dir.Unsettled {
			p.cannotTell(c, found.Path, Entry{found.DirPath, found.Dir})
		}
		return nil
	case errors.Is(err, ErrNotExist) && found.Dir != nil:
		return p.noDirectory(c, found, found.Path, err)
	case err != nil:
		return err
	case !found.Node.IsDir():
		return &pathError{path: found.Path, err: ErrNotDir}
	}
	return p.writable(c, found.Path, Entry{found.Path, found.Node}, model.Write|model.Execute)
}

// Fill is CreateIn for a program that leaves files behind which later steps may look for.
func (p *Process) Fill(dir string) error {
	err := p.CreateIn(dir)
	if entry, statErr := p.Stat(dir); err == nil && statErr == nil {
		p.Unlist(entry.Path)
	}
	return err
}

// Unlist says, without a check, that a directory may now hold entries that are not known.
func (p *Process) Unlist(resolved string) { p.UnlistAs(resolved, nil) }

// UnlistAs is Unlist for entries of which something is known.
func (p *Process) UnlistAs(resolved string, unseen *tree.Unseen) {
	origin := filled
	if p.Building() {
		origin = p.run.machine.origin
	}
	if node := p.run.Files.At(resolved); node != nil && node.IsDir() && (node.Unlisted == nil || node.Unseen != unseen) {
		p.run.Files.Update(resolved, func(meta *tree.Meta) { meta.Unlist(origin, unseen) })
	}
}

// MarkUnknownWrites says that the program may have left files in any directory that it can write to.
func (p *Process) MarkUnknownWrites() { p.run.unknownWrites = !p.Building() }

// Symlink creates a link.
func (p *Process) Symlink(target, name string) error {
	return p.add(name, tree.Meta{Type: model.Symlink, Mode: 0o777, Link: target})
}

// Socket creates a Unix socket or a named pipe, in place of any that is there.
func (p *Process) Socket(name string) error {
	if entry, err := p.Lstat(name); err == nil && !entry.IsDir() {
		if err := p.Remove(name); err != nil {
			return err
		}
	}
	return p.add(name, tree.Meta{Type: model.Special, Mode: 0o777})
}

func (p *Process) add(name string, meta tree.Meta) error {
	c := call{kind: model.FaultWrite, verb: "create", name: name}
	found, err := p.resolve(c, true)
	switch {
	case err == nil:
		return &pathError{path: found.Path, err: ErrExist}
	case !missing(err):
		return err
	}
	return p.create(c, found, err, meta, false)
}

// TempDir is TMPDIR, or /tmp.
func (p *Process) TempDir() string {
	if dir := p.Getenv("TMPDIR"); dir != "" {
		return strings.TrimSuffix(dir, "/")
	}
	return "/tmp"
}

// Pipe returns the name of a file from which text can be read, for <(command).
func (p *Process) Pipe(text string) string {
	name := "/fd/" + strconv.Itoa(p.run.Steps+3)
	p.run.Files.Put("/proc/1"+name, tree.Meta{Type: model.Regular, Mode: 0o444, Size: int64(len(text)), Content: tree.Text(text)})
	return "/dev" + name
}

// CouldCreate checks that a missing directory could be made, with its parents. It changes nothing.
func (p *Process) CouldCreate(dir string) error {
	c := call{kind: model.FaultWrite, verb: "create", name: dir, dir: true}
	found, err := p.resolve(c, false)
	if !errors.Is(err, ErrNotExist) || found.Dir == nil {
		return err
	}
	return p.writable(c, found.Path, Entry{found.DirPath, found.Dir}, model.Write|model.Execute)
}
