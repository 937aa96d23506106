package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload/inject"
)

var injectedSidecar = Rule{
	ID:      result.CheckSidecar,
	Summary: "A webhook adds containers to the workload's pods",
	Cause: "An injected container has its own UID and capabilities, so admission may refuse a pod whose own containers fit. Those of Istio, " +
		"Linkerd and Vault are judged with the pod. Any other injector's are not known, and leave the gate incomplete.",
	Fix: "Install a mesh with its CNI plugin, and scan that installation with the workloads or pass `--mesh-cni`. For Vault, set the annotation " +
		"`vault.hashicorp.com/agent-set-security-context: \"false\"`. For another injector, scan the manifest with the containers injected.",
	check: func(pod *facts.Pod) []result.Finding {
		findings := refusedSidecars(pod)
		for _, mesh := range pod.AssumedCNI() {
			if pod.Decision.Admitted {
				findings = append(findings, at(pod, metadata, result.Unknown, fmt.Sprintf(
					"it is admitted only if %s has its CNI plugin, and nothing in the scan shows that; without it, an init container needs NET_ADMIN and NET_RAW", mesh)))
			}
		}
		if len(findings) == 0 && len(pod.Decision.Injected) > 0 {
			var names []string
			for _, c := range pod.Decision.Injected {
				names = append(names, c.Name)
			}
			findings = append(findings, at(pod, metadata, information, "it was judged with the injected containers "+strings.Join(names, ", ")))
		}
		return findings
	},
}

var metadata = result.NewPath("metadata")

// refusedSidecars has a finding for each injected container that the nearest SCC refuses.
func refusedSidecars(pod *facts.Pod) (findings []result.Finding) {
	nearest := nearestSCC(pod)
	for _, c := range pod.Decision.Injected {
		var reasons []string
		for i := 0; nearest != nil && i < len(nearest.Violations); i++ {
			if v := nearest.Violations[i]; v.Injected == c.Name {
				reasons = append(reasons, strings.TrimPrefix(v.Message, "in the injected container "+c.Name+", "))
			}
		}
		if len(reasons) > 0 {
			finding := at(pod, metadata, result.Rejected, fmt.Sprintf("%s adds the container %s, in which %s", cmp.Or(inject.Of(c.Name), "a webhook"), c.Name, strings.Join(slices.Compact(reasons), "; ")))
			finding.Container, finding.Evidence = c.Name, []string{"refused by " + nearest.SCC, inject.Advice(c.Name)}
			findings = append(findings, finding)
		}
	}
	return findings
}
