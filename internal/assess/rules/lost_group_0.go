package rules

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var lostGroupZero = Rule{
	ID:      "lost-group-0",
	Summary: "runAsGroup takes the container out of group 0",
	Cause: "An image made for OpenShift opens its files to group 0, which a container with an assigned UID is in. No SCC " +
		"checks `runAsGroup`, but setting it replaces that group.",
	Fix: "Remove `runAsGroup`, or add 0 to `supplementalGroups`.",
	check: perContainer(func(pod *facts.Pod, c *facts.Container) (result.Finding, bool) {
		gid := c.Process.GID
		if pod.Decision.SCC == "" || gid == nil || *gid == 0 || slices.Contains(c.Process.Groups, 0) || c.Process.UID == nil || pod.AskedUID(c) != nil {
			return result.Finding{}, false
		}
		owner := result.NewPath("spec")
		if c.Context.RunAsGroup != nil {
			owner = c.Path()
		}
		message := fmt.Sprintf("runAsGroup %d takes container %s out of group 0", *gid, c.Name)
		return at(pod, owner.Child("securityContext", "runAsGroup"), information, message), true
	}),
}
