package explore

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// skipping are the kinds of denial that keep a command, or a sourced file, from being run at all.
var skipping = []model.FaultKind{model.FaultSwitchUser, model.FaultExecute, model.FaultFileCapability, model.FaultRead, model.FaultWorkingDir}

// judgeSkippedSteps doubts a script that goes on, without a check, from a command that could not
// be run, if that command would have run an application or changed a file. So `sudo chown` is let off.
func (e *exploration) judgeSkippedSteps(r *proc.Run) {
	for _, denial := range r.Ignored {
		handled := slices.ContainsFunc(r.Handled, func(other *proc.Denial) bool { return other.Key == denial.Key })
		if handled || denial.Indirect || !slices.Contains(skipping, denial.Fault.Kind) || e.steps > maxTotalSteps {
			continue
		}
		if e.work(r, denial) > e.work(r) {
			fault := denial.Fault
			fault.Consequence = "the script does not check this, and goes on without that step"
			r.Risk(fault, proc.Note{Doubt: "whether anything needs the step later is not known"})
		}
	}
}

// work repeats a run with more allowed, and counts the applications that it starts and the files that it changes or tries to.
func (e *exploration) work(r *proc.Run, allowed ...*proc.Denial) int {
	r, _ = e.allowing(r, allowed)
	return r.Applications + len(r.LostWrites) + len(changed(e.machine.Files, r.Files))
}
