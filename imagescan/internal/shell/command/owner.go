package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// parseOwner reads "user", "user:", "user:group" or ":group", and fails the command for a name that is not there.
func parseOwner(p *proc.Process, spec string) (uid, gid proc.ID, ok bool) {
	table := p.Accounts()
	user, group, hasGroup := strings.Cut(spec, ":")
	if _, listed := table.User(spec); !hasGroup && !listed {
		user, group, hasGroup = strings.Cut(spec, ".")
	}
	if entry, listed := table.User(user); hasGroup && group == "" {
		if group = proc.Unknown; listed {
			group = account.Decimal(entry.GID)
		}
	}
	ok = true
	resolve := func(name string, find func(string) (uint32, bool)) proc.ID {
		id, found := find(name)
		switch {
		case name == "":
			return proc.Keep
		case found:
			return proc.ID(id)
		}
		// Without CHOWN, the command would fail even once the account had been made.
		ok = ok && (table.Partial || !proc.Known(name) || !p.Can("CHOWN"))
		return proc.UnknownID
	}
	if uid, gid = resolve(user, table.UID), resolve(group, table.GID); !ok {
		p.Exit(1)
	}
	return uid, gid, ok
}

// descend calls visit for name and, if recursive, for all below it but links. It
// stops at the first denial, since one is enough to report.
func descend(p *proc.Process, name string, recursive bool, visit func(name string, link bool) error, doing string) {
	if recursive {
		_, _ = p.Assume(name, true) // visit reports any error
	}
	entry, err := p.Lstat(name)
	if need(p, visit(name, false), doing) && recursive && err == nil && (entry.IsDir() || strings.HasSuffix(name, "/") || p.Name() == "chmod") {
		descendInto(p, name, visit, doing)
	}
}

func descendInto(p *proc.Process, dir string, visit func(string, bool) error, doing string) bool {
	entry, err := p.Stat(dir)
	if err != nil || !entry.IsDir() || !p.SpendOn(entry.Len()*256) {
		return true
	}
	names, err := p.ReadDir(dir)
	if !errors.Is(err, proc.ErrUnknown) && !need(p, err, "cannot read directory") {
		return false
	}
	for _, name := range names {
		child, at := entry.Child(name), entry.Path+"/"+name
		if p.Mounted(at) && p.VolumeAt(at) == "" {
			continue // a pod can do without what the kubelet mounts
		}
		if !need(p, visit(at, child.Type == model.Symlink), doing) || child.IsDir() && !descendInto(p, at, visit, doing) {
			return false
		}
	}
	p.OnUnseen(entry.Path, func(name string) error { return visit(name, false) })
	return true
}

// chown is chgrp too.
func chown(p *proc.Process) {
	options, operands := Parse(p.Args[1:], " reference from")
	var uid, gid proc.ID
	if options.Has("reference") {
		uid, gid = proc.UnknownID, proc.UnknownID
		if entry, err := p.Stat(options.Value("reference")); err == nil && !entry.Unsettled {
			uid, gid = proc.ID(entry.UID), proc.ID(entry.GID)
		}
	} else {
		if len(operands) < 2 {
			p.Exit(1)
			return
		}
		spec, ok := operands[0], false
		if p.Name() == "chgrp" {
			spec = ":" + spec
		}
		if uid, gid, ok = parseOwner(p, spec); !ok {
			return
		}
		operands = operands[1:]
	}
	doing := "changing ownership of"
	if p.Name() == "chgrp" {
		uid, doing = proc.Keep, "changing group of"
	}
	recursive := options.Has("R", "recursive") && (p.Can("CHOWN") || uid == proc.Keep || uid == proc.ID(p.UID()))
	for _, name := range operands {
		descend(p, name, recursive, func(name string, link bool) error {
			if link || options.Has("h", "no-dereference") || options.Has("R", "recursive") && !options.Has("H", "L") {
				return p.Lchown(name, uid, gid)
			}
			return p.Chown(name, uid, gid)
		}, doing)
	}
}

var negativeMode = lazy.Regexp(`^-[rwxXst]+$`)

func chmod(p *proc.Process) {
	args := slices.Clone(p.Args[1:])
	for i, arg := range args {
		if negativeMode.MatchString(arg) {
			args[i] = "+" + arg // the same mode, and no option
		}
	}
	options, operands := Parse(args, " reference")
	if entry, err := p.Stat(options.Value("reference")); err == nil {
		operands = append([]string{"0" + entry.Mode.String()}, operands...)
	} else if options.Has("reference") {
		operands = append([]string{proc.Unknown}, operands...)
	}
	if len(operands) < 2 {
		p.Exit(1)
		return
	}
	change, ok := ParseMode(operands[0], p.Umask)
	if !ok && proc.Known(operands[0]) {
		p.Exit(1)
		return
	}
	for _, name := range operands[1:] {
		descend(p, name, options.Has("R", "recursive"), func(name string, link bool) error {
			switch {
			case link:
				return nil
			case !ok:
				return unsettle(p, name)
			}
			return p.ChangeMode(name, change)
		}, "changing permissions of")
	}
}

// unsettle changes who may use a file in a way that is not known.
func unsettle(p *proc.Process, name string) error {
	err := p.ChangeMode(name, func(mode model.Mode, _ bool) model.Mode { return mode })
	if entry, statErr := p.Stat(name); err == nil && statErr == nil && (p.Can("FOWNER") || entry.UID == p.UID()) {
		p.Amend(entry.Path, (*tree.Meta).ForgetMode)
	}
	return err
}

func setfacl(p *proc.Process) {
	options, files := Parse(p.Args[1:], "mMxX modify remove set")
	for _, name := range files {
		descend(p, name, options.Has("R", "recursive"), func(name string, link bool) error {
			if link {
				return nil
			}
			return unsettle(p, name)
		}, "setting the ACL of")
	}
}

var capabilityClause = lazy.Regexp(`(?i)([a-z_,]+)((?:[-+=][eip]*)+)`)

func setcap(p *proc.Process) {
	args := slices.DeleteFunc(slices.Clone(p.Args[1:]), func(arg string) bool { return arg == "-q" })
	if slices.Contains(args, "-v") {
		p.MarkUnknownStatus()
		return
	}
	for ; len(args) >= 2; args = args[2:] {
		caps := new(tree.Caps)
		for _, clause := range capabilityClause.FindAllStringSubmatch(args[0], -1) {
			flags, _, _ := strings.Cut(clause[2], "-")
			caps.Effective = caps.Effective || strings.Contains(flags, "e")
			for name := range strings.SplitSeq(strings.ToUpper(clause[1]), ",") {
				if strings.Contains(flags, "p") {
					caps.Permitted = append(caps.Permitted, strings.TrimPrefix(name, "CAP_"))
				}
			}
		}
		if len(caps.Permitted) == 0 {
			caps = nil
		}
		need(p, p.SetCapabilities(args[1], caps), "failed to set capabilities on")
	}
}
