package remedy

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var (
	// nodeLogs hold files that only root may read.
	nodeLogs = []string{"/var/log", "/var/lib/docker/containers"}
	// openToAll are the paths on a node that need no root.
	openToAll = []string{"/etc/localtime", "/etc/timezone", "/etc/machine-id", "/etc/os-release", "/etc/pki", "/etc/ssl", "/usr/share", "/tmp"}
	// ownLimits are the capabilities with which a program only raises its own limits, and does without.
	ownLimits = []string{"IPC_LOCK", "SYS_NICE", "SYS_RESOURCE", "AUDIT_WRITE", "SYS_CHROOT"}
)

func belowAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return model.Within(name, path.Clean(dir)) })
}

// rootHarms are what a container that is root today could no longer do, where its start-up does not show it.
func (p *plan) rootHarms() []result.Harm {
	var harms []result.Harm
	for was, now := range containerPairs(p.before, p.after) {
		own, uid := ownUID(p.before, was), now.UID()
		if own == nil || *own != 0 || !mayBeRoot(p.before, was) || uid == nil || *uid == 0 {
			continue
		}
		if loss := needOfRoot(p.before, was); loss != "" {
			harms = append(harms, result.Harm{Kind: result.BehaviourChanges, Message: was.Name + " would no longer be root, " + loss})
		}
	}
	return harms
}

func needOfRoot(pod *facts.Pod, c *facts.Container) string {
	for _, mount := range c.VolumeMounts {
		switch dir := hostPathOf(pod.Spec(), mount); {
		case dir == "" || belowAny(dir, openToAll):
		case !mount.ReadOnly:
			return fmt.Sprintf("so it could not write %s on the node, which the kubelet leaves root's", dir)
		case belowAny(dir, nodeLogs) || pod.AskedUID(c) != nil:
			return fmt.Sprintf("so it could not read root's files in %s on the node", dir)
		}
	}
	special := without(beyondNetBind(c), slices.Concat(facts.DefaultCapabilities, ownLimits))
	if len(special) > 0 && !understood(pod, c) {
		if special = without(special, fileCapabilities(c)); len(special) > 0 {
			return "so it would not hold " + list(special)
		}
	}
	return ""
}

// hostPathOf is the node's path behind a mount, or empty.
func hostPathOf(spec *corev1.PodSpec, mount corev1.VolumeMount) string {
	for _, volume := range spec.Volumes {
		if volume.Name == mount.Name && volume.HostPath != nil {
			return volume.HostPath.Path
		}
	}
	return ""
}

// ownDirectory reports whether a mount is of a path that the kubelet makes for the pod.
func ownDirectory(spec *corev1.PodSpec, mount corev1.VolumeMount) bool {
	return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
		return v.Name == mount.Name && v.HostPath.Type != nil && *v.HostPath.Type == corev1.HostPathDirectoryOrCreate && !belowAny(v.HostPath.Path, nodeLogs)
	})
}
