package explore

import (
	"cmp"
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
	waived := maps.Clone(r.Waived)
	for _, denial := range denials {
		waived[denial.Key] = []*proc.Denial{denial}
	}
	return e.once(r.Flipped, waived)
}

// judgeHandled doubts a write whose failure the script sees, if a program needs the file all the same.
func (e *exploration) judgeHandled(r *proc.Run, handled []*proc.Denial) {
	writes := r.LostWrites
	// A script that falls back to another place starts its program differently.
	if allowed, _ := e.allowing(r, handled); r.Program != "" && slices.Equal(allowed.Args, r.Args) && maps.Equal(allowed.Env, r.Env) {
		writes = slices.Concat(writes, slices.DeleteFunc(allowed.LostWrites, func(w proc.LostWrite) bool { return w.User != r.Program }))
	}
	for _, denial := range handled {
		if w, _ := strongest(writes, denial); w.Use == proc.Needed && denial.Fault.Kind == model.FaultWrite {
			fault := denial.Fault
			fault.Consequence = w.User + " then uses " + w.Path + " without the change"
			r.Risk(fault, proc.Note{Doubt: "the script sees the failure and goes on, so it may not matter"})
		}
	}
}

func (e *exploration) judgeUnchecked(r *proc.Run, unchecked []*proc.Denial) (harmless []model.Fault) {
	allowed, stopped := e.allowing(r, unchecked)
	avoided := func(exit proc.Met) bool {
		return exit.Fault.Kind == "" && len(stopped) == 0 && !slices.ContainsFunc(allowed.Met, func(m proc.Met) bool { return m.Key == exit.Key })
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
