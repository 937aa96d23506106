package source

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

// hiddenPrivilege says what reaches the node, or grants an SCC, in objects that were not judged and not in the
// form for OpenShift that was judged in their place. It is "" if nothing does.
func hiddenPrivilege(replaced, judged *Inventory) string {
	for _, w := range replaced.Workloads {
		for _, access := range nodeAccess(w) {
			if !slices.ContainsFunc(judged.Workloads, func(other *workload.Workload) bool {
				return other.Kind == w.Kind && other.Name == w.Name && slices.Contains(nodeAccess(other), access)
			}) {
				return w.String() + " " + access
			}
		}
	}
	for _, definition := range replaced.definitions {
		isKept := func(other *Definition) bool { return other.ID == definition.ID }
		if isPolicy(definition.object) && grantsSCC.MatchString(definition.content()) && !slices.ContainsFunc(judged.definitions, isKept) {
			return definition.object.String() + " grants an SCC"
		}
	}
	return ""
}

// nodeAccess lists the ways in which a pod gets out of its containers, each as the rest of a sentence.
func nodeAccess(w *workload.Workload) (ways []string) {
	spec := w.Template.Spec
	if slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
		return c.SecurityContext != nil && c.SecurityContext.Privileged != nil && *c.SecurityContext.Privileged
	}) {
		ways = append(ways, "is privileged")
	}
	if spec.HostNetwork || spec.HostPID || spec.HostIPC {
		ways = append(ways, "shares the node's namespaces")
	}
	if slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }) {
		ways = append(ways, "mounts a path of the node")
	}
	return ways
}
