package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var unfilledValue = Rule{
	ID:      "unfilled-value",
	Summary: "A security field is filled in only at deployment",
	Cause: "The field holds a placeholder, such as argocd-vault-plugin's. Admission depends on its value, so the " +
		"workload cannot be passed.",
	Fix: "Write the value in the manifest, or scan the manifests after they have been filled in.",
	check: func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, placeholder := range pod.Workload.Placeholders {
			findings = append(findings, result.Finding{
				Verdict: result.Unknown, Source: placeholder.Source, Field: placeholder.Field,
				Message: placeholder.Field + " is a placeholder, and was judged as unset",
			})
		}
		return findings
	},
}
