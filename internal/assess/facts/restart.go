package facts

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// StartedAfter returns the pod as it starts in place of an earlier one, on the claims that that one filled.
func (p *Pod) StartedAfter(earlier *Pod) *Pod {
	running, volumes := earlier.replay(), p.Volumes()
	if p.KeepsModes() && ptr.Equal(p.Decision.Pod.FSGroup, earlier.Decision.Pod.FSGroup) {
		for i, volume := range volumes {
			if volume.Type == model.Persistent {
				volumes[i].Group = nil
			}
		}
	}
	running.Replace(volumes)
	return p.startedIn(running, p.Containers)
}

// KeepsModes reports whether the kubelet leaves a claim's files alone once its top directory has the pod's fsGroup.
func (p *Pod) KeepsModes() bool {
	context := p.Spec().SecurityContext
	return context != nil && ptr.Deref(context.FSGroupChangePolicy, "") == corev1.FSGroupChangeOnRootMismatch
}

// Restarted returns the pod as its containers start again after a crash. Their
// own files are new, every volume holds what they left, and no init container runs.
func (p *Pod) Restarted() *Pod {
	return p.startedIn(p.replay(), slices.DeleteFunc(slices.Clone(p.Containers), func(c *Container) bool { return c.Init }))
}

// FilesLeft lists what start-up is seen to leave on a volume, parents first.
func (p *Pod) FilesLeft(volume string) []model.File { return p.replay().Files(volume) }

func (p *Pod) replay() *imagescan.Pod {
	running := imagescan.NewPod(p.Volumes())
	p.startedIn(running, p.Containers)
	return running
}

func (p *Pod) startedIn(running *imagescan.Pod, containers []*Container) *Pod {
	again := *p
	again.Containers = nil
	for _, c := range containers {
		again.Containers = append(again.Containers, new(*c))
	}
	if p.Inputs.Images != nil {
		again.start(running)
	}
	return &again
}

// NewFailure returns what surely stops a container in a later start, and did not in the first.
func (c *Container) NewFailure(first *Container) (fault model.Fault, found bool) {
	for _, fault := range c.Faults() {
		if fault.Doubt == "" && !slices.ContainsFunc(first.Faults(), func(f model.Fault) bool { return f.Same(fault) }) {
			return fault, true
		}
	}
	return model.Fault{}, false
}

// Container is nil if the pod has none of that name.
func (p *Pod) Container(name string) *Container {
	if i := slices.IndexFunc(p.Containers, func(c *Container) bool { return c.Name == name }); i >= 0 {
		return p.Containers[i]
	}
	return nil
}

// LastingMounts returns the mounts of a container whose files outlive the pod.
func (p *Pod) LastingMounts(c *Container) []corev1.VolumeMount {
	volumes := p.Volumes()
	return slices.DeleteFunc(slices.Clone(c.VolumeMounts), func(mount corev1.VolumeMount) bool {
		return !slices.ContainsFunc(volumes, func(v model.Volume) bool {
			return v.Name == mount.Name && (v.Type == model.Persistent || v.Type == model.Foreign)
		})
	})
}

// Stored returns the lasting volume that holds a path of the container, and the path within that volume.
func (p *Pod) Stored(c *Container, name string) (volume, within string, ok bool) {
	var inner model.Mount
	for _, mount := range c.Process.Mounts {
		if model.Within(name, path.Clean(mount.Path)) && len(path.Clean(mount.Path)) >= len(inner.Path) {
			inner, inner.Path = mount, path.Clean(mount.Path)
		}
	}
	ok = slices.ContainsFunc(p.LastingMounts(c), func(mount corev1.VolumeMount) bool { return mount.Name == inner.Volume })
	return inner.Volume, path.Join("/", inner.SubPath, strings.TrimPrefix(name, inner.Path)), ok
}

// Owner is who owns the files that the container's program makes: the user that
// start-up switches to, if it switches. It is nil where an image that was not read decides.
func (c *Container) Owner() *int64 {
	if uid := c.UID(); uid == nil || c.Trace == nil || c.Identity == nil {
		return uid
	}
	return &c.Trace.ProgramUID
}
