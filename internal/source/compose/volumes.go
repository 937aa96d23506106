package compose

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/compose-spec/compose-go/v2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/workload"
)

const engineSocket = "/var/run/docker.sock"

var (
	// nodePath matches what is mounted to reach the host itself. Any other folder of the host only keeps data, as a claim would.
	nodePath = lazy.Regexp(`^/$|^/(boot|dev|etc|lib|lib64|proc|run|sys|usr|var/run|var/log|var/lib/(docker|containerd|containers|kubelet))(/|$)|\.sock$`)
	// settingsPath matches where a container only reads what is mounted.
	settingsPath = lazy.Regexp(`^/(usr/local/)?etc/|^/docker-entrypoint`)
	notInName    = lazy.Regexp(`[^a-z0-9]+`)
)

func (c *conversion) setVolumes() {
	volumes := c.config.Volumes
	for _, from := range c.config.VolumesFrom {
		name, _, _ := strings.Cut(from, ":")
		volumes = slices.Concat(volumes, c.Services[name].Volumes)
	}
	for _, volume := range volumes {
		c.addVolume(volume)
	}
	for _, tmpfs := range c.config.Tmpfs {
		target, _, _ := strings.Cut(tmpfs, ":")
		c.addVolume(types.ServiceVolumeConfig{Type: types.VolumeTypeTmpfs, Target: target})
	}
	for _, device := range c.config.Devices {
		c.mount(hostPath(device.Source), corev1.VolumeMount{MountPath: cmp.Or(device.Target, device.Source)})
	}
	if c.config.UseAPISocket {
		c.mount(hostPath(engineSocket), corev1.VolumeMount{MountPath: engineSocket})
	}
	for _, config := range c.config.Configs {
		c.addConfig(types.FileReferenceConfig(config))
	}
	for _, secret := range c.config.Secrets {
		c.addSecret(types.FileReferenceConfig(secret))
	}
}

// mount names the volume after its path, so that it keeps its name in each environment.
func (c *conversion) mount(source corev1.VolumeSource, at corev1.VolumeMount) {
	if slices.ContainsFunc(c.container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == at.MountPath }) {
		return
	}
	at.Name = nameFor(at.MountPath)
	if slices.ContainsFunc(c.pod.Volumes, func(v corev1.Volume) bool { return v.Name == at.Name }) {
		at.Name = fmt.Sprint(at.Name, "-", len(c.pod.Volumes))
	}
	c.pod.Volumes = append(c.pod.Volumes, corev1.Volume{Name: at.Name, VolumeSource: source})
	c.container.VolumeMounts = append(c.container.VolumeMounts, at)
}

func nameFor(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return cmp.Or(strings.Trim(name[max(0, len(name)-56):], "-"), "root")
}

// objectName is that of the ConfigMap, Secret or claim which only this service has, at that path.
func (c *conversion) objectName(target string) string {
	return nameFor(c.config.Name) + "-" + nameFor(target)
}

func hostPath(name string) corev1.VolumeSource {
	return corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: name}}
}

func claim(name string) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
}

func (c *conversion) addVolume(volume types.ServiceVolumeConfig) {
	at := corev1.VolumeMount{MountPath: path.Clean(volume.Target), ReadOnly: volume.ReadOnly}
	switch source := filepath.ToSlash(volume.Source); {
	case volume.Type == types.VolumeTypeTmpfs:
		c.mount(corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}, at)
	case volume.Type == types.VolumeTypeImage:
		c.mount(corev1.VolumeSource{Image: &corev1.ImageVolumeSource{Reference: source}}, at)
	case source == "" && c.isUnderSourceCode(at.MountPath): // it only keeps a part of the image from being hidden
	case source == "":
		c.mount(corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}, at)
	case c.unset.in(source) && strings.HasSuffix(at.MountPath, ".sock"):
		c.mount(hostPath(at.MountPath), at)
	case volume.Type != types.VolumeTypeBind:
		c.mount(claim(nameFor(source)), at)
	case c.isSourceCode(volume):
		c.leave("it mounts its own source code at %s, so it is judged with the copy in its image", at.MountPath)
	case c.holds(volume.Source):
		c.addProjectFiles(volume.Source, at)
	case source == "/etc/localtime", source == "/etc/timezone":
		c.leave("it mounts the host's %s, and is judged without that; set TZ instead", source)
	case nodePath.MatchString(source):
		c.mount(hostPath(source), at)
	default:
		c.mount(claim(c.objectName(at.MountPath)), at)
	}
}

