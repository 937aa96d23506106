package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

// FSGroupSupport says whether the kubelet applies fsGroup to a volume.
type FSGroupSupport int

// The answers.
const (
	FSGroupUnsure FSGroupSupport = iota
	FSGroupApplied
	FSGroupIgnored
)

// Backing is what is known of the volume behind a claim.
type Backing struct {
	FSGroup FSGroupSupport
	NFS     bool
	Unread  bool   // the claim, or both its volume and its class
	Why     string // completes "because ..."
	GID     string // the group that the volume's annotation gives every pod
}

func last[T any](list []T, wanted func(*T) bool) *T {
	for i := range slices.Backward(list) {
		if wanted(&list[i]) {
			return &list[i]
		}
	}
	return nil
}

// BackingOf goes by the bound volume where that was read, else by the claim's class. claim may be nil.
func BackingOf(claim *corev1.PersistentVolumeClaim, storage workload.Storage) Backing {
	if claim == nil {
		return Backing{Unread: true, Why: "the claim was not read"}
	}
	bound := func(v *corev1.PersistentVolume) bool {
		if ref := v.Spec.ClaimRef; ref != nil && claim.Spec.VolumeName == "" {
			return ref.Name == claim.Name && ref.Namespace == claim.Namespace
		}
		return v.Name == claim.Spec.VolumeName
	}
	if volume := last(storage.Volumes, bound); volume != nil {
		found := ofVolume(volume, storage)
		found.GID = volume.Annotations["pv.beta.kubernetes.io/gid"]
		return found
	}
	class := last(storage.Classes, func(class *storagev1.StorageClass) bool {
		if named := claim.Spec.StorageClassName; named != nil {
			return class.Name == *named
		}
		return class.Annotations[workload.DefaultClassAnnotation] == "true"
	})
	if class == nil {
		return Backing{Unread: true, Why: "its volume and its StorageClass were not read"}
	}
	// A provisioner may fill in a type of its own, so a class without one proves nothing.
	var hasFSType *bool
	if cmp.Or(class.Parameters["csi.storage.k8s.io/fstype"], class.Parameters["fsType"], class.Parameters["fstype"]) != "" {
		hasFSType = new(true)
	}
	return ofDriver(class.Provisioner, hasFSType, claim.Spec.AccessModes, storage)
}

func ofVolume(volume *corev1.PersistentVolume, storage workload.Storage) Backing {
	switch spec := &volume.Spec; {
	case spec.NFS != nil:
		return Backing{FSGroup: FSGroupIgnored, NFS: true, Why: "it is an NFS export"}
	case spec.HostPath != nil:
		return Backing{FSGroup: FSGroupIgnored, Why: "it is a directory on the node"}
	case spec.CSI != nil:
		return ofDriver(spec.CSI.Driver, new(spec.CSI.FSType != ""), spec.AccessModes, storage)
	case spec.CephFS != nil, spec.Glusterfs != nil, spec.AzureFile != nil, spec.FlexVolume != nil:
		return Backing{Why: "that depends on how its shared file system is mounted"}
	}
	return Backing{FSGroup: FSGroupApplied, Why: "it is a disk of its own"}
}

// ofDriver mirrors the kubelet's supportsFSGroup.
func ofDriver(name string, hasFSType *bool, modes []corev1.PersistentVolumeAccessMode, storage workload.Storage) Backing {
	found := Backing{NFS: strings.Contains(name, "nfs") || strings.HasPrefix(name, "efs.")}
	driver := last(storage.Drivers, func(d *storagev1.CSIDriver) bool { return d.Name == name })
	if driver == nil {
		found.Why = "no CSIDriver was read for " + name
		return found
	}
	policy := *cmp.Or(driver.Spec.FSGroupPolicy, new(storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy))
	found.Why = fmt.Sprintf("its driver, %s, has the fsGroupPolicy %s", name, policy)
	switch single := slices.Contains(modes, corev1.ReadWriteOnce) || slices.Contains(modes, corev1.ReadWriteOncePod); {
	case policy == storagev1.FileFSGroupPolicy:
		found.FSGroup = FSGroupApplied
	case policy == storagev1.NoneFSGroupPolicy:
		found.FSGroup = FSGroupIgnored
	case !single:
		found.FSGroup, found.Why = FSGroupIgnored, found.Why+" and the volume is shared"
	case hasFSType == nil:
		found.Why += " and the volume's fsType was not read"
	case *hasFSType:
		found.FSGroup = FSGroupApplied
	default:
		found.FSGroup, found.Why = FSGroupIgnored, found.Why+" and the volume has no fsType"
	}
	return found
}

// LooksShared reports whether a claim's own words suggest a file system that many nodes mount.
func LooksShared(claim *corev1.PersistentVolumeClaimSpec) bool {
	return slices.Contains(claim.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.AccessModes, corev1.ReadOnlyMany) ||
		claim.StorageClassName != nil && strings.Contains(*claim.StorageClassName, "nfs")
}

// Claim returns the claim behind a volume of the pod, or its template, and reports whether the volume has one.
// The claim is nil if it was not read.
func (p *Pod) Claim(volume string) (claim *corev1.PersistentVolumeClaim, isClaim bool) {
	w, claims := p.Workload, p.Inputs.Scope.Claims
	if i := slices.IndexFunc(w.ClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == volume }); i >= 0 {
		return cmp.Or(claims[p.key(volume+"-"+w.Name+"-0")], &w.ClaimTemplates[i]), true
	}
	switch source := p.volumeSource(volume); {
	case source.PersistentVolumeClaim != nil:
		return claims[p.key(source.PersistentVolumeClaim.ClaimName)], true
	case source.Ephemeral != nil && source.Ephemeral.VolumeClaimTemplate != nil:
		return &corev1.PersistentVolumeClaim{Spec: source.Ephemeral.VolumeClaimTemplate.Spec}, true
	}
	return nil, false
}
