package facts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// projection spells a ConfigMap, a Secret or a downward API volume as the projected volume that does the same.
func projection(v corev1.VolumeSource) corev1.ProjectedVolumeSource {
	only := func(mode *int32, part corev1.VolumeProjection) corev1.ProjectedVolumeSource {
		return corev1.ProjectedVolumeSource{DefaultMode: mode, Sources: []corev1.VolumeProjection{part}}
	}
	switch {
	case v.Projected != nil:
		return *v.Projected
	case v.ConfigMap != nil:
		return only(v.ConfigMap.DefaultMode, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: v.ConfigMap.LocalObjectReference, Items: v.ConfigMap.Items, Optional: v.ConfigMap.Optional,
		}})
	case v.Secret != nil:
		return only(v.Secret.DefaultMode, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v.Secret.SecretName}, Items: v.Secret.Items, Optional: v.Secret.Optional,
		}})
	case v.DownwardAPI != nil:
		return only(v.DownwardAPI.DefaultMode, corev1.VolumeProjection{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.DownwardAPI.Items}})
	}
	return corev1.ProjectedVolumeSource{}
}

func (p *Pod) projected(source corev1.Volume) model.Volume {
	parts := projection(source.VolumeSource)
	volume := model.Volume{Name: source.Name, Type: model.Projected, Group: p.Decision.Pod.FSGroup, Mode: modeOr(parts.DefaultMode, 0o644)}
	for _, part := range parts.Sources {
		switch {
		case part.ConfigMap != nil:
			p.configMap(part.ConfigMap.Name).project(&volume, part.ConfigMap.Items)
		case part.Secret != nil:
			p.secret(part.Secret.Name).project(&volume, part.Secret.Items)
		case part.DownwardAPI != nil:
			for _, item := range part.DownwardAPI.Items {
				volume.Files = append(volume.Files, model.VolumeFile{Path: item.Path, Mode: modeOr(item.Mode, volume.Mode), Unknown: true})
			}
		case part.ServiceAccountToken != nil:
			volume.Files = append(volume.Files, p.credential(part.ServiceAccountToken.Path, volume.Mode))
		case part.ClusterTrustBundle != nil:
			volume.Files = append(volume.Files, p.credential(part.ClusterTrustBundle.Path, volume.Mode))
		default:
			volume.MoreFiles = true
		}
	}
	return volume
}

// credential is a projected token, which the kubelet closes to all but the pod's
// fsGroup, and its user if every container has the same one.
func (p *Pod) credential(name string, mode model.Mode) model.VolumeFile {
	file := model.VolumeFile{Path: name, Mode: mode, Unknown: true}
	if p.Decision.Pod.FSGroup != nil {
		file.Mode = 0o600
	}
	differs := func(c *Container) bool { return c.Process.UID == nil || *c.Process.UID != *p.Containers[0].Process.UID }
	if len(p.Containers) > 0 && !slices.ContainsFunc(p.Containers, differs) {
		file.UID, file.Mode = *p.Containers[0].Process.UID, 0o600
	}
	return file
}

// keyed is what was read of a ConfigMap or a Secret.
type keyed struct {
	kind, name string
	keys       []string          // sorted
	content    map[string][]byte // nil for a Secret
	// complete is true if it was read, and nothing is going to add keys. One with none is there for a controller to fill.
	complete bool
}

func (p *Pod) configMap(name string) keyed {
	read := keyed{kind: "ConfigMap", name: name, content: map[string][]byte{}}
	configMap := p.Inputs.Scope.ConfigMaps[p.key(name)]
	if configMap == nil {
		return read
	}
	maps.Copy(read.content, configMap.BinaryData)
	for key, text := range configMap.Data {
		read.content[key] = []byte(text)
	}
	read.keys = slices.Sorted(maps.Keys(read.content))
	injected := configMap.Labels["config.openshift.io/inject-trusted-cabundle"] != "" || configMap.Annotations["service.beta.openshift.io/inject-cabundle"] != ""
	read.complete = len(read.keys) > 0 && !injected
	return read
}

