package ownership

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/workload"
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
	scope := pod.Inputs.Scope
	for _, claim := range pod.Workload.ClaimTemplates {
		m.add(claim.Name, &claim, scope.Storage)
	}
	for _, volume := range pod.Spec().Volumes {
		switch {
		case volume.NFS != nil:
			m.OnNFS = append(m.OnNFS, volume.Name)
		case volume.PersistentVolumeClaim != nil:
			m.add(volume.Name, scope.Claims[workload.Key{Namespace: pod.Workload.Namespace, Name: volume.PersistentVolumeClaim.ClaimName}], scope.Storage)
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
			m.add(volume.Name, &corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec}, scope.Storage)
		}
	}
	return m
}

func (m *Mapping) add(volume string, claim *corev1.PersistentVolumeClaim, storage workload.Storage) {
	switch b := backingOf(claim, storage); {
	case b.nfs:
		m.OnNFS = append(m.OnNFS, volume)
	case claim != nil && looksShared(&claim.Spec):
		m.Shared = append(m.Shared, volume)
	case b.unread:
		m.Unread = append(m.Unread, volume)
	}
}

func looksShared(claim *corev1.PersistentVolumeClaimSpec) bool {
	return slices.Contains(claim.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.AccessModes, corev1.ReadOnlyMany) ||
		claim.StorageClassName != nil && strings.Contains(*claim.StorageClassName, "nfs")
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
