package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
)

// scratchPath matches the places whose files nobody expects to last.
var scratchPath = regexp.MustCompile(`^/(var/)?(run|lock)(/|$)|/\.?(tmp|temp|cache|logs?)(/|$)`)

// mountScratch puts an emptyDir where that hides no shipped file and loses no data.
func (c patient) mountScratch() []step {
	fault := c.fault
	if fault.Use == model.UseData || fault.Use == "" && !scratchPath.MatchString(fault.Path) {
		return nil
	}
	var dirs []string
	if blocker := fault.Blocker; blocker != nil && blocker.Type == model.Directory {
		dirs = append(dirs, blocker.Path)
	}
	dirs = addOnce(dirs, path.Dir(fault.Path))
	if fault.Directory {
		dirs = addOnce(dirs, fault.Path)
	}
	var cures []step
	for _, dir := range dirs {
		if !c.coverable(dir) {
			continue
		}
		name := c.volumeName(dir)
		mounts := fieldAt[[]corev1.VolumeMount](c.Path(), "volumeMounts")
		cure := inPod("mount an emptyDir on "+dir,
			appendTo(volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}),
			appendTo(mounts, corev1.VolumeMount{Name: name, MountPath: dir}))
		cure.gist = gist{"mount an emptyDir on %s", dir, "directories"}
		cures = append(cures, cure)
	}
	return cures
}

// coverable reports whether a mount on dir would hide nothing that the image ships for use.
func (c patient) coverable(dir string) bool {
	if isSystem(dir) && !slices.Contains([]string{"/tmp", "/var/tmp", "/run", "/var/run"}, dir) {
		return false
	}
	entries, err := c.Model.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	for _, entry := range entries {
		switch entry.Type {
		case model.Regular:
			if content, err := c.Model.ReadFile(entry.Path); err != nil || len(content) > 0 {
				return false
			}
		case model.Directory:
			// /run is made to be lost at boot. Elsewhere an empty directory may be expected.
			usable := entry.Mode&0o022 != 0 && path.Base(entry.Path) != "lock"
			if !strings.HasSuffix(dir, "/run") || usable || !c.coverable(entry.Path) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// dnsLabel turns text into a name that Kubernetes accepts, with room for a suffix.
func dnsLabel(text string) string {
	label := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(label[max(0, len(label)-56):], "-")
}

func (c patient) volumeName(dir string) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(c.pod.Volumes(), func(v model.Volume) bool { return v.Name == name })
	}
	base := cmp.Or(dnsLabel(dir), "scratch")
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
