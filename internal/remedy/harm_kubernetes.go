package remedy

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
)

func onKubernetes(pod *facts.Pod) *facts.Pod { return facts.OnKubernetes(pod.Workload, pod.Inputs) }

// checkOnKubernetes judges the plan on the cluster being left. Edits to the pod can
// be kept from that cluster. Edits to an image cannot, so what they break is a harm.
func (p *plan) checkOnKubernetes() (found outcome) {
	was := onKubernetes(p.before)
	found.openShiftOnly = regressions(was, onKubernetes(p.after))
	if !p.rebuilds() {
		return found
	}
	// A manifest goes on naming a vendor's image until someone has built another from it.
	if slices.ContainsFunc(p.imageEdits(), func(edit result.ImageEdit) bool { return edit.Dockerfile == "" }) {
		inputs := p.after.Inputs
		inputs.Images = p.before.Inputs.Images
		for before, after := range containerPairs(was, facts.OnKubernetes(p.after.Workload, inputs)) {
			if why := gainedPrivilege(before, after); why != "" {
				found.openShiftOnly = distinct.Append(found.openShiftOnly, regressionMessage(before, why))
			}
		}
	}
	if len(found.openShiftOnly) > 0 {
		inputs := p.before.Inputs
		inputs.Images = p.after.Inputs.Images
		for _, why := range regressions(was, facts.OnKubernetes(p.before.Workload, inputs)) {
			found.harms = append(found.harms, harm(result.BreaksKubernetes, "%s", why)...)
		}
	}
	found.harms = append(found.harms, p.takenGroups(was)...)
	return found
}

// takenGroups finds the files that a program which was not followed would lose on plain Kubernetes.
func (p *plan) takenGroups(plain *facts.Pod) (harms []result.Harm) {
	changes := imageChanges(p.steps)
	for _, c := range plain.Containers {
		for _, change := range changes[c.Image] {
			if !followed(c) && c.Process.UID == nil && takesGroup(c, change) {
				harms = append(harms, harm(result.BreaksKubernetes, "%s", regressionMessage(c, "lose "+change.Path+", which it has through its group"))...)
			}
		}
	}
	return harms
}

// regressions compares two forms of a pod on plain Kubernetes, and gives the first way in which each container is worse off.
func regressions(was, now *facts.Pod) []string {
	var all []string
	if now.Spec().HostUsers != nil && was.Spec().HostUsers == nil {
		all = append(all, "on plain Kubernetes, the pod would need nodes that support user namespaces")
	}
	var onOldFiles, unedited map[string]string
	if ownership.HasClaims(now) && now.Inputs.Images != nil {
		if onOldFiles = newFailures(now, now.StartedAfter(was)); len(onOldFiles) > 0 {
			unedited = failuresOnReplacement(was)
		}
	}
	for before, after := range containerPairs(was, now) {
		var why string
		if refusal := now.KubeletRefusal(after); refusal != "" && was.KubeletRefusal(before) == "" {
			why = "be refused by the kubelet: " + refusal
		}
		why = cmp.Or(why, gainedPrivilege(before, after), changedStartUp(before, after), lostFiles(now, before, after))
		if failure := onOldFiles[after.Name]; why == "" && failure != "" && unedited[after.Name] == "" {
			why = "fail on the files that it has: " + failure
		}
		if why != "" {
			all = append(all, regressionMessage(before, why))
		}
	}
	return all
}

// regressionMessage makes a sentence. The functions below all return what completes its "would".
func regressionMessage(c *facts.Container, why string) string {
	return "on plain Kubernetes, " + c.Name + " would " + why
}

func gainedPrivilege(before, after *facts.Container) string {
	was, now := before.UID(), after.UID()
	gained := slices.DeleteFunc(slices.Clone(after.Process.Capabilities), func(name string) bool { return slices.Contains(before.Process.Capabilities, name) })
	switch {
	case ptr.Equal(was, now):
	case now == nil:
		return fmt.Sprintf("run as its image's USER, which was not read, and not as UID %d", *was)
	case was == nil:
		return fmt.Sprintf("run as UID %d, and not as its image's USER, which was not read", *now)
	case *now == 0:
		return fmt.Sprintf("run as root, and not as UID %d", *was)
	}
	switch {
	case staysRoot(before, after):
		return fmt.Sprintf("go on running as root, where it now switches to UID %d", *before.Owner())
	case len(gained) > 0:
		return "gain " + list(gained)
	case before.Process.NoNewPrivileges && !after.Process.NoNewPrivileges:
		return "be able to gain privileges"
	}
	return ""
}

