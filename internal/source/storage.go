package source

import (
	storagev1 "k8s.io/api/storage/v1"
)

func isStorage(o object) bool {
	return o.is("StorageClass", storagev1.GroupName) || o.is("CSIDriver", storagev1.GroupName) || o.is("PersistentVolume", "")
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
	default:
		inv.addKubeletConfig(o)
	}
}
