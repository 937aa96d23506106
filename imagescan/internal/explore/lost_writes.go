package explore

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// judgeLostWrites reports the denied writes that start-up went on from, unless
// they are shown to do no harm. It returns those.
func (e *exploration) judgeLostWrites(r *proc.Run) []model.Fault {
	handled := slices.DeleteFunc(slices.Clone(r.Handled), func(d *proc.Denial) bool { return d.Indirect || !d.Fault.Kind.IsWrite() })
	// A write that was waved off is unchecked again once a later step fails for want of it.
	unchecked := slices.DeleteFunc(slices.Clone(r.Ignored), func(d *proc.Denial) bool {
		return !d.Fault.Kind.IsWrite() || !d.Indirect && slices.ContainsFunc(handled, func(other *proc.Denial) bool { return other.Key == d.Key })
	})
	if handled = slices.DeleteFunc(handled, func(d *proc.Denial) bool { _, tried := strongest(r.LostWrites, d); return !tried }); len(handled) > 0 {
		e.judgeHandled(r, handled)
	}
	if len(unchecked) == 0 {
		return nil
	}
	return e.judgeUnchecked(r, unchecked)
}

// allowing repeats a run with more writes allowed, which shows what would have read a file that was never made.
func (e *exploration) allowing(r *proc.Run, denials []*proc.Denial) (*proc.Run, []*proc.Denial) {
	return e.once(r.Flipped, waiving(r, denials...))
}

// waiving returns the waivers of a run, with more.
func waiving(r *proc.Run, denials ...*proc.Denial) map[uint64][]*proc.Denial {
	waived := maps.Clone(r.Waived)
	for _, denial := range denials {
		waived[denial.Key] = []*proc.Denial{denial}
	}
	return waived
}

// judgeHandled doubts a write whose failure the script sees, if a program needs the file all the same.
func (e *exploration) judgeHandled(r *proc.Run, handled []*proc.Denial) {
	writes := r.LostWrites
	allowed, _ := e.allowing(r, handled)
	if startsAlike(r, allowed) {
		writes = slices.Concat(writes, slices.DeleteFunc(allowed.LostWrites, func(w proc.LostWrite) bool { return w.User != r.Program }))
	}
	for _, denial := range handled {
		if w, _ := strongest(writes, denial); w.Use == proc.Needed && denial.Fault.Kind == model.FaultWrite {
			e.doWithout(r, allowed, denial.Fault, w)
		}
	}
}

// startsAlike is false for a script that falls back to another place, and tells its program so.
func startsAlike(r, other *proc.Run) bool {
	return r.Program != "" && slices.Equal(other.Args, r.Args) && maps.Equal(other.Env, r.Env)
}

// doWithout reports a write that the script knowingly does without. That is
// definite if only the write makes a server listen on a port that the image exposes.
func (e *exploration) doWithout(r, allowed *proc.Run, fault model.Fault, w proc.LostWrite) {
	fault.Consequence = w.User + " then uses " + w.Path + " without the change"
	note := proc.Note{Doubt: "the script sees the failure and goes on, so it may not matter"}
	for _, port := range e.machine.Config().PortNumbers() {
		if slices.Contains(allowed.Ports, port) && !slices.Contains(r.Ports, port) {
			fault.Consequence, note.Doubt = fmt.Sprintf("the script goes on without %s, so nothing listens on port %d", w.Path, port), ""
		}
	}
	r.Risk(fault, note)
}

// judgeSkippedWrites is judgeHandled for a script that asks whether it may write, and does not try.
func (e *exploration) judgeSkippedWrites(r *proc.Run) {
	for _, asked := range r.Handled {
		if _, tried := strongest(r.LostWrites, asked); tried || asked.Indirect || asked.Fault.Kind != model.FaultWrite || r.Program == "" || e.steps > maxTotalSteps {
			continue
		}
		below := func(name string) bool { return model.Within(name, asked.Fault.Path) }
		allowed := e.follow(0, maps.Clone(r.Flipped), waiving(r, asked))
		if more := slices.DeleteFunc(slices.Concat(allowed.Ignored, allowed.Handled), func(d *proc.Denial) bool { return !below(d.Fault.Path) }); len(more) > 0 {
			allowed, _ = e.allowing(allowed, more)
		}
		i := slices.IndexFunc(allowed.LostWrites, func(w proc.LostWrite) bool {
			return w.Use == proc.Needed && w.User == r.Program && below(w.Path) && e.configures(r, allowed, w.Path)
		})
		if i >= 0 && startsAlike(r, allowed) {
			e.doWithout(r, allowed, asked.Fault, allowed.LostWrites[i])
		}
	}
}

