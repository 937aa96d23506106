package rules

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

// violationsOf makes a check that reports some of the reasons why a pod is rejected.
func violationsOf(fields ...scc.Field) func(*facts.Pod) []result.Finding {
	return func(pod *facts.Pod) []result.Finding {
		nearest := nearestSCC(pod)
		if nearest == nil {
			return nil
		}
		var findings []result.Finding
		for _, violation := range nearest.Violations {
			if slices.Contains(fields, violation.Field) && violation.Injected == "" {
				findings = append(findings, at(pod, pod.PathOf(violation.Path), result.Rejected, violation.Message))
				findings[len(findings)-1].Evidence = []string{"refused by " + nearest.SCC}
			}
		}
		return findings
	}
}

// nearestSCC returns the usable SCC that comes closest to admitting a rejected
// pod. The others' objections are noise until that one's are met.
func nearestSCC(pod *facts.Pod) *scc.Candidate {
	if pod.Decision.Admitted {
		return nil
	}
	// An SCC for user namespaces is near only to a pod that asks for one.
	distance := func(c *scc.Candidate) int {
		if slices.ContainsFunc(c.Violations, func(v scc.Violation) bool { return v.Field == scc.HostUsers }) {
			return len(c.Violations) + 1000
		}
		return len(c.Violations)
	}
	var nearest *scc.Candidate
	for i := range pod.Decision.Candidates {
		c := &pod.Decision.Candidates[i]
		eligible := c.Usable() && (pod.Decision.Pin == "" || pod.Decision.Pin == c.SCC)
		if eligible && (nearest == nil || distance(c) < distance(nearest)) {
			nearest = c
		}
	}
	return nearest
}
