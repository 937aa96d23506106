package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var assumedRange = Rule{
	ID:      "assumed-range",
	Summary: "The pod is admitted only in the UID range that sccfit made up",
	Cause: "Each project gets its own range and SELinux level when it is created. Nothing in the scan says what this project's are, so " +
		"sccfit used stand-ins, and the pod fixes a value that fits only those.",
	Fix: "Remove the fixed value. If it really is the project's, pass `--uid-range START/SIZE`, or scan the Namespace with its annotations.",
	check: func(pod *facts.Pod) []result.Finding {
		if !pod.RefusedInOtherProject() {
			return nil
		}
		return []result.Finding{at(pod, result.NewPath("spec", "securityContext"), result.Unknown,
			"it fixes an ID or an SELinux level that fits only the assumed project, and any other would refuse it")}
	},
}

var assumedRelease = Rule{
	ID:      "assumed-release",
	Summary: "The pod is admitted only by the release that sccfit assumed",
	Cause:   "Nothing says which release the cluster runs, and the pod needs an SCC, a volume type or a sysctl that OpenShift 4.14 does not allow.",
	Fix:     "Name the cluster's release with `--openshift RELEASE`, or judge against its `--snapshot`.",
	check: func(pod *facts.Pod) []result.Finding {
		if !pod.RefusedByOlderRelease() {
			return nil
		}
		return []result.Finding{at(pod, nil, result.Unknown,
			fmt.Sprintf("OpenShift %s admits it and %s does not, and the release was only assumed", pod.Inputs.Policy.Release(), facts.OldestLikely))}
	},
}
