package cluster

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// managerOf says what keeps an object as it is, if anything does, and where that takes it from.
func managerOf(meta *metav1.ObjectMeta) (manager, source string) {
	labels, annotations := meta.Labels, meta.Annotations
	flux := func(group string) string { return labels[group+"/namespace"] + "/" + labels[group+"/name"] }
	application, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	application = cmp.Or(application, labels["argocd.argoproj.io/instance"])
	// Before 3.0, Argo CD tracks by a label that most charts set too.
	if slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd-") }) {
		application = cmp.Or(application, labels["app.kubernetes.io/instance"])
	}
	switch by := labels["app.kubernetes.io/managed-by"]; {
	case len(meta.OwnerReferences) > 0:
		owner := cmp.Or(metav1.GetControllerOf(meta), &meta.OwnerReferences[0])
		return owner.Kind + "/" + owner.Name, "that resource"
	case application != "":
		return "Argo CD's Application " + application, "the repository that it syncs"
	case labels["helm.toolkit.fluxcd.io/name"] != "":
		return "Flux's HelmRelease " + flux("helm.toolkit.fluxcd.io"), "its values, in the repository that Flux reconciles"
	case labels["kustomize.toolkit.fluxcd.io/name"] != "":
		return "Flux's Kustomization " + flux("kustomize.toolkit.fluxcd.io"), "the repository that it reconciles"
	case annotations["meta.helm.sh/release-name"] != "":
		return "the Helm release " + annotations["meta.helm.sh/release-name"], strings.TrimSpace("the values of its chart " + labels["helm.sh/chart"])
	case strings.Contains(strings.ToLower(by), "operator"):
		return by, "the operator's resource"
	}
	return "", ""
}
