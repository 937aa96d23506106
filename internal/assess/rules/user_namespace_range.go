package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var userNamespaceRange = Rule{
	ID:      "user-namespace-range",
	Summary: "The UID or a group does not fit in the pod's user namespace",
	Cause: "A pod with `hostUsers: false` has the IDs 0 to 65535. If it sets no UID, restricted-v2 wins over " +
		"restricted-v3 by name, and assigns one from the project's range that cannot be mapped. Nor can a `runAsGroup`, an " +
		"`fsGroup` or a supplemental group above 65535.",
	Fix: "Set `runAsUser` to a value from 1000 to 65534, or pin restricted-v3 with the annotation " +
		"`openshift.io/required-scc`. Keep every group in that range too.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		if !pod.Unmappable(c) {
			return result.Finding{}, false
		}
		message := fmt.Sprintf("container %s gets %s, and a user namespace maps only 0-65535", c.Name, pod.UnmappedID(c))
		return at(pod, result.NewPath("spec", "hostUsers"), result.Fails, message), true
	}),
}
