package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/result"
)

var dataOwnership = Rule{
	ID:      "data-ownership",
	Summary: "The data on a claim was written by another UID",
	Cause: "The workload was restored into a project with a new range (`--from-uid-range`), or its running pods have " +
		"another UID than the next ones will. Files keep their owner. fsGroup opens them to the new pod, but only where " +
		"the storage driver applies it, which NFS and most shared storage do not.",
	Fix: "Nothing, where fsGroup is enough. Otherwise add the files' group to `supplementalGroups`, give the project " +
		"its old range back, or run the one-time Job that `scan -v` prints for review.",
	check: func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, plan := range ownership.SinceLastRun(pod) {
			finding := at(pod, nil, result.AtRisk, plan.Summary)
			if finding.Evidence = plan.Details; plan.Action == result.FSGroupIsEnough {
				finding.Verdict = information
			}
			findings = append(findings, finding)
		}
		return findings
	},
}
