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
}

// AccountName returns the service account that a pod runs as.
func AccountName(spec *corev1.PodSpec) string {
	return cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount, "default")
}

// pod is a Request as the SCC plugin sees it.
type pod struct {
	*corev1.PodTemplateSpec
	containers []container // init containers first
	volumes    []volume
	release    Release
	allocation Allocation
}

type container struct {
	*corev1.Container
	path string // "spec.containers[0]"
}

func (p *Policy) podOf(request Request, allocation Allocation) *pod {
	spec := &request.Template.Spec
	seen := &pod{PodTemplateSpec: request.Template, release: p.release, allocation: allocation}
	for i := range spec.InitContainers {
		seen.containers = append(seen.containers, container{&spec.InitContainers[i], indexed("spec.initContainers", i)})
	}
	for i := range spec.Containers {
		seen.containers = append(seen.containers, container{&spec.Containers[i], indexed("spec.containers", i)})
	}
	for i := range spec.Volumes {
		seen.volumes = append(seen.volumes, volumeOf(&spec.Volumes[i], i))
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
