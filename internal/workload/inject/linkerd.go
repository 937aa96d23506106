package inject

import (
	"cmp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

const (
	linkerdValidator = "linkerd-network-validator"
	linkerdUID       = 2102
	nobody           = 65534
)

func linkerdAsked(pod *corev1.PodTemplateSpec, namespace metav1.ObjectMeta) bool {
	const inject = "linkerd.io/inject"
	value, automount := cmp.Or(pod.Annotations[inject], namespace.Annotations[inject]), pod.Spec.AutomountServiceAccountToken
	return (value == "enabled" || value == "ingress") && !pod.Spec.HostNetwork && containerNamed(pod, "linkerd-proxy") == nil &&
		(automount == nil || *automount || len(pod.Spec.Volumes) > 0) // a volume may hold the token
}

func linkerdContainers(i Injector, pod *corev1.PodTemplateSpec, _ scc.Allocation) ([]corev1.Container, error) {
	setting := func(name string) string {
		return cmp.Or(pod.Annotations["config.linkerd.io/"+name], i.inherited["config.linkerd.io/"+name])
	}
	proxy := confined("linkerd-proxy", *cmp.Or(number(setting("proxy-uid")), i.UID, new(int64(linkerdUID))), number(setting("proxy-gid")))
	proxy.SecurityContext.Capabilities = nil
	first := confined(linkerdValidator, nobody, new(int64(nobody)))
	if i.CNI == No {
		first = confined("linkerd-init", nobody, new(int64(nobody)), "NET_ADMIN", "NET_RAW")
		first.SecurityContext.Capabilities.Drop = nil
		if wait, _ := time.ParseDuration(setting("close-wait-timeout")); wait >= time.Second { // Linkerd ignores a broken one too
			first.SecurityContext.Privileged, first.SecurityContext.AllowPrivilegeEscalation = new(true), new(true)
		}
	}
	all := []corev1.Container{first, proxy}
	for _, c := range all {
		c.SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if i.CNI != No && i.SetsIDs == No {
		all[0].SecurityContext = nil
	}
	if debug, _ := strconv.ParseBool(setting("enable-debug-sidecar")); debug { // the same
		all = append(all, corev1.Container{Name: "linkerd-debug"})
	}
	return all, nil
}

// number is nil for text that is none.
func number(text string) *int64 {
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &value
	}
	return nil
}