// configures reports whether a write would have made a file, moved a port, or put a variable's value
// into a file. Any other edit is a refinement that the script's author has made optional.
func (e *exploration) configures(r, allowed *proc.Run, file string) bool {
	before, err := r.Files.ReadFile(file)
	after, _ := allowed.Files.ReadFile(file) // one that was removed is empty
	added := func(value string) bool {
		return len(value) > 2 && strings.Count(string(after), value) > strings.Count(string(before), value)
	}
	return err != nil || !slices.Equal(r.Ports, allowed.Ports) || added(proc.Maybe) ||
		len(e.machine.Reads.Search(r.Env, fmt.Sprintf("added to %q in %q", before, after), func(_, value string) bool { return added(value) })) > 0
}

func (e *exploration) judgeUnchecked(r *proc.Run, unchecked []*proc.Denial) (harmless []model.Fault) {
	allowed, stopped := e.allowing(r, unchecked)
	avoided := func(exit proc.Met) bool {
		return exit.Fault.Kind == "" && len(stopped) == 0 && !meets(allowed, exit)
	}
	exits, explained := slices.ContainsFunc(r.Met, avoided), false
	for _, denial := range unchecked {
		w, attempted := strongest(slices.Concat(r.LostWrites, allowed.LostWrites), denial)
		if exits && w.Use == proc.LookedAt { // the script checks the file, and exits
			w.Use, explained = proc.Needed, true
		}
		if fault := denial.Fault; attempted && !isHarmless(e.machine, r, fault, w) {
			fault.Consequence = "the script does not check this, and goes on"
			if w.Use != proc.Unused {
				fault.Consequence += "; " + w.User + " then uses " + w.Path + " without the change"
			}
			r.Risk(fault, proc.Note{Doubt: doubtAbout(r, fault, w)})
		} else {
			harmless = append(harmless, fault)
		}
	}
	if explained {
		r.Met = slices.DeleteFunc(r.Met, avoided)
	}
	return harmless
}

// strongest returns the most needed of the paths that a denial was for. There is
// none where the call only asked whether it could write.
func strongest(writes []proc.LostWrite, denial *proc.Denial) (proc.LostWrite, bool) {
	writes = slices.DeleteFunc(slices.Clone(writes), func(w proc.LostWrite) bool { return w.Key != denial.Key })
	if len(writes) == 0 {
		return proc.LostWrite{}, false
	}
	return slices.MaxFunc(writes, func(a, b proc.LostWrite) int { return cmp.Compare(a.Use, b.Use) }), true
}

func isHarmless(m *proc.Machine, r *proc.Run, fault model.Fault, w proc.LostWrite) bool {
	switch own, err := m.ImageUser(); {
	case w.Use == proc.Needed:
		return false
	case fault.Use == model.UseScratch && fault.Volume == "" && len(r.BlindSpots) == 0 && w.Use != proc.LookedAt:
		return true // every program was followed, and none missed it
	case w.Use != proc.Unused:
		return false
	case fault.Kind == model.FaultReadOnly, err == nil && own.UID != 0 && own.UID == m.Identity.UID:
		return true // it is denied wherever this pod runs, so the application has never had it
	}
	return !fault.Directory && proc.IsLogOrLock(fault.Path) || isCache(fault.Path)
}

func doubtAbout(r *proc.Run, fault model.Fault, w proc.LostWrite) string {
	switch tested := func(name string) bool { return path.Clean(name) == w.Path }; {
	case w.Use == proc.Unused:
		return "whether anything needs it later is not known"
	case w.Use != proc.Needed:
		return "whether " + w.User + " depends on it is not known"
	case fault.Kind == model.FaultReadOnly && fault.Volume != "":
		return "the volume is read-only on any cluster, and may hold the finished file"
	case slices.ContainsFunc(r.Missed, tested):
		return "the script looks for the file, so it may do without"
	}
	return ""
}

func isCache(name string) bool { return strings.Contains(name+"/", "/.cache/") }
