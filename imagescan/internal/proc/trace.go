package proc

import (
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Start predicts the container's start, and leaves on the volumes what it
// writes there. It has repair add to the faults before their text is made fit to show.
func (m *Machine) Start(repair func(faults []model.Fault, argv []string)) model.Trace {
	trace := model.Trace{Identity: m.identity, Argv: slices.Clone(m.argv)}
	if len(m.argv) == 0 {
		trace.Faults = []model.Fault{{Kind: model.FaultNoProgram, Actor: runtimeName, Action: "start without a command", Log: "no command specified"}}
		return trace
	}
	e := m.explore()
	likely := e.outcomes[0]
	m.keep(likely.run)
	trace.Program = likely.program
	trace.ProgramUID, trace.ProgramGID = int64(likely.programCreds.uid), int64(likely.programCreds.gid)
	for _, o := range e.outcomes {
		e.judgeLostWrites(o.run)
		e.judgeOwnExits(o.run)
	}
	spots := e.blindSpots()
	trace.Understood = len(spots) == 0
	trace.Writes = likely.writes()
	trace.OwnExits = likely.ownExits()
	trace.Faults = e.faults()
	e.markDirectories(trace.Faults)
	for _, fault := range likely.harmless {
		if same := func(f model.Fault) bool { return f.SameFix(fault) }; !slices.ContainsFunc(slices.Concat(trace.Faults, trace.Unchecked), same) {
			trace.Unchecked = append(trace.Unchecked, fault)
		}
	}
	repair(trace.Faults, m.argv)
	m.present(&trace, spots)
	return trace
}

// writes lists the entries that the run has made or changed, apart from the kernel's own.
func (r *run) writes() (paths []string) {
	var compare func(at string, now, before *tree.Node)
	compare = func(at string, now, before *tree.Node) {
		if now == before || slices.Contains(systemDirs, at) {
			return
		}
		if before == nil || now.Unlisted != before.Unlisted || !now.IsDir() && (now.Size != before.Size || now.Link != before.Link || !sameText(now, before)) {
			paths = append(paths, Show(at))
		}
		for _, name := range now.Names() {
			var earlier *tree.Node
			if before != nil {
				earlier = before.Child(name)
			}
			compare(path.Join(at, name), now.Child(name), earlier)
		}
	}
	compare("/", r.files.Root(), r.machine.files.Root())
	slices.Sort(paths)
	return paths
}

func (r *run) ownExits() (count int) {
	for _, m := range r.met {
		if m.fault.Kind == "" {
			count++
		}
	}
	if r.gaveUp {
		count++
	}
	return count
}

func (e *exploration) untried(q question) bool { return !e.tried[q.key] }

func (o outcome) fails(match func(model.Fault) bool) bool {
	return slices.ContainsFunc(o.met, func(m met) bool { return m.fault.Kind != "" && m.fault.Doubt == "" && match(m.fault) })
}

// faults merges the outcomes. A fault is definite if every set of answers leads
// to it, or if it is on the likely path and every other fails in its own way.
func (e *exploration) faults() []model.Fault {
	doomed := !slices.ContainsFunc(e.outcomes, func(o outcome) bool { return !o.fails(func(model.Fault) bool { return true }) })
	var faults []model.Fault
	for i, o := range e.outcomes {
		for _, m := range o.met {
			fault := m.fault
			if fault.Kind == "" {
				continue
			}
			if fault.Doubt == "" && (i > 0 || !doomed || slices.ContainsFunc(o.asked[:m.asked], e.untried)) {
				if fault.Doubt = e.doubt(o, m); fault.Doubt != "" {
					fault.BlindSpot = model.BlindBranch
				}
			}
			switch at := slices.IndexFunc(faults, func(f model.Fault) bool { return f.SameFix(fault) }); {
			case at < 0 && len(faults) < maxFaults:
				faults = append(faults, fault)
			case at >= 0 && faults[at].Doubt != "" && fault.Doubt == "":
				faults[at] = fault
			}
		}
	}
	return faults
}

// doubt names a question on which it depends whether a fault is met.
func (e *exploration) doubt(o outcome, m met) string {
	turn := o.turn
	if i := slices.IndexFunc(o.asked[:m.asked], e.untried); i >= 0 {
		turn = o.asked[i]
	}
	for _, other := range e.outcomes {
		if turn.key == 0 && !other.fails(func(f model.Fault) bool { return f.SameFix(m.fault) }) {
			turn = other.turn
		}
	}
	switch {
	case turn.key == 0:
		return ""
	case turn.step.File == "":
		return fmt.Sprintf("it depends on `%s`, which reading cannot decide", turn.step.Text)
	}
	return fmt.Sprintf("it depends on `%s` (%s:%d), which reading cannot decide", turn.step.Text, turn.step.File, turn.step.Line)
}
