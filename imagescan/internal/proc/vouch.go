package proc

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Vouch runs a Program whose work a recording has seen whole, so that what cannot be followed of it is no blind spot.
func (p *Process) Vouch(program Program) {
	before := len(p.run.BlindSpots)
	program(p)
	added := slices.DeleteFunc(p.run.BlindSpots[before:], func(spot model.BlindSpot) bool { return spot.Kind == model.BlindProgram })
	p.run.BlindSpots = p.run.BlindSpots[:before+len(added)]
	p.Followed()
}
