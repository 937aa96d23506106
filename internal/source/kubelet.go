package source

// addKubeletConfig keeps the unsafe sysctls that a KubeletConfig lets pods set.
func (inv *Inventory) addKubeletConfig(o object) {
	if o.is("KubeletConfig", "machineconfiguration.openshift.io") {
		for _, pattern := range o.node.All("spec", "kubeletConfig", "allowedUnsafeSysctls") {
			inv.KubeletSysctls = append(inv.KubeletSysctls, pattern.Value)
		}
	}
}
