package verify

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
)

// notePodDifferences says what a pod would get on OpenShift, and does not get here.
func (v *verifier) notePodDifferences(pod *facts.Pod) {
	if v.Network {
		v.noteDifference("no SELinux label of the project's, no service account token and no Services")
	} else {
		v.noteDifference("no SELinux label of the project's, no service account token, and no network (--network gives one)")
	}
	if !v.engine.LimitsMemory {
		v.noteDifference("this engine cannot limit memory, so there was no limit")
	}
	if spec := pod.Spec(); spec.HostNetwork || spec.HostPID || spec.HostIPC {
		v.noteDifference("the pod asks for the node's namespaces, and had its own")
	}
	if facts.IsTrue(pod.Spec().ShareProcessNamespace) {
		v.noteDifference("the containers did not share a process namespace")
	}
	for _, volume := range pod.Volumes() {
		switch {
		case isReplaced(volume):
			v.noteDifference("volume %s was an empty directory that anyone may write", volume.Name)
		case volume.Type == model.Persistent:
			v.noteDifference("volume %s was empty, as at the first start", volume.Name)
		case volume.MoreFiles || slices.ContainsFunc(volume.Files, func(file model.VolumeFile) bool { return file.Unknown }):
			v.noteDifference("the files of volume %s are not known, and were missing or held a stand-in", volume.Name)
		}
	}
	for _, c := range pod.Containers {
		if c.Process.MoreEnv {
			v.noteDifference("%s takes variables from a ConfigMap or Secret that is not among the targets, and did not get them", c.Name)
		}
		if facts.IsTrue(c.Context.Privileged) {
			v.noteDifference("%s is privileged, and ran with the engine's default capabilities instead", c.Name)
		} else if withheld := v.withheld(c); len(withheld) > 0 {
			v.noteDifference("%s ran without %s, as only the engine's default capabilities are given", c.Name, strings.Join(withheld, ", "))
		}
		if c.Lifecycle != nil && c.Lifecycle.PostStart != nil {
			v.noteDifference("the postStart hook of %s was not run", c.Name)
		}
	}
}

func (v *verifier) withheld(c *facts.Container) []string {
	return slices.DeleteFunc(slices.Clone(c.Process.Capabilities), func(name string) bool { return slices.Contains(v.engine.Capabilities, name) })
}
