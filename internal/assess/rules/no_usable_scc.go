package rules

import (
	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

var noUsableSCC = Rule{
	ID:      "no-usable-scc",
	Summary: "No SCC is open to the pod",
	Cause: "The pod is refused before its fields are looked at. It requires an SCC, by the annotation " +
		"`openshift.io/required-scc`, that does not exist or that its service account may not use; or its namespace " +
		"has a UID range but no SELinux level; or the account may use no SCC at all.",
	Fix: "Remove the annotation if restricted-v2 is enough, or grant the SCC that it names. Give a Namespace all three " +
		"`openshift.io/sa.scc` annotations, or none.",
	check: func(pod *facts.Pod) []result.Finding {
		switch decision := pod.Decision; {
		case pod.LacksAccount(): // late-grant says so
		case decision.Refusal != "" && decision.Pin != "":
			pin := result.NewPath("metadata", "annotations", securityv1.RequiredSCCAnnotation)
			return []result.Finding{at(pod, pin, result.Rejected, decision.Refusal)}
		case decision.Refusal != "":
			return []result.Finding{at(pod, nil, result.Rejected, decision.Refusal)}
		case !decision.Admitted && nearestSCC(pod) == nil:
			return []result.Finding{at(pod, nil, result.Rejected, "service account "+scc.AccountName(pod.Spec())+" may use no SCC")}
		}
		return nil
	},
}
