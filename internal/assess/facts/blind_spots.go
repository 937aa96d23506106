package facts

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
)

// BlindSpots lists what was not seen of a container.
func (c *Container) BlindSpots() []model.BlindSpot {
	var spots []model.BlindSpot
	switch {
	case c.Unread != nil:
		return []model.BlindSpot{{Kind: model.BlindImage, Reason: c.Unread.Error()}}
	case c.Model == nil:
		return nil // images were left out
	case c.Trace != nil:
		spots = slices.Clone(c.Trace.BlindSpots)
	case c.Model.Gap() != "":
		spots = []model.BlindSpot{{Kind: model.BlindImage, Reason: c.Model.Gap()}}
	}
	if why := c.Model.Stale(); why != "" {
		spots = append(spots, model.BlindSpot{Kind: model.BlindStale, Reason: why})
	}
	if c.Process.MoreEnv {
		spots = append(spots, model.BlindSpot{Kind: model.BlindVariables, Reason: c.outsideVariables()})
	}
	return spots
}

// Provisional reports whether an SCC that was not seen may take the pod, so that
// whatever is predicted for it holds only without that one.
func (p *Pod) Provisional() bool {
	seen := p.Workload.Observed
	return seen.Owner != "" && seen.CreatorSCC != "" && seen.CreatorSCC != p.Decision.SCC || p.Unforeseeable() != ""
}
