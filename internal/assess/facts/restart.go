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
func (p *Pod) StartedAfter(earlier *Pod) *Pod { return p.replacing(earlier, earlier.replay()) }

// replacing is StartedAfter, given the volumes as the earlier pod left them.
func (p *Pod) replacing(earlier *Pod, running *imagescan.Pod) *Pod {
	volumes := p.Volumes()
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

// addNextStartFaults adds what stops the next pod, on the claims that this one has filled in running.
func (p *Pod) addNextStartFaults(running *imagescan.Pod) {
	fills := func(c *Container) bool {
		return c.Trace != nil && len(c.Trace.Writes) > 0 && slices.ContainsFunc(c.Trace.Writes, func(name string) bool { return p.onClaim(c, name) })
	}
	fails := func(c *Container) bool {
		return slices.ContainsFunc(c.Faults(), func(f model.Fault) bool { return f.Doubt == "" })
	}
	if slices.ContainsFunc(p.Containers, fails) || !slices.ContainsFunc(p.Containers, fills) {
		return
	}
	for i, next := range p.replacing(p, running).Containers {
		c := p.Containers[i]
		fault, found := next.NewFailure(c)
		if !found || !p.onClaim(c, fault.Path) {
			continue
		}
		fault.NextStart, fault.Consequence = true, "the first start works; this stops the next pod, on the files that the first one left"
		if p.Decision.Pod.FSGroup != nil && !p.KeepsModes() {
			fault.Consequence += ", to which fsGroup adds group read and write at each mount"
		}
		fault.Doubt = "what the claim holds by then depends on its storage, and on what the program does once it is up"
		c.Trace.Faults = append(c.Trace.Faults, fault)
	}
}

// onClaim reports whether a path of the container is on a volume that the next pod gets too.
func (p *Pod) onClaim(c *Container, name string) bool {
	volume := mountAt(c, name).Volume
	_, isClaim := p.Claim(volume)
	return volume != "" && isClaim && p.volumeSource(volume).Ephemeral == nil
}

// changePolicyLabel gives the pods of a namespace a default fsGroupChangePolicy.
const changePolicyLabel = "storage.openshift.io/fsgroup-change-policy"

// KeepsModes reports whether the kubelet leaves a claim's files alone once its top directory has the pod's fsGroup.
func (p *Pod) KeepsModes() bool {
	if context := p.Spec().SecurityContext; context != nil && context.FSGroupChangePolicy != nil {
		return *context.FSGroupChangePolicy == corev1.FSGroupChangeOnRootMismatch
	}
	namespace := p.Inputs.Policy.Namespace(p.Workload.Namespace)
	return namespace != nil && p.Inputs.Policy.Release().AtLeast(4, 20) && namespace.Labels[changePolicyLabel] == string(corev1.FSGroupChangeOnRootMismatch)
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
		if fault.Doubt == "" && !slices.ContainsFunc(first.Faults(), func(f model.Fault) bool { return !f.NextStart && f.Same(fault) }) {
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
	inner := mountAt(c, name)
	ok = slices.ContainsFunc(p.LastingMounts(c), func(mount corev1.VolumeMount) bool { return mount.Name == inner.Volume })
	return inner.Volume, path.Join("/", inner.SubPath, strings.TrimPrefix(name, inner.Path)), ok
}

// mountAt returns the innermost mount that holds a path of the container, or the zero one.
func mountAt(c *Container, name string) (inner model.Mount) {
	for _, mount := range c.Process.Mounts {
		if model.Within(name, path.Clean(mount.Path)) && len(path.Clean(mount.Path)) >= len(inner.Path) {
			inner, inner.Path = mount, path.Clean(mount.Path)
		}
	}
	return inner
}

// Owner is who owns the files that the container's program makes: the user that
// start-up switches to, if it switches. It is nil where an image that was not read decides.
func (c *Container) Owner() *int64 {
	if uid := c.UID(); uid == nil || c.Trace == nil || c.Identity == nil {
		return uid
	}
	return &c.Trace.ProgramUID
}
