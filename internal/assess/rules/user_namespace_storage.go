package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/result"
)

var userNamespaceStorage = Rule{
	ID:      "user-namespace-storage",
	Summary: "A pod in a user namespace mounts NFS",
	Cause: "With `hostUsers: false` the runtime maps the IDs on every volume. NFS does not support such mounts, so the " +
		"container is never created.",
	Fix: "Remove `hostUsers: false`, and run as an assigned UID or under nonroot-v2. Or move the data to block storage.",
	check: func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, message := range ownership.UnmappableVolumes(pod) {
			findings = append(findings, at(pod, result.NewPath("spec", "hostUsers"), result.Fails, message))
		}
		return findings
	},
}
