package rules

import "github.com/sccfit/sccfit/scc"

var hostAccess = Rule{
	ID:      "host-access",
	Summary: "The pod reaches into the node, or uses a volume type that no usable SCC allows",
	Cause: "Privileged containers, the node's namespaces and ports, hostPath, and volumes such as NFS that name their " +
		"own server are all outside restricted-v2.",
	Fix: "Turn the feature off if the application can do without it, or reach the storage through a " +
		"PersistentVolumeClaim. Otherwise grant a custom SCC that allows just this. anyuid allows none of it, and " +
		"privileged allows far more.",
	check: violationsOf(scc.Privileged, scc.HostNetwork, scc.HostPID, scc.HostIPC, scc.HostPort, scc.Volumes),
}
