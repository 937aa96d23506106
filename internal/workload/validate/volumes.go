package validate

import (
	"path"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
)

func (c *checker) volumes() {
	names := map[string]bool{}
	for _, volume := range c.spec.Volumes {
		at, types := podSpec.Item("volumes", volume.Name), 0
		if c.hasClaimTemplate(volume.Name) { // which takes its place
			continue
		}
		c.name(at, volume.Name, names)
		for _, source := range reflect.ValueOf(volume.VolumeSource).Fields() {
			types += count(!source.IsNil())
		}
		c.refuse(types > 1, at, "has more than one type")
		switch {
		case volume.ConfigMap != nil:
			c.refuse(volume.ConfigMap.Name == "", at.Child("configMap"), "needs a name")
			c.files(at.Child("configMap"), volume.ConfigMap.DefaultMode, volume.ConfigMap.Items)
		case volume.Secret != nil:
			c.refuse(volume.Secret.SecretName == "", at.Child("secret"), "needs a secretName")
			c.files(at.Child("secret"), volume.Secret.DefaultMode, volume.Secret.Items)
		case volume.Projected != nil:
			c.projected(at.Child("projected"), volume.Projected)
		case volume.DownwardAPI != nil:
			c.files(at.Child("downwardAPI"), volume.DownwardAPI.DefaultMode, nil)
		case volume.PersistentVolumeClaim != nil:
			c.refuse(volume.PersistentVolumeClaim.ClaimName == "", at.Child("persistentVolumeClaim"), "needs a claimName")
		case volume.HostPath != nil:
			c.refuse(volume.HostPath.Path == "" || climbs(volume.HostPath.Path), at.Child("hostPath"), "needs a path, with no .. in it")
			if kind := volume.HostPath.Type; kind != nil {
				oneOf(c, at.Child("hostPath", "type"), ifSet(*kind), "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
			}
		}
	}
}

func (c *checker) projected(at result.Path, volume *corev1.ProjectedVolumeSource) {
	c.files(at, volume.DefaultMode, nil)
	for _, source := range volume.Sources {
		if source.ConfigMap != nil {
			c.files(at.Child("sources"), nil, source.ConfigMap.Items)
		}
		if source.Secret != nil {
			c.files(at.Child("sources"), nil, source.Secret.Items)
		}
	}
}

func (c *checker) files(at result.Path, mode *int32, items []corev1.KeyToPath) {
	c.mode(at.Child("defaultMode"), mode)
	for _, item := range items {
		c.mode(at.Child("items", "mode"), item.Mode)
		c.refuse(item.Path == "" || path.IsAbs(item.Path) || climbs(item.Path), at.Child("items"), "needs a relative path for %s, with no .. in it", item.Key)
	}
}

func (c *checker) mode(at result.Path, mode *int32) {
	if mode != nil {
		c.refuse(*mode < 0 || *mode > 0o777, at, "is %d, and a mode is from 0 to 511: write an octal one with a leading 0, as in 0755", *mode)
	}
}

func climbs(name string) bool { return slices.Contains(strings.Split(name, "/"), "..") }

func (c *checker) hasClaimTemplate(name string) bool {
	return slices.ContainsFunc(c.ClaimTemplates, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == name })
}

// hasVolume is true too where it cannot be told. The template of a Pod or a StatefulSet is checked only after webhooks have added theirs.
func (c *checker) hasVolume(name string) bool {
	for key := range c.Template.Annotations {
		if strings.Contains(key, "inject") && (c.Kind == "Pod" || c.Kind == "StatefulSet" || c.Controller.Name != "") {
			return true
		}
	}
	return c.unfilled(name) || c.hasClaimTemplate(name) ||
		slices.ContainsFunc(c.spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == name || c.unfilled(volume.Name) })
}

func (c *checker) mounts(container result.Path, own *corev1.Container) {
	paths := map[string]bool{}
	for _, mount := range own.VolumeMounts {
		at := container.Item("volumeMounts", mount.Name)
		c.refuse(!c.hasVolume(mount.Name), at, "names no volume of the pod")
		c.refuse(mount.MountPath == "", at, "needs a mountPath")
		c.refuse(mount.MountPath != "" && paths[mount.MountPath], at, "is a second mount at %s", mount.MountPath)
		paths[mount.MountPath] = true
		below := mount.SubPath + mount.SubPathExpr
		c.refuse(path.IsAbs(below) || climbs(below), at, "needs a relative subPath, with no .. in it")
		c.refuse(mount.SubPath != "" && mount.SubPathExpr != "", at, "has both subPath and subPathExpr")
		oneOf(c, at.Child("mountPropagation"), mount.MountPropagation, "None", "HostToContainer", "Bidirectional")
		privileged := own.SecurityContext != nil && isTrue(own.SecurityContext.Privileged) || len(c.Placeholders) > 0
		c.refuse(mount.MountPropagation != nil && *mount.MountPropagation == corev1.MountPropagationBidirectional && !privileged, at.Child("mountPropagation"),
			"is Bidirectional, which only a privileged container may have")
	}
	for _, device := range own.VolumeDevices {
		c.refuse(!c.hasVolume(device.Name), container.Item("volumeDevices", device.Name), "names no volume of the pod")
	}
}
