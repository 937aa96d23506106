// Package explore follows one process down each branch of its start-up, and merges
// the runs into a trace.
//
// Whether a denial matters is settled by what happens next: it is a fault if the
// container ends in failure because of it. Start-up is then run again with that
// denial waived, which finds the faults behind it. It is also run again for each
// question that static analysis cannot answer, and a fault that only some answers
// lead to gets a Doubt.
package explore

import (
	"maps"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// The bounds on all the runs of one container.
const (
	maxTotalSteps = 1_500_000
	maxPaths      = 256 // sets of answers that are tried
)

// outcome is the last run for one set of answers: the one in which every fatal denial was waived.
type outcome struct {
	*proc.Run
	turn proc.Question // the question whose answer sets it apart from the outcome it was found by
}

// exploration is what all the runs of a machine found.
type exploration struct {
	machine  *proc.Machine
	outcomes []outcome               // the likely one first
	others   map[*proc.Run][]control // see asOthers
	tried    map[uint64]bool         // the questions that got both answers
	steps    int
}

// explore follows the likely answers, and then the other answer to each question in turn.
func explore(m *proc.Machine) *exploration {
	e := &exploration{machine: m, others: map[*proc.Run][]control{}, tried: map[uint64]bool{}}
	e.outcomes = []outcome{{Run: e.follow(0, map[uint64]bool{}, map[uint64][]*proc.Denial{})}}
	for i := 0; i < len(e.outcomes); i++ {
		from := e.outcomes[i]
		for _, q := range from.Asked {
			if e.tried[q.Key] || len(e.outcomes) >= maxPaths || e.steps > maxTotalSteps {
				continue
			}
			e.tried[q.Key] = true
			flipped := maps.Clone(from.Flipped)
			flipped[q.Key] = true
			// What was fatal on the spot will be so again, which saves finding it twice.
			waived := maps.Clone(from.Waived)
			maps.DeleteFunc(waived, func(_ uint64, denials []*proc.Denial) bool { return denials[0].Indirect })
			e.outcomes = append(e.outcomes, outcome{e.follow(q.Key, flipped, waived), q})
		}
	}
	// Answers with which start-up gives up of its own accord say nothing of permissions.
	if slices.ContainsFunc(e.outcomes, func(o outcome) bool { return !o.GaveUp }) {
		e.outcomes = slices.DeleteFunc(e.outcomes, func(o outcome) bool { return o.GaveUp })
	}
	e.outcomes[0].turn = proc.Question{}
	return e
}

func (e *exploration) once(flipped map[uint64]bool, waived map[uint64][]*proc.Denial) (*proc.Run, []*proc.Denial) {
	r, fresh := e.machine.Run(flipped, waived)
	e.steps += r.Steps
	return r, fresh
}

// follow runs start-up until nothing that can be waived ends it. turn is the
// question whose answer is being tried.
func (e *exploration) follow(turn uint64, flipped map[uint64]bool, waived map[uint64][]*proc.Denial) *proc.Run {
	for round := 0; ; round++ {
		r, fresh := e.once(flipped, waived)
		switch {
		case len(fresh) == 0:
			if r = e.prune(r); r.Afterwards != nil {
				r.Afterwards()
			}
			return r
		case round == 2*proc.MaxFaults || e.steps > maxTotalSteps:
			for _, cause := range fresh {
				r.Risk(cause.Fault, proc.Note{})
			}
			r.Blind(model.BlindLimit, "start-up is stopped too often to be followed to its end")
			return r
		case fresh[0].Guess != 0 && fresh[0].Guess == turn:
			r.GaveUp = true
			return r
		case fresh[0].Guess != 0 && !e.tried[fresh[0].Guess]: // the likely answer was the wrong one
			flipped[fresh[0].Guess], e.tried[fresh[0].Guess] = true, true
			continue
		}
		for _, cause := range fresh {
			waived[cause.Key] = append(waived[cause.Key], cause)
		}
	}
}

// prune takes back the waiver of each tolerated denial that was blamed for a
// later failure, if start-up turns out not to need it.
func (e *exploration) prune(r *proc.Run) *proc.Run {
	for _, m := range slices.Clone(r.Met) {
		if denials := r.Waived[m.Key]; denials != nil && denials[0].Indirect && e.steps <= maxTotalSteps {
			waived := maps.Clone(r.Waived)
			delete(waived, m.Key)
			if without, fresh := e.once(r.Flipped, waived); len(fresh) == 0 && without.GaveUp == r.GaveUp {
				r = without
			}
		}
	}
	return r
}
