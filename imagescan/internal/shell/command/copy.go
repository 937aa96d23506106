package command

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// copier is one run of cp.
type copier struct {
	p                             *proc.Process
	recursive, links, keep, force bool
	renames                       bool // it needs a file's directory, and leaves alone one that is the same
	// attributes, if set, gives a copy those of its source.
	attributes func(source proc.Entry, to string, existed bool)
}

func cp(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "tS target-directory no-preserve")
	c := copier{
		p: p, recursive: options.Has("r", "R", "a", "recursive", "archive"),
		attributes: preserving(p, preserved(options)),
		keep:       options.Has("n", "no-clobber"), force: options.Has("f", "force", "remove-destination") || p.IsBusyBox(),
	}
	c.links = (c.recursive || options.Has("P", "d")) && !options.Has("L", "dereference")
	transfers(p, options, operands, c.copy)
}

func (c copier) copy(from, to string) {
	p, find := c.p, c.p.Stat
	if c.links {
		find = p.Lstat
	}
	source, err := find(from)
	switch {
	case !p.SpendOn(512), c.keep && p.Exists(to) && !p.IsDir(to):
	case errors.Is(err, proc.ErrUnknown):
		c.unknown(to)
	case !need(p, err, "cannot stat"):
	case source.Type == model.Symlink:
		if _, err := p.Lstat(to); err != nil || need(p, p.Remove(to), "cannot remove") {
			need(p, p.Symlink(source.Link, to), "cannot create symbolic link")
		}
	case source.IsDir() && !c.recursive:
		p.Exit(1)
	case source.IsDir():
		c.directory(source, to)
	default:
		c.file(source, to)
	}
}

// unknown copies something that is not known to be a file or a directory.
func (c copier) unknown(to string) {
	switch {
	case c.recursive && !c.p.Exists(to), !proc.Known(to):
		need(c.p, c.p.Fill(path.Dir(to)), "cannot create files in")
	case c.p.IsDir(to):
		need(c.p, c.p.Fill(to), "cannot create files in")
	default:
		c.file(proc.Entry{Node: &tree.Node{Meta: tree.Meta{Mode: 0o644, Size: 1, Unsettled: true}}}, to)
	}
}

func (c copier) directory(source proc.Entry, to string) {
	p, existed := c.p, c.p.IsDir(to)
	names, err := p.ReadDir(source.Path)
	if target, _ := p.Stat(to); target.Path != "" && model.Within(target.Path, source.Path) {
		p.Exit(1)
		return
	}
	if !existed && !need(p, p.Mkdir(to, source.Mode&0o777|0o700), "cannot create directory") {
		return
	}
	if errors.Is(err, proc.ErrUnknown) {
		need(p, p.Fill(to), "cannot create files in")
	}
	need(p, err, "cannot access")
	for _, name := range names {
		c.copy(source.Path+"/"+name, to+"/"+name)
	}
	c.finish(source, to, existed)
}

func (c copier) file(source proc.Entry, to string) {
	p := c.p
	if _, err := p.Open(source.Path); source.Path != "" && !need(p, err, "cannot open") {
		return
	}
	if there, err := p.Stat(to); c.renames && err == nil && (looksSame(there, source) || !need(p, p.Remove(to), "cannot replace")) {
		return
	}
	if c.force && p.Exists(to) && p.Allowed(to)&model.Write == 0 && p.Allowed(path.Dir(to))&model.Write != 0 {
		need(p, p.Remove(to), "cannot remove")
	}
	existed := p.Exists(to)
	if _, err := p.Create(to, source.Mode&0o777, true); !need(p, err, "cannot create regular file") {
		return
	}
	if target, err := p.Stat(to); err == nil && target.Type == model.Regular {
		p.NoteCopy(source.Path, target.Path)
		p.Amend(target.Path, func(meta *tree.Meta) {
			meta.Content, meta.Size, meta.Binary = source.Content, source.Size, source.Binary
			meta.Misnamed = source.Misnamed || source.Binary && tree.Stem(source.Path) != tree.Stem(to)
			if source.Unsettled && !source.ModeSet && !existed && p.Building() {
				meta.Unsettled, meta.OwnerSet, meta.GroupSet = true, true, true
			}
		})
	}
	c.finish(source, to, existed)
}

