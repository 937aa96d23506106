package explore

import (
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func (e *exploration) untried(q proc.Question) bool { return !e.tried[q.Key] }

func (o outcome) fails(match func(model.Fault) bool) bool {
	return slices.ContainsFunc(o.Met, func(m proc.Met) bool { return m.Fault.Kind != "" && m.Fault.Doubt == "" && match(m.Fault) })
}

// faults merges the outcomes. A fault is definite if every set of answers leads
// to it, or if it is on the likely path and every other fails in its own way.
func (e *exploration) faults() []model.Fault {
	allFail := !slices.ContainsFunc(e.outcomes, func(o outcome) bool { return !o.fails(func(model.Fault) bool { return true }) })
	var faults []model.Fault
	for i, o := range e.outcomes {
		for _, m := range o.Met {
			fault := m.Fault
			if fault.Kind == "" {
				continue
			}
			if fault.Doubt == "" && (i > 0 || !allFail || slices.ContainsFunc(o.Asked[:m.Asked], e.untried)) {
				if fault.Doubt = e.doubt(o, m); fault.Doubt != "" {
					fault.BlindSpot = model.BlindBranch
				}
			}
			switch at := slices.IndexFunc(faults, func(f model.Fault) bool { return f.SameFix(fault) }); {
			case at < 0 && len(faults) < proc.MaxFaults:
				faults = append(faults, fault)
			case at >= 0 && faults[at].Doubt != "" && fault.Doubt == "":
				faults[at] = fault
			}
		}
	}
	return faults
}

// doubt names a question on which it depends whether a fault is met.
func (e *exploration) doubt(o outcome, m proc.Met) string {
	turn := o.turn
	if i := slices.IndexFunc(o.Asked[:m.Asked], e.untried); i >= 0 {
		turn = o.Asked[i]
	}
	for _, other := range e.outcomes {
		if turn.Key == 0 && !other.fails(func(f model.Fault) bool { return f.SameFix(m.Fault) }) {
			turn = other.turn
		}
	}
	switch {
	case turn.Key == 0:
		return ""
	case turn.Step.File == "":
		return fmt.Sprintf("it depends on `%s`, which reading cannot decide", turn.Step.Text)
	}
	return fmt.Sprintf("it depends on `%s` (%s:%d), which reading cannot decide", turn.Step.Text, turn.Step.File, turn.Step.Line)
}

// markDirectories sets Marker where the first directory that could not be made is such a mark.
func (e *exploration) markDirectories(faults []model.Fault) {
	for i, fault := range faults {
		if !fault.Directory || fault.Blocker == nil {
			continue
		}
		isMark := func(dir string) bool { return path.Dir(dir) == fault.Blocker.Path && model.Within(fault.Path, dir) }
		faults[i].Marker = slices.ContainsFunc(e.outcomes, func(o outcome) bool { return slices.ContainsFunc(o.Seeded, isMark) })
	}
}
