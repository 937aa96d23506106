package proc

import (
	"errors"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// maxBlindSpots bounds those of one kind that a trace lists.
const maxBlindSpots = 8

// Blind records something that was not seen. The reason is a sentence for the report.
func (p *Process) Blind(kind model.BlindSpotKind, reason string) {
	if spot := (model.BlindSpot{Kind: kind, Reason: reason}); IsNewBlindSpot(p.run.BlindSpots, spot) {
		if steps := p.frame.steps(); len(steps) > 1 { // the first is the container's command
			spot.Step = steps[len(steps)-1]
		}
		p.run.BlindSpots = append(p.run.BlindSpots, spot)
	}
}

// IfSetUp calls judge when another application starts, which shows that this one only prepares for it.
func (p *Process) IfSetUp(judge func()) { p.run.ifSetUp = append(p.run.ifSetUp, judge) }

// Followed says that the Program of an application knows what it does. Without
// this call the application is a blind spot.
func (p *Process) Followed() { p.status.followed = true }

// Blind records a blind spot that is at no one step.
func (r *Run) Blind(kind model.BlindSpotKind, reason string) {
	if spot := (model.BlindSpot{Kind: kind, Reason: reason}); IsNewBlindSpot(r.BlindSpots, spot) {
		r.BlindSpots = append(r.BlindSpots, spot)
	}
}

// IsNewBlindSpot reports whether a list lacks a blind spot, and has room for its kind.
func IsNewBlindSpot(spots []model.BlindSpot, spot model.BlindSpot) bool {
	room := maxBlindSpots
	for _, other := range spots {
		if other.Kind != spot.Kind {
			continue
		}
		if room--; room == 0 || other.Reason == spot.Reason {
			return false
		}
	}
	return true
}

// HasBlindSpot reports whether the run has one of those kinds.
func (r *Run) HasBlindSpot(kinds ...model.BlindSpotKind) bool {
	return slices.ContainsFunc(r.BlindSpots, func(spot model.BlindSpot) bool { return slices.Contains(kinds, spot.Kind) })
}

// unknown records a call whose outcome cannot be told.
func (p *Process) unknown(err error) {
	p.MarkUnknownStatus()
	e, _ := errors.AsType[*pathError](err)
	switch {
	case e != nil && e.why != "":
		p.Blind(model.BlindFile, e.why)
	case e != nil && !Blank(e.path) && e.path != "":
		p.Blind(model.BlindValue, p.Name()+" uses "+e.path+", which is known only at run time")
	default:
		p.Blind(model.BlindValue, p.Name()+" uses a path that is known only at run time")
	}
}
