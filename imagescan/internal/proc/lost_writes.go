package proc

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// lostWrite is a write that was denied, and what became of its path afterwards.
type lostWrite struct {
	key  uint64 // of the denial
	path string
	tree bool // it would have made a directory, so all that is below is lost too
	use  use  // the strongest so far
	user string
}

// use is how surely start-up depends on a file, weakest first.
type use int

const (
	unused   use = iota
	lookedAt     // by a standard command, which may only print it
	named        // in a variable or an argument, or read on a guess
	needed       // run, sourced, read by an application, or given to one
)

// Inferring returns a Fork for calls that the program is only thought to make.
func (p *Process) Inferring() *Process {
	fork := p.Fork()
	fork.reads = named
	return fork
}

// Use says that the program surely acts on what a file holds.
func (p *Process) Use(name string) { p.use(name, needed) }

func (p *Process) use(name string, how use) {
	if len(p.run.lostWrites) == 0 {
		return
	}
	found, _ := p.run.files.Resolve(p.Abs(name), tree.Lookup{})
	for i := range p.run.lostWrites {
		w := &p.run.lostWrites[i]
		if how > w.use && (found.Path == w.path || w.tree && model.Within(found.Path, w.path)) {
			w.use, w.user = how, p.Name()
		}
	}
}

// useArguments notes the files that an application is handed as it starts.
func (p *Process) useArguments() {
	for _, arg := range p.Args[1:] {
		how, name := needed, arg[strings.IndexByte(arg, '=')+1:]
		if p.IsDir(name) || isLogOrLock(name) || !p.Exists(name) { // the program may only write there, or make it
			how = named
		}
		p.use(name, how)
	}
	for _, value := range p.env {
		if path.IsAbs(value) {
			p.use(value, named)
		}
	}
}

// judgeLostWrites reports the denied writes that start-up went on from, unless
// they are shown to do no harm. It keeps those in r.harmless.
func (e *exploration) judgeLostWrites(r *run) {
	handled := slices.DeleteFunc(slices.Clone(r.handled), func(d *Denial) bool { return d.remote || !d.Fault.Kind.IsWrite() })
	// A write that was waved off is unchecked again once a later step fails for want of it.
	unchecked := slices.DeleteFunc(slices.Clone(r.ignored), func(d *Denial) bool {
		return !d.Fault.Kind.IsWrite() || !d.remote && slices.ContainsFunc(handled, func(other *Denial) bool { return other.key == d.key })
	})
	for _, denial := range handled {
		if w, ok := strongest(r.lostWrites, denial); ok && w.use == needed && denial.Fault.Kind == model.FaultWrite {
			fault := denial.Fault
			fault.Consequence = w.user + " then uses " + w.path + " without the change"
			r.risk(fault, Note{Doubt: "the script sees the failure and goes on, so it may not matter"})
		}
	}
	if len(unchecked) > 0 {
		e.judgeUnchecked(r, unchecked)
	}
}

func (e *exploration) judgeUnchecked(r *run, unchecked []*Denial) {
	// What would have read a file that was never made shows in a run in which it is.
	waived := maps.Clone(r.waived)
	for _, denial := range unchecked {
		waived[denial.key] = []*Denial{denial}
	}
	allowed, stopped := e.once(r.flipped, waived)
	avoided := func(exit met) bool {
		return exit.fault.Kind == "" && len(stopped) == 0 && !slices.ContainsFunc(allowed.met, func(m met) bool { return m.key == exit.key })
	}
	exits, explained := slices.ContainsFunc(r.met, avoided), false
	for _, denial := range unchecked {
		w, attempted := strongest(slices.Concat(r.lostWrites, allowed.lostWrites), denial)
		if exits && w.use == lookedAt { // the script checks the file, and exits
			w.use, explained = needed, true
		}
		if fault := denial.Fault; attempted && !r.isHarmless(fault, w) {
			fault.Consequence = "the script does not check this, and goes on"
			if w.use != unused {
				fault.Consequence += "; " + w.user + " then uses " + w.path + " without the change"
			}
			r.risk(fault, Note{Doubt: r.doubtAbout(fault, w)})
		} else {
			r.harmless = append(r.harmless, fault)
		}
	}
	if explained {
		r.met = slices.DeleteFunc(r.met, avoided)
	}
}

// strongest returns the most needed of the paths that a denial was for. There is
// none where the call only asked whether it could write.
func strongest(writes []lostWrite, denial *Denial) (lostWrite, bool) {
	writes = slices.DeleteFunc(slices.Clone(writes), func(w lostWrite) bool { return w.key != denial.key })
	if len(writes) == 0 {
		return lostWrite{}, false
	}
	return slices.MaxFunc(writes, func(a, b lostWrite) int { return cmp.Compare(a.use, b.use) }), true
}

func (r *run) isHarmless(fault model.Fault, w lostWrite) bool {
	m := r.machine
	switch own, err := m.imageUser(); {
	case w.use == needed:
		return false
	case fault.Use == model.UseScratch && fault.Volume == "" && r.sawAll() && w.use != lookedAt:
		return true // every program was followed, and none missed it
	case w.use != unused:
		return false
	case fault.Kind == model.FaultReadOnly, err == nil && own.UID != 0 && own.UID == m.identity.UID:
		return true // it is denied wherever this pod runs, so the application has never had it
	}
	return !fault.Directory && isLogOrLock(fault.Path) || isCache(fault.Path)
}

func (r *run) doubtAbout(fault model.Fault, w lostWrite) string {
	switch tested := func(name string) bool { return path.Clean(name) == w.path }; {
	case w.use == unused:
		return "whether anything needs it later is not known"
	case w.use != needed:
		return "whether " + w.user + " depends on it is not known"
	case fault.Kind == model.FaultReadOnly && fault.Volume != "":
		return "the volume is read-only on any cluster, and may hold the finished file"
	case slices.ContainsFunc(r.missed, tested):
		return "the script looks for the file, so it may do without"
	}
	return ""
}

func isLogOrLock(name string) bool {
	return slices.Contains([]string{".log", ".pid", ".lock", ".sock"}, path.Ext(name))
}

func isCache(name string) bool { return strings.Contains(name+"/", "/.cache/") }