// staysRoot reports whether a program that left root for an account of its own no longer does.
func staysRoot(before, after *facts.Container) bool {
	return ptr.Deref(before.Owner(), 0) != 0 && ptr.Deref(after.Owner(), -1) == 0
}

// changedStartUp compares what start-up does, and not only whether it ends well.
func changedStartUp(before, after *facts.Container) string {
	was, now := before.Trace, after.Trace
	if was == nil || now == nil {
		return ""
	}
	known := slices.Concat(was.Faults, was.Unchecked)
	for _, fault := range slices.Concat(now.Faults, now.Unchecked) {
		switch {
		case slices.ContainsFunc(known, func(f model.Fault) bool { return f.Same(fault) || deniedWithin(f, fault) }):
		case fault.Doubt != "":
			return "be at risk: " + rules.Message(fault)
		default:
			return "be denied: " + rules.Message(fault)
		}
	}
	switch {
	case now.OwnExits > was.OwnExits || was.Understood && endsInOtherProgram(was, now):
		return "end its start-up early"
	case ptr.Equal(before.UID(), after.UID()):
		return ""
	case was.ProgramUID == 0 && !now.Understood:
		return "no longer be root, and what it needs root for was not read"
	}
	// A file that has only moved, with HOME say, keeps its name.
	for _, name := range was.Writes {
		sameName := func(other string) bool { return path.Base(other) == path.Base(name) }
		if !model.IsScratch(name) && !slices.Contains(protectedPaths, name) && !slices.ContainsFunc(now.Writes, sameName) {
			return "no longer write " + name + " at start-up"
		}
	}
	return ""
}

// deniedWithin reports whether a write is denied in a directory that could not even be made before.
func deniedWithin(earlier, now model.Fault) bool {
	return earlier.Kind == model.FaultWrite && now.Kind == model.FaultWrite && earlier.Directory && model.Within(now.Path, earlier.Path) &&
		(earlier.Doubt == "" || now.Doubt != "")
}

// lostFiles finds the volumes that a container has only as its old user, or through a group that it loses.
func lostFiles(pod *facts.Pod, before, after *facts.Container) string {
	lasting := pod.LastingMounts(after)
	if was, now := before.Owner(), after.Owner(); len(lasting) > 0 && was != nil && now != nil && *was != *now {
		return fmt.Sprintf("run as UID %d, while the files on volume %s belong to UID %d", *now, lasting[0].Name, *was)
	}
	had, has := groupsOf(before), groupsOf(after)
	i := slices.IndexFunc(had, func(group int64) bool { return !slices.Contains(has, group) })
	if i < 0 || ptr.Deref(after.Owner(), -1) == 0 {
		return ""
	}
	for _, volume := range pod.Volumes() {
		closed := volume.Type == model.Projected &&
			(volume.Mode&0o004 == 0 || slices.ContainsFunc(volume.Files, func(f model.VolumeFile) bool { return f.Mode&0o004 == 0 }))
		if after.Mounts(volume.Name) && closed || slices.ContainsFunc(lasting, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }) {
			return fmt.Sprintf("lose group %d, which opens volume %s to it", had[i], volume.Name)
		}
	}
	if after.Model == nil {
		return fmt.Sprintf("lose group %d, and its image was not read", had[i])
	}
	return ""
}

// groupsOf counts the fsGroup even where the user is in that group anyway, since only it makes the kubelet open a volume.
func groupsOf(c *facts.Container) []int64 {
	groups := slices.Clone(c.Process.Groups)
	if c.Process.GID != nil && (c.Identity == nil || !ownGroup(c, *c.Process.GID)) {
		groups = append(groups, *c.Process.GID)
	}
	return groups
}

// ownGroup reports whether the container's user has that primary group without being told.
func ownGroup(c *facts.Container, group int64) bool {
	own, err := c.Model.Identify(model.Process{UID: c.Process.UID})
	return err == nil && own.GID == group
}
