package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var kubeletSysctl = Rule{
	ID:      "kubelet-sysctl",
	Summary: "The kubelet refuses a sysctl that the SCC allows",
	Cause: "The kubelet has its own list of sysctls, and OpenShift puts only the safe ones on it. An unsafe one must be " +
		"added by a KubeletConfig. One that is the whole node's, such as `vm.max_map_count`, can never be set by a pod. " +
		"The pod ends with the status SysctlForbidden.",
	Fix: "Remove a sysctl of the node's, and use node tuning if its value is not set already. For an unsafe one, have a " +
		"cluster admin list it under `allowedUnsafeSysctls` in a KubeletConfig, and scan that file with the workload.",
	check: func(pod *facts.Pod) []result.Finding {
		if !pod.Decision.Admitted {
			return nil
		}
		var findings []result.Finding
		for _, refused := range pod.RefusedSysctls() {
			finding := at(pod, result.NewPath("spec", "securityContext").Item("sysctls", refused.Name), result.Fails, refused.String())
			if finding.Log = "SysctlForbidden"; refused.Cause == facts.NotAllowed {
				finding.Verdict, finding.Evidence = result.AtRisk, []string{"no KubeletConfig in the scan lists it"}
			}
			findings = append(findings, finding)
		}
		return findings
	},
}
