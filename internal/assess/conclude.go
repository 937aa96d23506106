package assess

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// conclude is the one place where findings and blind spots become a verdict and
// a basis. Each starts at its weakest, and rises only with what was seen.
func conclude(pod *facts.Pod, findings []result.Finding, spots []result.BlindSpot) (result.Verdict, result.Basis) {
	some := func(test func(*facts.Container) bool) bool { return slices.ContainsFunc(pod.Containers, test) }
	every := func(test func(*facts.Container) bool) bool {
		return len(pod.Containers) > 0 && !some(func(c *facts.Container) bool { return !test(c) })
	}
	started := func(c *facts.Container) bool { return c.Trace != nil }

	basis := result.OnAdmission
	switch {
	case pod.Live.Denied(), some(func(c *facts.Container) bool { return c.Run != nil && c.Run.Failed }), every(func(c *facts.Container) bool { return c.Run.Conclusive() }):
		basis = result.Observed
	case len(spots) == 0 && every(func(c *facts.Container) bool { return started(c) && c.Trace.Understood }):
		basis = result.Traced
	case some(started):
		basis = result.OnPermissions
	}

	verdict := result.Unknown
	switch {
	case !pod.Decision.Admitted, slices.ContainsFunc(spots, func(spot result.BlindSpot) bool { return spot.Kind.PreventsVerdict() }):
	case pod.Inputs.Images == nil, pod.Workload.Controller.AdmissionOnly:
		verdict = result.Admitted
	case every(started):
		verdict = result.Ready
	}
	for _, finding := range findings {
		if finding.Verdict != "" && finding.Verdict.Rank() < verdict.Rank() {
			verdict = finding.Verdict
		}
	}
	return verdict, basis
}
