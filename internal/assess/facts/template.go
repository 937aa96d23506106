package facts

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
)

// Containers returns a pod's containers in the order in which they start.
func Containers(spec *corev1.PodSpec) []*corev1.Container {
	all := make([]*corev1.Container, 0, len(spec.InitContainers)+len(spec.Containers))
	for i := range spec.InitContainers {
		all = append(all, &spec.InitContainers[i])
	}
	for i := range spec.Containers {
		all = append(all, &spec.Containers[i])
	}
	return all
}

// ContainerPath is a container's place in a pod template.
func ContainerPath(name string, init bool) result.Path {
	if init {
		return result.NewPath("spec").Item("initContainers", name)
	}
	return result.NewPath("spec").Item("containers", name)
}

// PathOf turns a violation's path, which counts the items of a list, into one
// that names them. It stops at a list whose items have no names.
func (p *Pod) PathOf(violation string) result.Path {
	if key, ok := strings.CutPrefix(violation, "metadata.annotations["); ok {
		return result.NewPath("metadata", "annotations", strings.TrimSuffix(key, "]"))
	}
	var field result.Path
	for part := range strings.SplitSeq(violation, ".") {
		key, index, isItem := strings.Cut(strings.TrimSuffix(part, "]"), "[")
		if !isItem {
			field = field.Child(key)
			continue
		}
		switch i, _ := strconv.Atoi(index); key {
		case "initContainers":
			field = field.Item(key, p.Spec().InitContainers[i].Name)
		case "containers":
			field = field.Item(key, p.Spec().Containers[i].Name)
		case "volumes":
			field = field.Item(key, p.Spec().Volumes[i].Name)
		case "sysctls":
			field = field.Item(key, p.Spec().SecurityContext.Sysctls[i].Name)
		default:
			return field.Child(key)
		}
	}
	return field
}

// HostNamespaces names the node's namespaces that a pod shares.
func HostNamespaces(spec *corev1.PodSpec) []string {
	var shared []string
	if spec.HostNetwork {
		shared = append(shared, "hostNetwork")
	}
	if spec.HostPID {
		shared = append(shared, "hostPID")
	}
	if spec.HostIPC {
		shared = append(shared, "hostIPC")
	}
	return shared
}

// IsTrue reports whether an optional flag is set, and true.
func IsTrue(flag *bool) bool { return flag != nil && *flag }

// IsFalse reports whether an optional flag is set, and false.
func IsFalse(flag *bool) bool { return flag != nil && !*flag }
