package proc

import (
	"maps"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// outcome is the last run for one set of answers: the one in which every fatal denial was waived.
type outcome struct {
	*run
	turn question // the question whose answer sets it apart from the outcome it was found by
}

// exploration is what all the runs of a machine found.
type exploration struct {
	machine  *Machine
	outcomes []outcome       // the likely one first
	tried    map[uint64]bool // the questions that got both answers
	steps    int
}

// explore follows the likely answers, and then the other answer to each question in turn.
func (m *Machine) explore() *exploration {
	e := &exploration{machine: m, tried: map[uint64]bool{}}
	e.outcomes = []outcome{{run: e.follow(0, map[uint64]bool{}, map[uint64][]*Denial{})}}
	for i := 0; i < len(e.outcomes); i++ {
		from := e.outcomes[i]
		for _, q := range from.asked {
			if e.tried[q.key] || len(e.outcomes) >= maxPaths || e.steps > maxTotalSteps {
				continue
			}
			e.tried[q.key] = true
			flipped := maps.Clone(from.flipped)
			flipped[q.key] = true
			// What was fatal on the spot will be so again, which saves finding it twice.
			waived := maps.Clone(from.waived)
			maps.DeleteFunc(waived, func(_ uint64, denials []*Denial) bool { return denials[0].remote })
			e.outcomes = append(e.outcomes, outcome{e.follow(q.key, flipped, waived), q})
		}
	}
	// Answers with which start-up gives up of its own accord say nothing of permissions.
	if slices.ContainsFunc(e.outcomes, func(o outcome) bool { return !o.gaveUp }) {
		e.outcomes = slices.DeleteFunc(e.outcomes, func(o outcome) bool { return o.gaveUp })
	}
	e.outcomes[0].turn = question{}
	return e
}

// once makes one run, and returns the denials that ended it and are not yet waived.
func (e *exploration) once(flipped map[uint64]bool, waived map[uint64][]*Denial) (*run, []*Denial) {
	r := e.machine.newRun(flipped, waived)
	status := r.process().Spawn(e.machine.argv...)
	e.steps += r.steps
	fresh := slices.DeleteFunc(slices.Clone(r.fatal(status)), func(d *Denial) bool { return waived[d.key] != nil })
	r.gaveUp = status.Failed() && len(fresh) == 0 && len(r.lost) == 0
	return r, fresh
}

// follow runs start-up until nothing that can be waived ends it. turn is the
// question whose answer is being tried.
func (e *exploration) follow(turn uint64, flipped map[uint64]bool, waived map[uint64][]*Denial) *run {
	for round := 0; ; round++ {
		r, fresh := e.once(flipped, waived)
		switch {
		case len(fresh) == 0:
			if r = e.prune(r); r.afterwards != nil {
				r.afterwards()
			}
			return r
		case round == 2*maxFaults || e.steps > maxTotalSteps:
			for _, cause := range fresh {
				r.risk(cause.Fault, Note{})
			}
			r.blind(model.BlindLimit, "start-up is stopped too often to be followed to its end")
			return r
		case fresh[0].guess != 0 && fresh[0].guess == turn:
			r.gaveUp = true
			return r
		case fresh[0].guess != 0 && !e.tried[fresh[0].guess]: // the likely answer was the wrong one
			flipped[fresh[0].guess], e.tried[fresh[0].guess] = true, true
			continue
		}
		for _, cause := range fresh {
			waived[cause.key] = append(waived[cause.key], cause)
		}
	}
}

// prune takes back the waiver of each tolerated denial that was blamed for a
// later failure, if start-up turns out not to need it.
func (e *exploration) prune(r *run) *run {
	for _, m := range slices.Clone(r.met) {
		if denials := r.waived[m.key]; denials != nil && denials[0].remote && e.steps <= maxTotalSteps {
			waived := maps.Clone(r.waived)
			delete(waived, m.key)
			if without, fresh := e.once(r.flipped, waived); len(fresh) == 0 && without.gaveUp == r.gaveUp {
				r = without
			}
		}
	}
	return r
}

// fatal lists the denials that keep the container from doing its work.
func (r *run) fatal(status Status) []*Denial {
	if status.Failed() && len(status.Causes) > 0 {
		return status.Causes
	}
	var lost []*Denial
	causes := r.lost
	if !r.serving { // nothing took the place of a server that failed
		causes = slices.Concat(causes, r.spurned)
	}
	for _, cause := range causes {
		denial := cause.Remote()
		if (r.serving || r.outlived) && denial.Fault.Doubt == "" {
			denial.Fault.Doubt = "the container goes on without " + denial.Fault.Actor
		}
		lost = append(lost, denial)
	}
	return lost
}
