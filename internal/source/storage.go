package source

import (
	storagev1 "k8s.io/api/storage/v1"
)

const machineConfigGroup = "machineconfiguration.openshift.io"

// isStorage reports whether an object says what a node does with a pod's volumes, or with its sysctls.
func isStorage(o object) bool {
	return o.is("StorageClass", storagev1.GroupName) || o.is("CSIDriver", storagev1.GroupName) || o.is("PersistentVolume", "") ||
		o.is("KubeletConfig", machineConfigGroup)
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
	case o.is("KubeletConfig", machineConfigGroup):
		for _, pattern := range o.node.All("spec", "kubeletConfig", "allowedUnsafeSysctls") {
			inv.KubeletSysctls = append(inv.KubeletSysctls, pattern.Value)
		}
	}
}
