package explore

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// control is the same start-up as another user.
type control struct {
	*proc.Run
	machine *proc.Machine
}

// explainExits puts an exit down to a denial that the script saw earlier, if it is not taken
// once that is allowed. So a loop that counts its tries fails of what it tried.
func (e *exploration) explainExits(r *proc.Run) {
	isExit := func(m proc.Met) bool { return m.Fault.Kind == "" }
	for _, denial := range r.Handled {
		if !slices.ContainsFunc(r.Met, isExit) || e.steps > maxTotalSteps {
			return
		}
		if denial.Fault.Kind == "" || denial.Indirect {
			continue
		}
		allowed := e.follow(0, maps.Clone(r.Flipped), waiving(r, denial))
		avoided := func(exit proc.Met) bool { return isExit(exit) && !meets(allowed, exit) }
		if !allowed.GaveUp && slices.ContainsFunc(r.Met, avoided) {
			r.Met = slices.DeleteFunc(r.Met, avoided)
			r.Risk(denial.Fault, proc.Note{})
		}
	}
}

func meets(r *proc.Run, met proc.Met) bool {
	return slices.ContainsFunc(r.Met, func(m proc.Met) bool { return m.Key == met.Key })
}

// judgeOwnExits turns into faults the exits that start-up does not take as the
// image's own user, or as root. No test of the UID has to be in sight of the exit.
func (e *exploration) judgeOwnExits(r *proc.Run) {
	for i, m := range r.Met {
		denials := r.Waived[m.Key]
		if m.Fault.Kind != "" || denials == nil || denials[0].Exit.How == proc.Guessed {
			continue
		}
		exit := denials[0].Exit
		for _, other := range e.asOthers(r) {
			takes := func(o proc.Met) bool { return o.Fault.LastStep() == m.Fault.LastStep() }
			if !slices.ContainsFunc(other.Met, takes) && (exit.After == "" || exit.After != other.Program) {
				r.Met[i].Fault = e.userCheck(m.Fault, other.machine, exit.How)
				break
			}
		}
	}
	if r.StoppedEarly != nil && r.Program == "" {
		if i := slices.IndexFunc(e.asOthers(r), func(other control) bool { return other.Program != "" }); i >= 0 {
			r.Risk(e.userCheck(r.StoppedEarly.Fault, e.asOthers(r)[i].machine, proc.Deliberate), proc.Note{})
		}
	}
}

func (e *exploration) userCheck(exit model.Fault, other *proc.Machine, how proc.Ending) model.Fault {
	who := cmp.Or(other.Identity.Name, strconv.FormatInt(other.Identity.UID, 10))
	exit.Kind, exit.Action = model.FaultUserCheck, "get past an exit that it does not take as "+who
	if how == proc.Incidental {
		exit.Doubt = "it exits for want of a file or a variable, which may be there when it is deployed"
	}
	if home := other.Env["HOME"]; home != e.machine.Env["HOME"] && other.Identity.UID != 0 {
		exit.Repairs = []model.Repair{{Summary: "set HOME to " + home, Changes: []model.Change{{Op: model.OpSetEnv, Name: "HOME", Value: home}}}}
	}
	return exit
}

// asOthers follows the answers of r as the image's own user and as root, where r's is neither.
func (e *exploration) asOthers(r *proc.Run) []control {
	own, err := e.machine.ImageUser()
	if known, done := e.others[r]; done || err != nil {
		return known
	}
	var all []control
	for _, id := range slices.CompactFunc([]model.Identity{own, {Name: "root", Home: "/root"}}, func(a, b model.Identity) bool { return a.UID == b.UID }) {
		if id.UID == e.machine.Identity.UID {
			break
		}
		as := &exploration{machine: e.machine.As(id), tried: map[uint64]bool{}, steps: e.steps}
		other := as.follow(0, maps.Clone(r.Flipped), map[uint64][]*proc.Denial{})
		if e.steps = as.steps; !other.GaveUp && !other.HasBlindSpot(model.BlindLimit, model.BlindSyntax, model.BlindFile) {
			all = append(all, control{other, as.machine})
		}
	}
	e.others[r] = all
	return all
}
