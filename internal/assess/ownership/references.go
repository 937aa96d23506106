package ownership

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
)

// LeftBehind names something in the edited pod that still refers to the place that the data leaves. It is empty if nothing does.
func (m Move) LeftBehind(pod *facts.Pod) string {
	if m.Volume == "" && !model.Within(m.To, m.From) {
		return "" // nothing is stored there, and the directory goes on serving others
	}
	volume, from, _ := pod.Stored(pod.Container(m.Container), m.From)
	for _, c := range pod.Containers {
		if isGuard(c) {
			continue
		}
		var places []string // the old directory, as this container sees it
		if c.Name == m.Container {
			places = append(places, m.From)
		}
		for _, mount := range c.Process.Mounts {
			switch top := path.Join("/", mount.SubPath); {
			case mount.Volume != volume:
			case model.Within(from, top):
				places = append(places, path.Join(mount.Path, strings.TrimPrefix(from, top)))
			case model.Within(top, from):
				return "the mount on " + mount.Path + " of " + c.Name
			}
		}
		for _, place := range places {
			if what := m.referenceIn(pod, c, place); what != "" {
				return what + " of " + c.Name
			}
		}
	}
	return ""
}

func (m Move) referenceIn(pod *facts.Pod, c *facts.Container, old string) string {
	moved := m.To
	if model.Within(m.To, m.From) {
		moved = path.Join(old, strings.TrimPrefix(m.To, m.From))
	}
	stale := func(name string) bool { return model.Within(name, old) && !model.Within(name, moved) }
	for _, mount := range c.VolumeMounts {
		if dir := path.Clean(mount.MountPath); dir != old && stale(dir) {
			return "the mount on " + dir
		}
	}
	texts := textsOf(pod, c, c.Name != m.Container)
	for _, what := range slices.Sorted(maps.Keys(texts)) {
		if slices.ContainsFunc(pathsIn(texts[what]), stale) {
			return what
		}
	}
	if c.Trace != nil && slices.ContainsFunc(c.Trace.Writes, func(name string) bool { return name != old && stale(name) }) {
		return "the start-up"
	}
	return ""
}

// absolutePath also finds one that is joined to an option, as in -D/data, or is a default, as in ${DIR:-/data}.
var absolutePath = lazy.Regexp(`(?:^|[^\w./-]|-[a-zA-Z]?)(/[\w./@+-]*)`)

func pathsIn(text string) (paths []string) {
	for _, match := range absolutePath.FindAllStringSubmatch(text, -1) {
		paths = append(paths, path.Clean(match[1]))
	}
	return paths
}

// textsOf returns the texts that may tell a container where files are, by what they are called.
// The entrypoint of the container whose variable moves is known to follow it, so its script is left out.
func textsOf(pod *facts.Pod, c *facts.Container, withEntrypoint bool) map[string]string {
	texts := map[string]string{"the command": strings.Join(slices.Concat(c.Command, c.Args), " "), "the working directory": c.WorkingDir}
	if c.Trace != nil {
		if texts["the command"] += " " + strings.Join(c.Trace.Argv, " "); withEntrypoint {
			texts["the command"] = withScripts(c, texts["the command"])
		}
	}
	for name, value := range environment(c) {
		if name != "HOME" {
			texts["the variable "+name] = value
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe != nil && probe.Exec != nil {
			texts["a probe"] += " " + withScripts(c, strings.Join(probe.Exec.Command, " "))
		}
	}
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil && hook.Exec != nil {
				texts["a lifecycle hook"] += " " + withScripts(c, strings.Join(hook.Exec.Command, " "))
			}
		}
	}
	for _, volume := range pod.Volumes() {
		for _, file := range volume.Files {
			if c.Mounts(volume.Name) {
				texts["the mounted file "+file.Path] += " " + string(file.Content)
			}
		}
	}
	return texts
}

// withScripts adds to a command the text of the image's scripts that it names, by path or on PATH.
func withScripts(c *facts.Container, command string) string {
	if c.Model == nil {
		return command
	}
	names, texts := pathsIn(command), []string{command}
	for dir := range strings.SplitSeq(environment(c)["PATH"], ":") {
		for word := range strings.FieldsSeq(command) {
			names = append(names, path.Join(dir, word))
		}
	}
	for _, name := range names {
		if content, err := c.Model.ReadFile(name); err == nil && (bytes.HasPrefix(content, []byte("#!")) || path.Ext(name) == ".sh") {
			texts = append(texts, string(content))
		}
	}
	return strings.Join(texts, "\n")
}
