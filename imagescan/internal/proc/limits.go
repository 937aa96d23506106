package proc

import (
	"fmt"

	"github.com/sccfit/sccfit/imagescan/model"
)

// The bounds on one run.
const (
	MaxFaults    = 48
	maxSteps     = 200_000 // statements and commands
	maxDepth     = 200     // nested functions, scripts and programs
	bytesPerStep = 512
)

func (r *Run) spend(steps int) bool {
	r.Steps += steps
	if r.Steps > maxSteps && !r.HasBlindSpot(model.BlindLimit) {
		r.Blind(model.BlindLimit, fmt.Sprintf("start-up takes more than %d steps, and was not followed to its end", maxSteps))
	}
	return r.Steps <= maxSteps
}

// Spend counts one step, and reports whether the bounds allow it. Once it has
// returned false, a Program should return.
func (p *Process) Spend() bool {
	if p.frame.depth > maxDepth {
		p.Blind(model.BlindLimit, "start-up nests too deeply, and was not followed to its end")
		p.run.Steps = maxSteps
	}
	return p.run.spend(1)
}

// SpendOn is Spend for work on that many bytes.
func (p *Process) SpendOn(size int) bool {
	r := p.run
	steps := (r.bytes + size) / bytesPerStep
	r.bytes = (r.bytes + size) % bytesPerStep
	return r.spend(steps)
}

// Exhausted reports whether the run was cut short.
func (r *Run) Exhausted() bool { return r.Steps > maxSteps }
