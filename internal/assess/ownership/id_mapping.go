package ownership

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
)

// Mapping names the volumes that may not support the ID-mapped mounts of a user namespace.
type Mapping struct {
	OnNFS  []string // which never does
	Shared []string // on storage that may well be NFS
	Unread []string // whose claim or class is not in the scan
}

// IDMapping sorts a pod's lasting volumes.
func IDMapping(pod *facts.Pod) Mapping {
	var m Mapping
	for _, volume := range pod.Volumes() {
		claim, isClaim := pod.Claim(volume.Name)
		isExport := slices.ContainsFunc(pod.Spec().Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name && v.NFS != nil })
		switch b := facts.BackingOf(claim, pod.Inputs.Scope.Storage); {
		case b.NFS, isExport && !isClaim:
			m.OnNFS = append(m.OnNFS, volume.Name)
		case claim != nil && facts.LooksShared(&claim.Spec):
			m.Shared = append(m.Shared, volume.Name)
		case isClaim && b.Unread:
			m.Unread = append(m.Unread, volume.Name)
		}
	}
	return m
}

// UnmappableVolumes says, for each volume that keeps an admitted pod in a user namespace from starting, why.
func UnmappableVolumes(pod *facts.Pod) []string {
	if !pod.Decision.Admitted || !pod.InUserNamespace() {
		return nil
	}
	var messages []string
	for _, volume := range IDMapping(pod).OnNFS {
		if slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return c.Mounts(volume) }) {
			messages = append(messages, "volume "+volume+" is on NFS, which a pod in a user namespace cannot mount")
		}
	}
	return messages
}
