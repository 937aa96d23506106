package facts

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/inject"
	"github.com/sccfit/sccfit/scc"
)

// webhooks is what a workload's injectors do to its pod, or nil if it has none.
func webhooks(w *workload.Workload) scc.Webhooks {
	if len(w.Injectors) == 0 {
		return nil
	}
	return func(pod *corev1.PodTemplateSpec, project scc.Allocation) (added []corev1.Container, err error) {
		for _, injector := range w.Injectors {
			containers, err := injector.Containers(pod, project)
			if err != nil {
				return nil, err
			}
			added = append(added, containers...)
		}
		return added, nil
	}
}

// Injected returns the containers that webhooks add. Their start-up is not followed.
func (p *Pod) Injected() (all []*Container) {
	for i := range p.Decision.Injected {
		c := &Container{Container: &p.Decision.Injected[i], Context: *p.Decision.Injected[i].SecurityContext}
		c.Process = p.credentials(c)
		all = append(all, c)
	}
	return all
}

// AllVolumes returns the pod's own volumes, and those that webhooks were seen to add.
func (p *Pod) AllVolumes() []corev1.Volume {
	return append(slices.Clip(p.Spec().Volumes), p.Workload.Observed.Status.Volumes...)
}

// AssumedCNI names the meshes that were taken to have their CNI plugin, though nothing shows it.
func (p *Pod) AssumedCNI() (meshes []string) {
	for _, injector := range p.Workload.Injectors {
		if injector.AssumesCNI(p.Decision.Injected) {
			meshes = append(meshes, injector.Name)
		}
	}
	return meshes
}

// injectedMounts returns the directories that injectors fill for the pod's own containers, each with its volume.
func (p *Pod) injectedMounts() (mounts []model.Mount, volumes []model.Volume) {
	for _, injector := range p.Workload.Injectors {
		for _, dir := range injector.Directories(&p.Workload.Template) {
			name := "injected-" + strconv.Itoa(len(mounts))
			mounts = append(mounts, model.Mount{Volume: name, Path: dir})
			volumes = append(volumes, model.Volume{Name: name, Type: model.Projected, Mode: 0o644, MoreFiles: true, Group: p.Decision.Pod.FSGroup})
		}
	}
	return mounts, volumes
}

// RefusedInjector reports whether an SCC refuses a container of that injector.
func RefusedInjector(candidate scc.Candidate, name string) bool {
	return slices.ContainsFunc(candidate.Violations, func(v scc.Violation) bool { return inject.Of(v.Injected) == name })
}
