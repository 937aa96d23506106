package ownership

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/sccfit/sccfit/internal/workload"
)

// fsGroupSupport says whether the kubelet applies fsGroup to a volume.
type fsGroupSupport int

const (
	unsure fsGroupSupport = iota
	applied
	ignored
)

// backing is what is known of the volume behind a claim.
type backing struct {
	fsGroup fsGroupSupport
	nfs     bool
	unread  bool   // the claim, or both its volume and its class
	why     string // completes "because ..."
	gid     string // the group that the volume's annotation gives every pod
}

func last[T any](list []T, wanted func(*T) bool) *T {
	for i := range slices.Backward(list) {
		if wanted(&list[i]) {
			return &list[i]
		}
	}
	return nil
}

// backingOf goes by the bound volume where that was read, else by the claim's class. claim may be nil.
func backingOf(claim *corev1.PersistentVolumeClaim, storage workload.Storage) backing {
	if claim == nil {
		return backing{unread: true, why: "the claim was not read"}
	}
	if volume := last(storage.Volumes, func(v *corev1.PersistentVolume) bool { return v.Name == claim.Spec.VolumeName }); volume != nil {
		found := ofVolume(volume, storage)
		found.gid = volume.Annotations["pv.beta.kubernetes.io/gid"]
		return found
	}
	class := last(storage.Classes, func(class *storagev1.StorageClass) bool {
		if named := claim.Spec.StorageClassName; named != nil {
			return class.Name == *named
		}
		return class.Annotations[workload.DefaultClassAnnotation] == "true"
	})
	if class == nil {
		return backing{unread: true, why: "its volume and its StorageClass were not read"}
	}
	// A provisioner may fill in a type of its own, so a class without one proves nothing.
	var hasFSType *bool
	if cmp.Or(class.Parameters["csi.storage.k8s.io/fstype"], class.Parameters["fsType"], class.Parameters["fstype"]) != "" {
		hasFSType = new(true)
	}
	return ofDriver(class.Provisioner, hasFSType, claim.Spec.AccessModes, storage)
}

func ofVolume(volume *corev1.PersistentVolume, storage workload.Storage) backing {
	switch spec := &volume.Spec; {
	case spec.NFS != nil:
		return backing{fsGroup: ignored, nfs: true, why: "it is an NFS export"}
	case spec.HostPath != nil:
		return backing{fsGroup: ignored, why: "it is a directory on the node"}
	case spec.CSI != nil:
		return ofDriver(spec.CSI.Driver, new(spec.CSI.FSType != ""), spec.AccessModes, storage)
	case spec.CephFS != nil, spec.Glusterfs != nil, spec.AzureFile != nil, spec.FlexVolume != nil:
		return backing{why: "that depends on how its shared file system is mounted"}
	}
	return backing{fsGroup: applied, why: "it is a disk of its own"}
}

// ofDriver mirrors the kubelet's supportsFSGroup.
func ofDriver(name string, hasFSType *bool, modes []corev1.PersistentVolumeAccessMode, storage workload.Storage) backing {
	found := backing{nfs: strings.Contains(name, "nfs") || strings.HasPrefix(name, "efs.")}
	driver := last(storage.Drivers, func(d *storagev1.CSIDriver) bool { return d.Name == name })
	if driver == nil {
		found.why = "no CSIDriver was read for " + name
		return found
	}
	policy := *cmp.Or(driver.Spec.FSGroupPolicy, new(storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy))
	found.why = fmt.Sprintf("its driver, %s, has the fsGroupPolicy %s", name, policy)
	switch single := slices.Contains(modes, corev1.ReadWriteOnce) || slices.Contains(modes, corev1.ReadWriteOncePod); {
	case policy == storagev1.FileFSGroupPolicy:
		found.fsGroup = applied
	case policy == storagev1.NoneFSGroupPolicy:
		found.fsGroup = ignored
	case !single:
		found.fsGroup, found.why = ignored, found.why+" and the volume is shared"
	case hasFSType == nil:
		found.why += " and the volume's fsType was not read"
	case *hasFSType:
		found.fsGroup = applied
	default:
		found.fsGroup, found.why = ignored, found.why+" and the volume has no fsType"
	}
	return found
}
