package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

// SysctlCause is why the kubelet refuses a pod's sysctl.
type SysctlCause int

// The causes. Only the last can be lifted, or may be lifted already.
const (
	NotNamespaced  SysctlCause = iota // it is the whole node's
	SharedWithNode                    // the pod uses the node's namespace of that kind
	NotAllowed                        // it is unsafe, and no KubeletConfig in the scan lists it
)

// RefusedSysctl is one with which the kubelet does not start the pod, whatever its SCC allows.
type RefusedSysctl struct {
	corev1.Sysctl
	Cause SysctlCause
}

func (r RefusedSysctl) String() string {
	return "the kubelet refuses the sysctl " + r.Name + [...]string{
		NotNamespaced:  ", which is the whole node's",
		SharedWithNode: " in a pod that shares that namespace with the node",
		NotAllowed:     ", unless a KubeletConfig allows it",
	}[r.Cause]
}

func dotted(sysctl string) string { return strings.ReplaceAll(sysctl, "/", ".") }

func ofNetwork(sysctl string) bool { return strings.HasPrefix(dotted(sysctl), "net.") }

func ofIPC(sysctl string) bool {
	return slices.ContainsFunc([]string{"kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."}, func(prefix string) bool {
		return strings.HasPrefix(dotted(sysctl), prefix)
	})
}

// HasOwn reports whether the pod has its own value of a sysctl, apart from the node's.
func (p *Pod) HasOwn(sysctl string) bool {
	return ofNetwork(sysctl) && !p.Spec().HostNetwork || ofIPC(sysctl) && !p.Spec().HostIPC
}

// safeOnKubelet gives the 4.x release from which the kubelet accepts a sysctl that SCC admission took up later.
var safeOnKubelet = map[string]int{"net.ipv4.ip_local_reserved_ports": 14, "net.ipv4.tcp_rmem": 19, "net.ipv4.tcp_wmem": 19}

// RefusedSysctls mirrors the kubelet's allow list. OpenShift adds nothing to it.
func (p *Pod) RefusedSysctls() []RefusedSysctl {
	context := p.Spec().SecurityContext
	if context == nil {
		return nil
	}
	var refused []RefusedSysctl
	for _, sysctl := range context.Sysctls {
		switch name := dotted(sysctl.Name); {
		case !ofNetwork(name) && !ofIPC(name):
			refused = append(refused, RefusedSysctl{sysctl, NotNamespaced})
		case !p.HasOwn(name):
			refused = append(refused, RefusedSysctl{sysctl, SharedWithNode})
		case !p.KubeletAllows(name):
			refused = append(refused, RefusedSysctl{sysctl, NotAllowed})
		}
	}
	return refused
}

// KubeletAllows reports whether the kubelet is known to accept one of the pod's own sysctls.
func (p *Pod) KubeletAllows(sysctl string) bool {
	release := p.Inputs.Policy.Release()
	minor, late := safeOnKubelet[sysctl]
	lists := func(pattern string) bool {
		prefix, open := strings.CutSuffix(dotted(pattern), "*")
		return prefix == sysctl || open && strings.HasPrefix(sysctl, prefix)
	}
	// A node pulls a pod's images only after it has accepted the pod.
	started := func(pod workload.AdmittedPod) bool { return len(pod.Digests) > 0 }
	return release.SafeSysctl(sysctl) || late && release.AtLeast(4, minor) ||
		p.Inputs.Scope != nil && slices.ContainsFunc(p.Inputs.Scope.KubeletSysctls, lists) || slices.ContainsFunc(p.Workload.Observed.Pods, started)
}
