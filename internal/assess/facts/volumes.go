package facts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/scc"
)

// Volumes returns the pod's volumes as the kubelet sets them up.
func (p *Pod) Volumes() []model.Volume {
	var volumes []model.Volume
	for _, claim := range p.Workload.ClaimTemplates {
		volumes = append(volumes, p.claimed(claim.Name, claim.Spec.AccessModes))
	}
	for _, volume := range p.Spec().Volumes {
		// A claim template takes the place of a volume of its name.
		if !slices.ContainsFunc(volumes, func(v model.Volume) bool { return v.Name == volume.Name }) {
			volumes = append(volumes, p.volume(volume))
		}
	}
	return volumes
}

func (p *Pod) volume(source corev1.Volume) model.Volume {
	volume := model.Volume{Name: source.Name, Type: model.Projected, Group: p.Decision.Pod.FSGroup}
	switch scc.VolumeType(source.VolumeSource) {
	case "emptyDir":
		volume.Type = model.Scratch
	case "configMap":
		volume.Mode = modeOr(source.ConfigMap.DefaultMode, 0o644)
		p.projectConfigMap(&volume, source.ConfigMap.Name, source.ConfigMap.Items)
	case "secret":
		volume.Mode = modeOr(source.Secret.DefaultMode, 0o644)
		p.projectSecret(&volume, source.Secret.SecretName, source.Secret.Items)
	case "projected":
		volume.Mode = modeOr(source.Projected.DefaultMode, 0o644)
		for _, part := range source.Projected.Sources {
			switch {
			case part.ConfigMap != nil:
				p.projectConfigMap(&volume, part.ConfigMap.Name, part.ConfigMap.Items)
			case part.Secret != nil:
				p.projectSecret(&volume, part.Secret.Name, part.Secret.Items)
			default:
				volume.MoreFiles = true
			}
		}
	case "downwardAPI":
		volume.Mode, volume.MoreFiles = modeOr(source.DownwardAPI.DefaultMode, 0o644), true
	case "persistentVolumeClaim":
		var modes []corev1.PersistentVolumeAccessMode
		if claim := p.Inputs.Scope.Claims[p.key(source.PersistentVolumeClaim.ClaimName)]; claim != nil {
			modes = claim.Spec.AccessModes
		}
		return p.claimed(source.Name, modes)
	case "ephemeral", "iscsi", "fc", "rbd", "awsElasticBlockStore", "azureDisk", "gcePersistentDisk", "cinder", "vsphere":
		volume.Type = model.Persistent
	default:
		return model.Volume{Name: source.Name, Type: model.Foreign}
	}
	return volume
}

// claimed follows the default fsGroupPolicy, which leaves shared storage as it is.
func (p *Pod) claimed(name string, modes []corev1.PersistentVolumeAccessMode) model.Volume {
	if slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany) {
		return model.Volume{Name: name, Type: model.Foreign}
	}
	return model.Volume{Name: name, Type: model.Persistent, Group: p.Decision.Pod.FSGroup}
}

func (p *Pod) projectConfigMap(volume *model.Volume, name string, items []corev1.KeyToPath) {
	var content map[string][]byte
	if configMap := p.Inputs.Scope.ConfigMaps[p.key(name)]; configMap != nil {
		content = map[string][]byte{}
		maps.Copy(content, configMap.BinaryData)
		for key, text := range configMap.Data {
			content[key] = []byte(text)
		}
	}
	project(volume, items, slices.Sorted(maps.Keys(content)), content != nil, content)
}

// ConfigMapAt finds the ConfigMap, and the key of its data, that a container mounts as a file.
func (p *Pod) ConfigMapAt(c *Container, file string) (name, key string, ok bool) {
	for _, mount := range c.Process.Mounts {
		i := slices.IndexFunc(p.Spec().Volumes, func(v corev1.Volume) bool { return v.Name == mount.Volume })
		if i < 0 || !model.Within(file, path.Clean(mount.Path)) {
			continue
		}
		within := strings.TrimPrefix(path.Join("/", mount.SubPath, strings.TrimPrefix(file, path.Clean(mount.Path))), "/")
		for _, source := range configMapsOf(p.Spec().Volumes[i]) {
			key := within
			if j := slices.IndexFunc(source.Items, func(item corev1.KeyToPath) bool { return item.Path == within }); j >= 0 {
				key = source.Items[j].Key
			}
			if configMap := p.Inputs.Scope.ConfigMaps[p.key(source.Name)]; configMap != nil && configMap.Data[key] != "" {
				return source.Name, key, true
			}
		}
	}
	return "", "", false
}

func configMapsOf(volume corev1.Volume) (all []corev1.ConfigMapProjection) {
	if source := volume.ConfigMap; source != nil {
		all = append(all, corev1.ConfigMapProjection{LocalObjectReference: source.LocalObjectReference, Items: source.Items})
	}
	if volume.Projected != nil {
		for _, part := range volume.Projected.Sources {
			if part.ConfigMap != nil {
				all = append(all, *part.ConfigMap)
			}
		}
	}
	return all
}

func (p *Pod) projectSecret(volume *model.Volume, name string, items []corev1.KeyToPath) {
	keys, known := p.Inputs.Scope.SecretKeys[p.key(name)]
	project(volume, items, keys, known, nil)
}

// project adds the chosen items of a ConfigMap or a Secret, or else all its keys.
func project(volume *model.Volume, items []corev1.KeyToPath, keys []string, keysKnown bool, content map[string][]byte) {
	if len(items) == 0 {
		volume.MoreFiles = volume.MoreFiles || !keysKnown
		for _, key := range keys {
			items = append(items, corev1.KeyToPath{Key: key})
		}
	}
	for _, item := range items {
		text, known := content[item.Key]
		volume.Files = append(volume.Files, model.VolumeFile{
			Path: cmp.Or(item.Path, item.Key), Mode: modeOr(item.Mode, volume.Mode), Content: text, Unknown: !known,
		})
	}
}

func modeOr(mode *int32, fallback model.Mode) model.Mode {
	if mode == nil {
		return fallback
	}
	return model.Mode(*mode & 0o777)
}
