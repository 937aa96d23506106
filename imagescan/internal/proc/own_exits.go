package proc

import (
	"maps"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Ending says how a script came to end itself.
type Ending int

// The ways in which a script ends itself.
const (
	Deliberate Ending = iota // it ran exit, after tests of known values
	Incidental               // a command failed, or a variable was missing
	Guessed                  // the last answer of Either led to it, and so was the wrong one
)

// GiveUp is Deny for a failure of the script's own accord. That is no finding,
// unless it turns out to depend on who the process is.
func (p *Process) GiveUp(how Ending) error {
	err := p.Deny(model.Fault{Log: p.LastMessage()})
	if denial := Cause(err); denial != nil {
		denial.exit = ownExit{how: how, after: p.run.program}
		if how == Guessed {
			denial.guess = p.run.guess
		}
	}
	return err
}

// StopEarly says that a script ends with success because of who the process is.
func (p *Process) StopEarly() {
	p.run.stoppedEarly = p.denial(model.Fault{Log: p.LastMessage()})
}

type ownExit struct {
	how   Ending
	after string // the application that had run by then, if any
}

// judgeOwnExits turns into faults the exits that start-up does not take as the
// image's own user, or as root. No test of the UID has to be in sight of the exit.
func (e *exploration) judgeOwnExits(r *run) {
	for i, m := range r.met {
		denials := r.waived[m.key]
		if m.fault.Kind != "" || denials == nil || denials[0].exit.how == Guessed {
			continue
		}
		exit := denials[0].exit
		for _, other := range e.asOthers(r) {
			takes := func(o met) bool { return o.fault.LastStep() == m.fault.LastStep() }
			if !slices.ContainsFunc(other.met, takes) && (exit.after == "" || exit.after != other.program) {
				r.met[i].fault = r.userCheck(m.fault, other, exit.how)
				break
			}
		}
	}
	if r.stoppedEarly != nil && r.program == "" {
		if i := slices.IndexFunc(e.asOthers(r), func(other *run) bool { return other.program != "" }); i >= 0 {
			r.risk(r.userCheck(r.stoppedEarly.Fault, e.asOthers(r)[i], Deliberate), Note{})
		}
	}
}

func (r *run) userCheck(exit model.Fault, other *run, how Ending) model.Fault {
	m, who := r.machine, other.machine
	exit.Kind, exit.Action = model.FaultUserCheck, "get past an exit that it does not take as "+m.accounts.UserName(who.creds.uid)
	if how == Incidental {
		exit.Doubt = "it exits for want of a file or a variable, which may be there when it is deployed"
	}
	if home := who.env["HOME"]; home != m.env["HOME"] && who.creds.uid != 0 {
		exit.Repairs = []model.Repair{{Summary: "set HOME to " + home, Changes: []model.Change{{Op: model.OpSetEnv, Name: "HOME", Value: home}}}}
	}
	return exit
}

// asOthers follows the answers of r as the image's own user and as root, where r's is neither.
func (e *exploration) asOthers(r *run) []*run {
	if r.asOthers != nil {
		return r.asOthers
	}
	r.asOthers = []*run{}
	own, err := e.machine.imageUser()
	if err != nil {
		return nil
	}
	for _, id := range slices.CompactFunc([]model.Identity{own, {Home: "/root"}}, func(a, b model.Identity) bool { return a.UID == b.UID }) {
		if id.UID == e.machine.identity.UID {
			break
		}
		m := *e.machine
		m.identity, m.creds, m.env = id, newCredentials(id, builderCapabilities, false), maps.Clone(m.env)
		if m.env["HOME"] == e.machine.identity.Home {
			m.env["HOME"] = id.Home
		}
		control := &exploration{machine: &m, tried: map[uint64]bool{}, steps: e.steps}
		if other := control.follow(0, maps.Clone(r.flipped), map[uint64][]*Denial{}); !other.gaveUp && !other.hasBlindSpot(model.BlindLimit, model.BlindSyntax, model.BlindFile) {
			r.asOthers = append(r.asOthers, other)
		}
		e.steps = control.steps
	}
	return r.asOthers
}
