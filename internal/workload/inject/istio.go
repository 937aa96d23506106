package inject

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

const (
	istioInject     = "sidecar.istio.io/inject"
	istioProxy      = "istio-proxy"
	istioValidation = "istio-validation"
	istioUID        = 1337
)

// istioAsked follows the selectors of Istio's webhooks. The annotation counts by itself too, as in OpenShift Service Mesh 2.
func istioAsked(pod *corev1.PodTemplateSpec, namespace metav1.ObjectMeta) bool {
	own := strings.ToLower(cmp.Or(pod.Labels[istioInject], pod.Annotations[istioInject]))
	switch project, labelled := namespace.Labels["istio-injection"]; {
	case own == "false", pod.Spec.HostNetwork, metav1.HasAnnotation(pod.ObjectMeta, "sidecar.istio.io/status"):
		return false
	case labelled:
		return project == "enabled"
	}
	return own != "" || cmp.Or(namespace.Labels["istio.io/rev"], pod.Labels["istio.io/rev"]) != ""
}

func istioTemplates(pod *corev1.PodTemplateSpec) []string {
	return strings.Split(strings.ReplaceAll(cmp.Or(pod.Annotations["inject.istio.io/templates"], "sidecar"), " ", ""), ",")
}

func istioCustom(pod *corev1.PodTemplateSpec) bool {
	reachesNode := strings.Contains(pod.Annotations["sidecar.istio.io/userVolume"], "hostPath") || pod.Annotations["sidecar.istio.io/enableCoreDump"] == "true"
	return reachesNode || slices.ContainsFunc(istioTemplates(pod), func(name string) bool {
		return !slices.Contains([]string{"sidecar", "gateway", "grpc-agent", "grpc-simple"}, name)
	})
}

// istioContainers gives the proxy the last IDs of the project's ranges. A container that the pod has already is its author's.
func istioContainers(i Injector, pod *corev1.PodTemplateSpec, project scc.Allocation) ([]corev1.Container, error) {
	uid, gid := project.UIDs.Max, project.UIDs.Max
	if len(project.Groups) > 0 {
		gid = project.Groups[0].Max
	}
	mode := pod.Annotations["sidecar.istio.io/interceptionMode"]
	var added []corev1.Capability
	if mode == "TPROXY" {
		uid, gid, added = istioUID, istioUID, append(added, "NET_ADMIN")
	}
	if pod.Annotations["sidecar.istio.io/capNetBindService"] == "true" {
		added = append(added, "NET_BIND_SERVICE")
	}
	proxy := confined(istioProxy, uid, &gid)
	if len(added) > 0 {
		proxy = confined(istioProxy, 0, new(int64(istioUID)), added...)
	}
	if own := containerNamed(pod, istioProxy); own != nil && own.SecurityContext != nil && own.SecurityContext.RunAsUser != nil {
		uid = *own.SecurityContext.RunAsUser
	}
	var all []corev1.Container
	switch {
	case mode == "NONE" || !slices.Contains(istioTemplates(pod), "sidecar"):
	case i.CNI == No:
		all = append(all, confined("istio-init", 0, new(int64(0)), "NET_ADMIN", "NET_RAW"))
		all[0].SecurityContext.ReadOnlyRootFilesystem = new(false)
	default:
		all = append(all, confined(istioValidation, uid, &gid))
	}
	return slices.DeleteFunc(append(all, proxy), func(c corev1.Container) bool { return containerNamed(pod, c.Name) != nil }), nil
}
