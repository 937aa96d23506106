package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var lateGrant = Rule{
	ID:      "late-grant",
	Summary: "A hook or an early sync wave runs before its account or its grant exists",
	Cause: "Helm and Argo CD wait for a hook, or a wave, before they create what comes after it. A pod that needs one of those " +
		"objects is refused, so the first installation never ends. An upgrade works, since the object is there by then.",
	Fix: "Give the account, the role and the binding the workload's own hook with a lower `helm.sh/hook-weight`, or its hook and `argocd.argoproj.io/sync-wave`.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		for _, late := range pod.Workload.Late {
			verdict := information
			if !pod.Decision.Admitted && (late.Kind != "ServiceAccount" || pod.LacksAccount()) {
				verdict = result.Rejected
			}
			finding := at(pod, nil, verdict, fmt.Sprintf("it runs before %s/%s exists: %s", late.Kind, late.Name, late.Why))
			finding.Evidence = []string{fmt.Sprintf("%s/%s is at %s; give it this workload's hook or wave, and a lower weight", late.Kind, late.Name, late.Source)}
			findings = append(findings, finding)
		}
		return findings
	},
}
