package scc

import (
	"cmp"
	"strconv"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
)

// Request is a pod that someone asks to create.
type Request struct {
	Namespace string
	// Template is the pod as its author wrote it. What the API server and the
	// controllers add before admission is taken into account.
	Template *corev1.PodTemplateSpec
	// ClaimTemplates is true for a StatefulSet that has any.
	ClaimTemplates bool
	// Creator is whoever creates the pod. The zero Creator is a controller, which
	// holds no SCC beyond those of every authenticated user.
	Creator Subject
	// Ordinary judges the pod as in any project, even if its namespace skips SCC admission.
	Ordinary bool
	// Webhooks adds containers to the pod, if anything does.
	Webhooks Webhooks
	// InjectedVolumes are the volumes that webhooks add.
	InjectedVolumes []corev1.Volume
}

// Webhooks returns the containers that mutating webhooks add to a pod in a project, or why they refuse it.
// They see the pod as an SCC has left it, and admission then runs again on what they make of it.
type Webhooks func(pod *corev1.PodTemplateSpec, project Allocation) ([]corev1.Container, error)

// AccountName returns the service account that a pod runs as.
func AccountName(spec *corev1.PodSpec) string {
	return cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount, "default")
}

// pod is a Request as the SCC plugin sees it.
type pod struct {
	*corev1.PodTemplateSpec
	containers []container // init containers first, and injected ones last
	volumes    []volume
	release    Release
	allocation Allocation
}

type container struct {
	*corev1.Container
	path     string // "spec.containers[0]"
	injected bool
}

func (p *Policy) podOf(request Request, injected []corev1.Container, allocation Allocation) *pod {
	spec := &request.Template.Spec
	seen := &pod{PodTemplateSpec: request.Template, release: p.release, allocation: allocation}
	for i := range spec.InitContainers {
		seen.containers = append(seen.containers, container{&spec.InitContainers[i], indexed("spec.initContainers", i), false})
	}
	for i := range spec.Containers {
		seen.containers = append(seen.containers, container{&spec.Containers[i], indexed("spec.containers", i), false})
	}
	for i := range injected {
		seen.containers = append(seen.containers, container{&injected[i], indexed("injected", i), true})
	}
	for i := range spec.Volumes {
		seen.volumes = append(seen.volumes, volumeOf(&spec.Volumes[i], i))
	}
	for i := range request.InjectedVolumes {
		added := volumeOf(&request.InjectedVolumes[i], i)
		added.what, added.path = "the injected "+added.what, "spec.volumes"
		seen.volumes = append(seen.volumes, added)
	}
	if request.ClaimTemplates {
		seen.volumes = append(seen.volumes, volume{what: "a volume claim template", path: "spec.volumes", kind: securityv1.FSTypePersistentVolumeClaim})
	}
	automount := spec.AutomountServiceAccountToken
	if account := p.ServiceAccount(request.Namespace, AccountName(spec)); automount == nil && account != nil {
		automount = account.AutomountServiceAccountToken
	}
	if automount == nil || *automount {
		seen.volumes = append(seen.volumes, volume{
			what: "the service account's token", path: "spec.automountServiceAccountToken", kind: securityv1.FSProjected, token: true,
		})
	}
	return seen
}

func indexed(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }
