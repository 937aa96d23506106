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
	if spot := (model.BlindSpot{Kind: kind, Reason: reason}); isNew(p.run.blindSpots, spot) {
		if steps := p.frame.steps(); len(steps) > 1 { // the first is the container's command
			spot.Step = steps[len(steps)-1]
		}
		p.run.blindSpots = append(p.run.blindSpots, spot)
	}
}

// Followed says that the Program of an application knows what it does. Without
// this call the application is a blind spot.
func (p *Process) Followed() { p.status.followed = true }

func (r *run) blind(kind model.BlindSpotKind, reason string) {
	if spot := (model.BlindSpot{Kind: kind, Reason: reason}); isNew(r.blindSpots, spot) {
		r.blindSpots = append(r.blindSpots, spot)
	}
}

func isNew(spots []model.BlindSpot, spot model.BlindSpot) bool {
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

// sawAll reports whether the run has no blind spot so far.
func (r *run) sawAll() bool { return len(r.blindSpots) == 0 }

func (r *run) hasBlindSpot(kinds ...model.BlindSpotKind) bool {
	return slices.ContainsFunc(r.blindSpots, func(spot model.BlindSpot) bool { return slices.Contains(kinds, spot.Kind) })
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

// blindSpots lists those of every outcome, the likely one's first.
func (e *exploration) blindSpots() (spots []model.BlindSpot) {
	for _, o := range e.outcomes {
		if o.gaveUp {
			o.blind(model.BlindExit, "start-up fails for a reason that is no denial, so what comes after was not seen")
		}
		if slices.ContainsFunc(o.asked, e.untried) {
			o.blind(model.BlindLimit, "start-up has too many branches that cannot be decided")
		}
		for _, spot := range o.blindSpots {
			if isNew(spots, spot) {
				spots = append(spots, spot)
			}
		}
	}
	return spots
}
