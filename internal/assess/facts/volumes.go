package facts

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/scc"
)

// Volumes returns the pod's volumes as the kubelet sets them up.
func (p *Pod) Volumes() []model.Volume {
	_, volumes := p.injectedMounts()
	for _, claim := range p.Workload.ClaimTemplates {
		volumes = append(volumes, p.claimed(claim.Name))
	}
	for _, volume := range p.Spec().Volumes {
		// A claim template takes the place of a volume of its name.
		if !slices.ContainsFunc(volumes, func(v model.Volume) bool { return v.Name == volume.Name }) {
			volumes = append(volumes, p.volume(volume))
		}
	}
	return volumes
}

// volumeSource is empty for a claim template, and for a name that the pod does not have.
func (p *Pod) volumeSource(name string) corev1.VolumeSource {
	i := slices.IndexFunc(p.Spec().Volumes, func(v corev1.Volume) bool { return v.Name == name })
	if i < 0 || slices.ContainsFunc(p.Workload.ClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == name }) {
		return corev1.VolumeSource{}
	}
	return p.Spec().Volumes[i].VolumeSource
}

func (p *Pod) volume(source corev1.Volume) model.Volume {
	switch scc.VolumeType(source.VolumeSource) {
	case "emptyDir":
		return model.Volume{Name: source.Name, Type: model.Scratch, Group: p.Decision.Pod.FSGroup}
	case "configMap", "secret", "projected", "downwardAPI":
		return p.projected(source)
	case "persistentVolumeClaim", "ephemeral":
		if source.Ephemeral != nil && source.Ephemeral.VolumeClaimTemplate == nil { // it stands for a workspace, which others fill
			return model.Volume{Name: source.Name, Type: model.Persistent, Group: p.Decision.Pod.FSGroup, MoreFiles: true}
		}
		return p.claimed(source.Name)
	case "iscsi", "fc", "rbd", "awsElasticBlockStore", "azureDisk", "gcePersistentDisk", "cinder", "vsphere":
		return p.disk(source.Name)
	}
	return model.Volume{Name: source.Name, Type: model.Foreign}
}

// claimed takes a claim for a disk of its own, unless what was read of its storage says that fsGroup may not open it.
func (p *Pod) claimed(name string) model.Volume {
	claim, _ := p.Claim(name)
	b := BackingOf(claim, p.Inputs.Scope.Storage)
	if b.NFS || b.FSGroup == FSGroupIgnored || b.FSGroup == FSGroupUnsure && claim != nil && LooksShared(&claim.Spec) {
		return model.Volume{Name: name, Type: model.Foreign}
	}
	return p.disk(name)
}

func (p *Pod) disk(name string) model.Volume {
	if isReadOnly(p.volumeSource(name)) { // the kubelet then changes nothing
		return model.Volume{Name: name, Type: model.Persistent}
	}
	return model.Volume{Name: name, Type: model.Persistent, Group: p.Decision.Pod.FSGroup}
}

// isReadOnly reports whether a volume's source makes every mount of it read-only.
func isReadOnly(v corev1.VolumeSource) bool {
	return slices.Contains([]bool{
		v.Image != nil,
		v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ReadOnly,
		v.CSI != nil && IsTrue(v.CSI.ReadOnly),
		v.NFS != nil && v.NFS.ReadOnly,
		v.ISCSI != nil && v.ISCSI.ReadOnly,
		v.FC != nil && v.FC.ReadOnly,
		v.RBD != nil && v.RBD.ReadOnly,
		v.CephFS != nil && v.CephFS.ReadOnly,
		v.AzureFile != nil && v.AzureFile.ReadOnly,
		v.AzureDisk != nil && IsTrue(v.AzureDisk.ReadOnly),
		v.AWSElasticBlockStore != nil && v.AWSElasticBlockStore.ReadOnly,
		v.GCEPersistentDisk != nil && v.GCEPersistentDisk.ReadOnly,
		v.Cinder != nil && v.Cinder.ReadOnly,
	}, true)
}

// mountsToken mirrors the ServiceAccount admission plugin: the pod decides, or else its account.
func (p *Pod) mountsToken() bool {
	choice := p.Spec().AutomountServiceAccountToken
	if account := p.Inputs.Policy.ServiceAccount(p.Workload.Namespace, scc.AccountName(p.Spec())); account != nil {
		choice = cmp.Or(choice, account.AutomountServiceAccountToken)
	}
	return !IsFalse(choice)
}