// looksSame compares two files by their sizes and, if it was kept, their content.
func looksSame(a, b proc.Entry) bool {
	one, _ := a.Read()
	other, _ := b.Read()
	return a.Size == b.Size && bytes.Equal(one, other)
}

var usualAttributes = []string{"mode", "ownership", "timestamps"}

// preserved lists the attributes that cp keeps. Each option adds to those before it, or takes from them.
func preserved(options Options) (kept []string) {
	for _, option := range options {
		named := strings.Split(option.Value(), ",")
		if option.Value() == "" || slices.Contains(named, "all") {
			named = usualAttributes
		}
		switch option.Name {
		case "p", "a", "archive", "preserve":
			kept = append(kept, named...)
		case "no-preserve":
			kept = slices.DeleteFunc(kept, func(name string) bool { return slices.Contains(named, name) })
		}
	}
	return kept
}

// preserving is cp -p. It gives up on the owner in silence, but GNU cp fails if
// it cannot set the times or the mode of something that was already there.
func preserving(p *proc.Process, kept []string) func(proc.Entry, string, bool) {
	mode, times := slices.Contains(kept, "mode"), slices.Contains(kept, "timestamps")
	return func(source proc.Entry, to string, existed bool) {
		if existed && (mode || times) && !source.Unsettled && !p.IsBusyBox() {
			doing := map[bool]string{true: "preserving times for", false: "preserving permissions for"}[times]
			need(p, p.AsOwner(to), doing)
		}
		keepAttributes(p, source, to, slices.Contains(kept, "ownership"), mode)
	}
}

// keepAttributes gives a copy the owner and the mode of its source, as far as the process may.
func keepAttributes(p *proc.Process, source proc.Entry, to string, owner, mode bool) {
	if source.Unsettled {
		return
	}
	if owner && p.Can("CHOWN") {
		need(p, p.Chown(to, proc.ID(source.UID), proc.ID(source.GID)), "failed to preserve ownership for")
	}
	if mode {
		_ = p.ChangeMode(to, keepingSetgid(source.Mode)) // whether that has to work is the caller's to say
	}
	if mode && source.Caps != nil && p.Can("SETFCAP") {
		need(p, p.SetCapabilities(to, source.Caps), "setting attributes for")
	}
}

// keepingSetgid sets a mode as GNU's tools do: a directory keeps the setgid bit that it inherited.
func keepingSetgid(mode model.Mode) ModeChange {
	return func(old model.Mode, dir bool) model.Mode {
		if dir {
			return mode | old&model.Setgid
		}
		return mode
	}
}

func (c copier) finish(source proc.Entry, to string, existed bool) {
	if c.attributes != nil {
		c.attributes(source, to, existed)
	}
}

func install(p *proc.Process) {
	options, operands := Parse(p.Args[1:], "mogtS mode owner group target-directory")
	finish := func(name string) {
		if owner, group := options.Value("o", "owner"), options.Value("g", "group"); owner+group != "" {
			if group != "" {
				owner += ":" + group
			}
			if uid, gid, ok := parseOwner(p, owner); ok && !need(p, p.Chown(name, uid, gid), "cannot change ownership of") {
				return
			}
		}
		change, ok := ParseMode(cmp.Or(options.Value("m", "mode"), "755"), 0)
		if entry, err := p.Stat(name); ok && err == nil && (entry.Unsettled || entry.Mode&^model.Setgid != change(0, entry.IsDir())&^model.Setgid) {
			need(p, p.ChangeMode(name, keepingSetgid(change(0, entry.IsDir()))), "cannot change permissions of")
		}
	}
	if options.Has("d", "directory") {
		p.Umask = 0o022 // for the parents, whatever the caller's is
		for _, dir := range operands {
			if need(p, p.MkdirAll(dir, 0o755), "cannot create directory") {
				finish(dir)
			}
		}
		return
	}
	transfers(p, options, operands, func(from, to string) {
		if options.Has("D") && !need(p, p.MkdirAll(path.Dir(to), 0o755), "cannot create directory") ||
			p.Exists(to) && !need(p, p.Remove(to), "cannot remove") {
			return
		}
		if (copier{p: p}).copy(from, to); !p.Status().Failed() {
			finish(to)
		}
	})
}
