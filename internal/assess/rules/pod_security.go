package rules

import (
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var podSecurity = Rule{
	ID:      "pod-security",
	Summary: "An SCC admits the pod, and Pod Security then refuses it",
	Cause: "The namespace has the label `pod-security.kubernetes.io/enforce`. Pod Security admission runs after SCC " +
		"admission, on the pod as the SCC left it, and no grant overrules it. It applies only to pods, so a Deployment " +
		"is accepted and its ReplicaSet then fails to create any.",
	Fix: "Run under restricted-v2, which fills in all that the restricted level asks for. If the pod needs more, a " +
		"cluster admin must lower the namespace's label, or the workload must move to a namespace that allows it.",
	check: func(pod *facts.Pod) []result.Finding {
		if pod.PodSecurity == nil {
			return nil
		}
		finding := at(pod, nil, result.Rejected, "Pod Security refuses the pod: namespace "+pod.Workload.Namespace+" enforces "+pod.PodSecurity.Enforced)
		for _, violation := range pod.PodSecurity.Violations {
			finding.Evidence = append(finding.Evidence, strings.TrimSuffix(violation.Reason+": "+violation.Detail, ": "))
		}
		return []result.Finding{finding}
	},
}
