package proc

import (
	"hash/maphash"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Question is a branch that static analysis cannot decide.
type Question struct {
	Key  uint64
	Step model.Step
}

// Either answers a question that reading cannot. It gives the likely answer, and
// in another run the other one. Questions with the same subject get the same
// answer; one with no subject is told apart by the step that asks it.
func (p *Process) Either(subject string, likely bool) bool {
	r := p.run
	key := p.frame.site
	if subject != "" {
		key = maphash.String(seed, subject)
	}
	r.guesses, r.guess = r.guesses+1, key
	if !slices.ContainsFunc(r.Asked, func(q Question) bool { return q.Key == key }) {
		steps := p.frame.steps()
		q := Question{Key: key}
		if len(steps) > 0 {
			q.Step = steps[len(steps)-1]
		}
		r.Asked = append(r.Asked, q)
	}
	return likely != r.Flipped[key]
}

// Guesses counts the calls of Either so far, so that a loop can tell whether it rests on one.
func (p *Process) Guesses() int { return p.run.guesses }

// Pause says that the process waits for time to pass.
func (p *Process) Pause() { p.run.pauses++ }

// Pauses counts the calls of Pause so far, so that a loop can tell whether it is waiting.
func (p *Process) Pauses() int { return p.run.pauses }
