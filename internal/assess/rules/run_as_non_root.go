package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var runAsNonRoot = Rule{
	ID:      "run-as-non-root",
	Summary: "The kubelet cannot tell that the container is not root",
	Cause: "With `runAsNonRoot` and no `runAsUser`, the kubelet checks the image's USER, and refuses root, no USER at " +
		"all, or any name: it does not read /etc/passwd. nonroot and nonroot-v2 set `runAsNonRoot` and assign no UID. " +
		"The pod stays in CreateContainerConfigError.",
	Fix: "Make USER numeric, or set `runAsUser`. Under restricted-v2 the check always passes, since a UID is assigned.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		refusal := pod.KubeletRefusal(c)
		if refusal == "" {
			return result.Finding{}, false
		}
		finding := at(pod, c.Path().Child("securityContext", "runAsNonRoot"), result.Fails,
			"the kubelet will not start container "+c.Name+": runAsNonRoot is true, and it cannot tell that the user is not root")
		finding.Log = refusal
		return finding, true
	}),
}
