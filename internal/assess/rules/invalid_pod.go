package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var invalidPod = Rule{
	ID:      result.RuleInvalidPod,
	Summary: "The API server refuses the pod as it is written",
	Cause: "A field has a value that no cluster takes, or a mount names no volume. The pod never gets as far as an SCC, " +
		"so how it would fare once it is mended is not known. The gate reports each such field as a `mistake`.",
	Fix: "Mend the field, and scan again.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		for _, invalid := range pod.Workload.Invalid {
			findings = append(findings, at(pod, invalid.Field, result.Unknown, "the API server refuses it: "+invalid.Message))
		}
		return findings
	},
}
