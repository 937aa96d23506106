package proc

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// check is the permission check on one entry, on the way to target.
func (p *Process) check(c call, target string, entry Entry, want model.Access) error {
	sure, possible := p.bounds(entry.Node)
	switch {
	case want&^possible != 0 && !p.guessing:
		return p.refuse(c, target, entry, want&^possible)
	case want&model.Write != 0 && (want&^sure != 0 || p.guessing), want&^sure != 0 && entry.Doubt != 0:
		p.cannotTell(c, target, entry)
	}
	return nil
}

// cannotTell records a call that is let through though it may be denied.
func (p *Process) cannotTell(c call, target string, entry Entry) {
	m := p.run.machine.MountAt(entry.Path)
	if m != nil && m.Foreign {
		denial := p.denial(p.fault(c, target, entry, 0))
		p.run.Risk(denial.Fault, Note{Doubt: "the owner and mode of the volume " + m.Volume + " are set outside the pod"})
		return
	}
	p.unknown(&pathError{why: p.whyUnknown(target, entry)})
}

func (p *Process) fault(c call, target string, blocker Entry, missing model.Access) model.Fault {
	fault := model.Fault{
		Kind: c.kind, Action: c.verb + " " + target, Path: target,
		Blocker: p.describe(blocker.Path, blocker.Node), Missing: missing,
	}
	if c.kind.IsWrite() {
		fault.Use, fault.Directory = p.useOf(c.name, target), c.dir || p.IsDir(target)
		fault.Marker = !fault.Directory && slices.Contains(p.run.Missed, p.Abs(c.name))
		// Opening these files up is never the fix.
		if slices.Contains([]string{"/etc/passwd", "/etc/group", "/etc/shadow"}, target) {
			fault.Kind = model.FaultAccounts
		}
	}
	return fault
}

func (p *Process) refuse(c call, target string, blocker Entry, missing model.Access) error {
	denial := p.denial(p.fault(c, target, blocker, missing))
	writes := !p.run.probing && c.kind.IsWrite()
	if writes && p.run.spend(len(p.run.LostWrites)/64) {
		p.run.LostWrites = append(p.run.LostWrites, LostWrite{Key: denial.Key, Path: target, tree: c.dir && target != blocker.Path})
	}
	if p.run.waives(denial) {
		return nil
	}
	if writes {
		p.run.refused[target] = denial.Indirectly()
	}
	return denial
}

// writable checks that entry is on a writable mount, and grants want.
func (p *Process) writable(c call, target string, entry Entry, want model.Access) error {
	if entry.Type != model.Special && p.run.machine.ReadOnly(entry.Path) {
		c.kind = model.FaultReadOnly
		return p.refuse(c, target, entry, 0)
	}
	if want == 0 {
		return nil
	}
	return p.check(c, target, entry, want)
}

// useOf guesses what a path is for from how it was spelled and where it is.
func (p *Process) useOf(name, resolved string) model.Use {
	home := p.Getenv("HOME")
	if home != "" && strings.HasPrefix(name, home+"/") || home == "/" && strings.HasPrefix(name, "/.") {
		return model.UseHome
	}
	if model.IsScratch(resolved) {
		return model.UseScratch
	}
	return ""
}

// IsLogOrLock reports whether a name is that of a log, a lock, a PID file or a socket.
func IsLogOrLock(name string) bool {
	return slices.Contains([]string{".log", ".pid", ".lock", ".sock"}, path.Ext(name))
}
