package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// mountScratch puts an emptyDir where that hides no shipped file and loses no data.
func (c failingContainer) mountScratch() []step {
	var fixes []step
	for _, dir := range c.mountPoints() {
		if c.isScratch(dir) {
			fix := c.mount("mount an emptyDir on "+dir, dir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
			fix.summary = summaryTemplate{"mount an emptyDir on %s", dir, "directories"}
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// mountClaim gives a claim to a directory that holds state.
func (c failingContainer) mountClaim() []step {
	dirs := c.mountPoints()
	i := slices.IndexFunc(dirs, c.isState)
	if i < 0 || c.pod.Bare() {
		return nil
	}
	w, name := c.pod.Workload, c.claimName(dirs[i])
	fix := c.mount("mount the new claim "+name+" on "+dirs[i], dirs[i],
		corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}})
	namespace := ""
	if !w.NamespaceAssumed {
		namespace = "  namespace: " + scalar(w.Namespace) + "\n"
	}
	fix.objects = []result.Object{{Kind: "PersistentVolumeClaim", Name: name, YAML: fmt.Sprintf(claimTemplate, scalar(name), namespace)}}
	fix.actions = []result.Action{{
		Stage: result.DataStage, Who: result.Developer, Undo: "delete the claim, once its files are saved",
		Do: "set the size of claim " + name + ", and create it; where pods are replaced by a rolling update, switch to Recreate, since only one node can mount it",
	}}
	if runsSeveralPods(w) {
		fix.harms = harm(result.BehaviourChanges, "the pods of %s would share claim %s, which one node at most can mount; give each a claim of its own, as a StatefulSet's volumeClaimTemplates do", w, name)
	}
	return []step{fix}
}

// ownClaim is for a program that must own the directory on which a claim is mounted. A claim that
// it has filled is its own already. A new one is root's, and the pod waits for a Job to hand that over.
func (c failingContainer) ownClaim() []step {
	if c.fault.Kind != model.FaultNotOwner || c.fault.Use != model.UseData || !hasShell(c.Container) {
		return nil
	}
	for _, mount := range c.VolumeMounts {
		if path.Clean(mount.MountPath) != c.fault.Path || mount.SubPathExpr != "" || !ownership.IsClaim(c.pod, mount.Name) {
			continue
		}
		name := unusedName(ownership.GuardPrefix+"-owner", func(name string) bool { return c.pod.Container(name) != nil })
		check := initContainer{Resources: c.Resources, Container: corev1.Container{
			Name: name, Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, SecurityContext: c.SecurityContext,
			Command: facts.OwnerCheck(mount.MountPath), VolumeMounts: []corev1.VolumeMount{mount},
		}}
		fix := inPod(fmt.Sprintf("add the init container %s, which stops the pod until its user owns %s", name, c.fault.Path), appendTo(initContainers, check))
		fix.notInSummary = true
		fix.openShiftOnly = fmt.Sprintf("on plain Kubernetes, %s would stop on a new claim until that is given to its user", c.Name)
		return []step{fix}
	}
	return nil
}

const claimTemplate = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: %s
%sspec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
`

func runsSeveralPods(w *workload.Workload) bool { return w.Kind == "DaemonSet" || w.Replicas > 1 }

func (c failingContainer) claimName(dir string) string {
	w := c.pod.Workload
	return unusedName(c.planner.uniqueName(w)+"-"+dnsLabel(path.Base(dir)), func(name string) bool {
		return c.pod.Inputs.Scope.Claims[workload.Key{Namespace: w.Namespace, Name: name}] != nil ||
			slices.ContainsFunc(c.pod.Spec().Volumes, func(v corev1.Volume) bool { return claimOf(v) == name })
	})
}

func claimOf(v corev1.Volume) string {
	if v.PersistentVolumeClaim == nil {
		return ""
	}
	return v.PersistentVolumeClaim.ClaimName
}

func (c failingContainer) mount(words, dir string, source corev1.VolumeSource) step {
	name := unusedName(cmp.Or(dnsLabel(dir), "scratch"), func(name string) bool {
		return slices.ContainsFunc(c.pod.Volumes(), func(v model.Volume) bool { return v.Name == name })
	})
	return inPod(words,
		appendTo(volumes, corev1.Volume{Name: name, VolumeSource: source}),
		appendTo(fieldAt[[]corev1.VolumeMount](c.Path(), "volumeMounts"), corev1.VolumeMount{Name: name, MountPath: dir}))
}

// mountPoints are the directories on which a volume would let the write through, and hide nothing.
func (c failingContainer) mountPoints() []string {
	fault := c.fault
	var dirs []string
	if blocker := fault.Blocker; blocker != nil && blocker.Type == model.Directory {
		dirs = append(dirs, blocker.Path)
	}
	dirs = distinct.Append(dirs, path.Dir(fault.Path))
	if fault.Directory {
		dirs = distinct.Append(dirs, fault.Path)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !c.canMountOver(dir) })
}

// isState reports whether a directory is known to be for what should last: data is
// written in it, or, unless its name says otherwise, it is a declared VOLUME or the user's home.
func (c failingContainer) isState(dir string) bool {
	if model.IsScratch(dir) {
		return slices.ContainsFunc(c.Faults(), func(f model.Fault) bool { return f.Use == model.UseData && f.Doubt == "" && model.Within(f.Path, dir) })
	}
	return slices.ContainsFunc(c.Faults(), func(f model.Fault) bool { return f.Use == model.UseData && model.Within(f.Path, dir) }) ||
		slices.ContainsFunc(c.Model.Config().Volumes, func(volume string) bool { return overlap(volume, dir) }) || dir == homeOf(c.pod, c.Container)
}

// isScratch reports whether there is evidence that nothing in a directory should last.
// A log or a PID file says that of its directory only if all that start-up writes there is known.
func (c failingContainer) isScratch(dir string) bool {
	switch fault := c.fault; {
	case c.isState(dir):
		return false
	case model.IsScratch(dir) || fault.Use == model.UseHome:
		return true
	case fault.Use != model.UseScratch && !model.IsScratch(fault.Path):
		return false
	default:
		return c.Trace.Understood || fault.Directory && dir == fault.Path
	}
}

// canMountOver reports whether a mount on dir would hide nothing that the image ships for use.
func (c failingContainer) canMountOver(dir string) bool {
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
			if !strings.HasSuffix(dir, "/run") || usable || !c.canMountOver(entry.Path) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

var notInName = lazy.Regexp(`[^a-z0-9]+`)

// dnsLabel turns text into a name that Kubernetes accepts, with room for a suffix.
func dnsLabel(text string) string {
	label := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(label[max(0, len(label)-56):], "-")
}

// unusedName returns base, with a number after it if that is taken.
func unusedName(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