// isSourceCode reports whether a mount is the build context, or a folder above it, as a developer mounts for reloading.
func (c *conversion) isSourceCode(volume types.ServiceVolumeConfig) bool {
	if c.config.Build == nil || volume.Type != types.VolumeTypeBind || !c.holds(volume.Source) {
		return false
	}
	relative, err := filepath.Rel(volume.Source, c.config.Build.Context)
	return err == nil && filepath.IsLocal(relative)
}

func (c *conversion) isUnderSourceCode(target string) bool {
	return slices.ContainsFunc(c.config.Volumes, func(v types.ServiceVolumeConfig) bool {
		return c.isSourceCode(v) && strings.HasPrefix(target, path.Clean(v.Target)+"/")
	})
}

// addProjectFiles makes a ConfigMap of a text file, or of a folder of settings. Anything else is data, and gets a claim.
func (c *conversion) addProjectFiles(source string, at corev1.VolumeMount) {
	info, err := os.Stat(source)
	dir, top := source, "."
	if err == nil && !info.IsDir() {
		dir, top = filepath.Split(source)
		at.SubPath = top
	}
	if err == nil && (!info.IsDir() || at.ReadOnly || settingsPath.MatchString(at.MountPath)) {
		if texts, items := c.readTexts(dir, top); len(items) > 0 {
			c.addConfigMap(mounted{File: c.asNamed(source)}, texts, items, at)
			return
		}
	}
	c.mount(claim(c.objectName(at.MountPath)), at)
}

// configMapLimit is the most that the API server lets a ConfigMap hold.
const configMapLimit = 1 << 20

// readTexts returns the files at or below top, or nothing if they do not fit a ConfigMap.
func (c *conversion) readTexts(dir, top string) (map[string]string, []corev1.KeyToPath) {
	texts, left := map[string]string{}, int64(configMapLimit)
	var items []corev1.KeyToPath
	err := fs.WalkDir(os.DirFS(dir), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		if left -= info.Size(); left < 0 || !info.Mode().IsRegular() || !c.holds(file) {
			return fs.ErrInvalid
		}
		content, err := input.ReadFile(file)
		if err == nil && (!utf8.Valid(content) || slices.Contains(content, 0)) {
			return fs.ErrInvalid
		}
		item := corev1.KeyToPath{Key: strings.ReplaceAll(name, "/", "_"), Path: name}
		if info.Mode()&0o100 != 0 {
			item.Mode = new(int32(0o755))
		}
		texts[item.Key], items = string(content), append(items, item)
		return err
	})
	if err != nil {
		return nil, nil
	}
	return texts, items
}

func (c *conversion) addConfigMap(origin mounted, texts map[string]string, items []corev1.KeyToPath, at corev1.VolumeMount) {
	name := c.objectName(at.MountPath)
	c.ConfigMaps[name] = &workload.ConfigMap{ConfigMap: &corev1.ConfigMap{Data: texts}, Origin: origin}
	c.ConfigMaps[name].Name = name
	c.mount(configMap(name, items), at)
}

func configMap(name string, items []corev1.KeyToPath) corev1.VolumeSource {
	return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Items: items}}
}

// oneFile gives the mount and the item of a config or a secret, which anyone may read unless it has a mode.
func oneFile(file types.FileReferenceConfig, dir string) (corev1.VolumeMount, []corev1.KeyToPath) {
	target := cmp.Or(file.Target, file.Source)
	if !path.IsAbs(target) {
		target = path.Join(dir, target)
	}
	mode := *cmp.Or(file.Mode, new(types.FileMode(0o444)))
	key := path.Base(target)
	return corev1.VolumeMount{MountPath: target, SubPath: key, ReadOnly: true}, []corev1.KeyToPath{{Key: key, Path: key, Mode: new(int32(mode & 0o777))}}
}

func (c *conversion) addConfig(file types.FileReferenceConfig) {
	at, items := oneFile(file, "/")
	config := c.Configs[file.Source]
	origin, _ := c.origin.find("configs")
	if config.File != "" && c.holds(config.File) {
		dir, name := filepath.Split(config.File)
		texts, _ := c.readTexts(dir, name)
		config.Content, origin.File, origin.Line = texts[name], c.asNamed(config.File), 0
	}
	if config.Content == "" { // it is kept elsewhere
		c.mount(configMap(c.objectName(at.MountPath), items), at)
		return
	}
	c.addConfigMap(mounted(origin), map[string]string{at.SubPath: config.Content}, items, at)
}

func (c *conversion) addSecret(file types.FileReferenceConfig) {
	at, items := oneFile(file, "/run/secrets")
	name := c.objectName(at.MountPath)
	c.SecretKeys[name] = []string{at.SubPath}
	c.mount(corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, Items: items}}, at)
}
