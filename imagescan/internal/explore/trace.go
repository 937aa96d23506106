package explore

import (
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Start predicts the container's start, and leaves on the volumes what it
// writes there. It has repair add to the faults before their text is made fit to show.
func Start(m *proc.Machine, repair func(faults []model.Fault, argv []string)) model.Trace {
	trace := model.Trace{Identity: m.Identity, Argv: slices.Clone(m.Argv)}
	if len(m.Argv) == 0 {
		trace.Faults = []model.Fault{{Kind: model.FaultNoProgram, Actor: proc.RuntimeName, Action: "start without a command", Log: "no command specified"}}
		return trace
	}
	e := explore(m)
	likely := e.outcomes[0]
	likely.Commit()
	trace.Program, trace.Unset = likely.Program, likely.Unset
	trace.ProgramUID, trace.ProgramGID = int64(likely.ProgramCreds.UID), int64(likely.ProgramCreds.GID)
	var harmless []model.Fault
	for i, o := range e.outcomes {
		e.explainExits(o.Run)
		e.judgeSkippedWrites(o.Run)
		e.judgeSkippedSteps(o.Run)
		if writes := e.judgeLostWrites(o.Run); i == 0 {
			harmless = writes
		}
		e.judgeOwnExits(o.Run)
	}
	spots := e.blindSpots()
	trace.Understood = len(spots) == 0
	trace.Writes = changed(m.Files, likely.Files)
	trace.OwnExits = ownExits(likely.Run)
	trace.Faults = e.faults()
	e.markDirectories(trace.Faults)
	for _, fault := range harmless {
		if same := func(f model.Fault) bool { return f.SameFix(fault) }; !slices.ContainsFunc(slices.Concat(trace.Faults, trace.Unchecked), same) {
			trace.Unchecked = append(trace.Unchecked, fault)
		}
	}
	repair(trace.Faults, m.Argv)
	present(m, &trace, spots)
	return trace
}

// changed lists the entries that were made or changed, apart from the kernel's own.
func changed(from, to *tree.Tree) (paths []string) {
	var compare func(at string, now, before *tree.Node)
	compare = func(at string, now, before *tree.Node) {
		if now == before || slices.Contains(kernel.SystemDirs, at) {
			return
		}
		if before == nil || now.Unlisted != before.Unlisted || !now.IsDir() && (now.Size != before.Size || now.Link != before.Link || !tree.SameText(now.Content, before.Content)) {
			paths = append(paths, proc.Show(at))
		}
		for _, name := range now.Names() {
			var earlier *tree.Node
			if before != nil {
				earlier = before.Child(name)
			}
			compare(path.Join(at, name), now.Child(name), earlier)
		}
	}
	compare("/", to.Root(), from.Root())
	slices.Sort(paths)
	return paths
}

func ownExits(r *proc.Run) (count int) {
	for _, m := range r.Met {
		if m.Fault.Kind == "" {
			count++
		}
	}
	if r.GaveUp {
		count++
	}
	return count
}

// blindSpots lists those of every outcome, the likely one's first.
func (e *exploration) blindSpots() (spots []model.BlindSpot) {
	for _, o := range e.outcomes {
		if o.GaveUp {
			o.Blind(model.BlindExit, "start-up fails for a reason that is no denial, so what comes after was not seen")
		}
		if slices.ContainsFunc(o.Asked, e.untried) {
			o.Blind(model.BlindLimit, "start-up has too many branches that cannot be decided")
		}
		for _, spot := range o.BlindSpots {
			if proc.IsNewBlindSpot(spots, spot) {
				spots = append(spots, spot)
			}
		}
	}
	return spots
}