func (p *Pod) secret(name string) keyed {
	keys := p.Inputs.Scope.SecretKeys[p.key(name)]
	return keyed{kind: "Secret", name: name, keys: keys, complete: len(keys) > 0}
}

// lacks reports whether a key is known to be missing. A name with a placeholder in it may become any.
func (k keyed) lacks(key string) bool {
	unfilled := func(name string) bool { return strings.Contains(name, "$") }
	return k.complete && !slices.Contains(k.keys, key) && !unfilled(key) && !slices.ContainsFunc(k.keys, unfilled)
}

// project adds the chosen items to a volume, or else all the keys.
func (k keyed) project(volume *model.Volume, items []corev1.KeyToPath) {
	if len(items) == 0 {
		volume.MoreFiles = volume.MoreFiles || !k.complete
		for _, key := range k.keys {
			items = append(items, corev1.KeyToPath{Key: key})
		}
	}
	for _, item := range items {
		if text, known := k.content[item.Key]; k.content == nil || !k.lacks(item.Key) {
			volume.Files = append(volume.Files, model.VolumeFile{
				Path: cmp.Or(item.Path, item.Key), Mode: modeOr(item.Mode, volume.Mode), Content: text, Unknown: !known,
			})
		}
	}
}

func modeOr(mode *int32, fallback model.Mode) model.Mode {
	if mode == nil {
		return fallback
	}
	return model.Mode(*mode & 0o777)
}

// closedVolumes doubts a program that was not followed, and is given a ConfigMap or a Secret of which it can read nothing.
func closedVolumes(c *Container, trace *model.Trace, volumes []model.Volume) (faults []model.Fault) {
	for _, mount := range c.Process.Mounts {
		i := slices.IndexFunc(volumes, func(v model.Volume) bool {
			return v.Name == mount.Volume && v.Type == model.Projected && v.Group == nil
		})
		if i < 0 || trace.Understood || slices.ContainsFunc(trace.Faults, func(f model.Fault) bool { return f.Volume == mount.Volume }) {
			continue
		}
		files := slices.Clone(volumes[i].Files)
		if volumes[i].MoreFiles {
			files = append(files, model.VolumeFile{Path: "*", Mode: volumes[i].Mode})
		}
		if len(files) == 0 || slices.ContainsFunc(files, func(file model.VolumeFile) bool { return file.Mode&0o004 != 0 }) {
			continue
		}
		if fault, closed := readsNone(c, volumes, mount, files); closed {
			fault.Actor, fault.Doubt = trace.Program, "the pod mounts it for this container, which was not seen to read it"
			faults = append(faults, fault)
		}
	}
	return faults
}

func readsNone(c *Container, volumes []model.Volume, mount model.Mount, files []model.VolumeFile) (fault model.Fault, closed bool) {
	view, err := imagescan.NewPod(volumes).View(c.Model, c.Process)
	if err != nil {
		return fault, false
	}
	if mount.SubPath != "" {
		files = []model.VolumeFile{{}}
	}
	for _, file := range slices.Backward(files) {
		if fault, closed = view.Check(model.Need{Kind: model.FaultRead, Path: path.Join("/", mount.Path, file.Path)}); !closed {
			break
		}
	}
	return fault, closed
}

// ConfigMapAt finds the ConfigMap, and the key of its data, that a container mounts as a file.
func (p *Pod) ConfigMapAt(c *Container, file string) (name, key string, ok bool) {
	for _, mount := range c.Process.Mounts {
		if !model.Within(file, path.Clean(mount.Path)) {
			continue
		}
		within := strings.TrimPrefix(path.Join("/", mount.SubPath, strings.TrimPrefix(file, path.Clean(mount.Path))), "/")
		for _, part := range projection(p.volumeSource(mount.Volume)).Sources {
			source, key := part.ConfigMap, within
			if source == nil {
				continue
			}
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
