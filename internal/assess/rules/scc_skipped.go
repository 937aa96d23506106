package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var sccSkipped = Rule{
	ID:      "scc-skipped",
	Summary: "No SCC applies to this pod",
	Cause: "SCC admission is skipped for Windows pods, and in the platform's own namespaces: kube-system, kube-public, openshift, " +
		"openshift-infra, openshift-node, and any openshift-* that is labelled `openshift.io/run-level` 0 or 1. Nothing is refused and no UID " +
		"is assigned. It is skipped in `default` too, but that is no place for an application, so sccfit judges it as an ordinary project.",
	Fix: "Deploy applications to a project of their own, and scan them with its name.",
	check: func(pod *facts.Pod) []result.Finding {
		if pod.Decision.Skipped == "" {
			return nil
		}
		return []result.Finding{at(pod, nil, information, pod.Decision.Skipped+": nothing is refused, and the image's own user applies")}
	},
}
