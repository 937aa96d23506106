package rules

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var hostPathLabel = Rule{
	ID:      "host-path-label",
	Summary: "SELinux may deny a host path that the SCC allows",
	Cause: "A hostPath volume is not relabelled, and SELinux denies a confined container most of the node's files " +
		"whatever their modes. sccfit cannot see the node's labels.",
	Fix: "Label the directory `container_file_t` on the node. A reader of the node's logs needs the SELinux type " +
		"`container_logreader_t`, and an agent that must reach the system's other files `spc_t`.",
	check: func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, volume := range pod.Spec().Volumes {
			mounts := func(c *facts.Container) bool { return pod.Confined(c) && c.Mounts(volume.Name) }
			if pod.Decision.Admitted && volume.HostPath != nil && slices.ContainsFunc(pod.Containers, mounts) {
				message := "SELinux may deny access to " + volume.HostPath.Path + " on the node, which was not checked"
				findings = append(findings, at(pod, result.NewPath("spec").Item("volumes", volume.Name), information, message))
			}
		}
		return findings
	},
}
