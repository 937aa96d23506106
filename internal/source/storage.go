package source

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// DefaultClassAnnotation marks the StorageClass of the claims that name none.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// Storage is the objects that decide whether a claim's volume obeys fsGroup.
// Where two have the same kind and name, the later one counts.
type Storage struct {
	Classes []storagev1.StorageClass
	Drivers []storagev1.CSIDriver
	Volumes []corev1.PersistentVolume
}

// Append adds more objects after those that s has.
func (s *Storage) Append(more Storage) {
	s.Classes = append(s.Classes, more.Classes...)
	s.Drivers = append(s.Drivers, more.Drivers...)
	s.Volumes = append(s.Volumes, more.Volumes...)
}

// addStorage passes over an object that it cannot read. These only sharpen
// advice, so one full of placeholders must not fail a scan.
func (inv *Inventory) addStorage(o object) {
	switch {
	case o.is("StorageClass", storagev1.GroupName):
		appendDecoded(New(), o, "", &inv.Storage.Classes)
	case o.is("CSIDriver", storagev1.GroupName):
		appendDecoded(New(), o, "", &inv.Storage.Drivers)
	case o.is("PersistentVolume", ""):
		appendDecoded(New(), o, "", &inv.Storage.Volumes)
	}
}
