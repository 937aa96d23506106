package remedy

import (
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// skeleton are the files that useradd puts in every home, and that no application depends on.
var skeleton = []string{".bash_logout", ".bash_profile", ".bashrc", ".cache", ".cshrc", ".profile", ".tcshrc", ".wget-hsts"}

// moveHome gives HOME a value, where it is only / for want of one.
func (c failingContainer) moveHome() []step {
	if c.fault.Use != model.UseHome || c.Trace.Identity.Home != "/" {
		return nil
	}
	if home := homeOf(c.pod, c.Container); holdsState(c.pod, c.Container, home) {
		return []step{keepHome(c.Container, home)}
	}
	own, hasSettings := ownHome(c.Container)
	home := cmp.Or(own, "/home/app")
	inImage := c.inImage("set HOME to "+home+", and let group 0 write there", model.Change{Op: model.OpSetEnv, Name: "HOME", Value: home})
	inImage.summary = summaryTemplate{"make %s its HOME", home, "directories"}
	if own == "" {
		inImage.changes = append(inImage.changes, model.Change{Op: model.OpMakeDir, Path: home})
	} else {
		inImage.changes = append(inImage.changes, model.Change{Op: model.OpShare, Path: home, Access: model.Read | model.Write | model.Execute, Recursive: hasSettings})
	}
	var fixes []step
	if !c.Process.ReadOnlyRoot {
		fixes = append(fixes, inImage)
	}
	switch {
	case !hasSettings:
		fixes = append(fixes, inPod("set HOME to /tmp", setEnv(c.Container, "HOME", "/tmp")))
	case c.Process.ReadOnlyRoot: // another HOME would leave the image's settings behind
		fixes = append(fixes, keepHome(c.Container, own))
	}
	return fixes
}

// homeHarms finds the settings that a plan leaves behind by giving HOME another value.
func (p *plan) homeHarms() (harms []result.Harm) {
	for was, now := range containerPairs(p.before, p.after) {
		if unread(was) || now.Identity == nil || !slices.ContainsFunc(p.cleared, func(o obstacle) bool { return o.container == was.Name && o.fault.Use == model.UseHome }) {
			continue
		}
		if own, hasSettings := ownHome(was); hasSettings && own == homeOf(p.before, was) && now.Identity.Home != own {
			harms = append(harms, harm(result.BehaviourChanges, "with HOME=%s, %s no longer finds the settings in %s", now.Identity.Home, was.Name, own)...)
		}
	}
	return harms
}

func keepHome(c *facts.Container, home string) step {
	return inPod("set HOME to "+home+", as it is on plain Kubernetes", setEnv(c, "HOME", home))
}

// homeOf is the HOME that a container's program has on plain Kubernetes. It is empty if that is not known.
func homeOf(pod *facts.Pod, c *facts.Container) string {
	if c.Model == nil {
		return ""
	}
	plain := onKubernetes(pod).Container(c.Name)
	identity, err := c.Model.Identify(model.Process{UID: plain.Owner(), Env: c.Process.Env})
	if err != nil {
		return ""
	}
	return path.Clean(identity.Home)
}

// holdsState reports whether a home has a lasting volume or a declared VOLUME in it, or lies on one.
func holdsState(pod *facts.Pod, c *facts.Container, home string) bool {
	if !path.IsAbs(home) || isSystem(home) {
		return false
	}
	places := slices.Clone(c.Model.Config().Volumes)
	for _, mount := range pod.LastingMounts(c) {
		places = append(places, mount.MountPath)
	}
	return slices.ContainsFunc(places, func(dir string) bool { return overlap(dir, home) })
}

func overlap(a, b string) bool {
	return model.Within(path.Clean(a), path.Clean(b)) || model.Within(path.Clean(b), path.Clean(a))
}

// ownHome returns the home of the image's own user, if that is worth keeping,
// and whether it holds anything of the application's.
func ownHome(c *facts.Container) (home string, hasSettings bool) {
	own, err := c.Model.Identify(model.Process{})
	if err != nil || isSystem(path.Clean(own.Home)) {
		return "", false
	}
	entries, err := c.Model.ReadDir(own.Home)
	hasSettings = slices.ContainsFunc(entries, func(file model.File) bool { return !slices.Contains(skeleton, path.Base(file.Path)) })
	if err != nil || !hasSettings && own.UID == 0 {
		return "", false
	}
	return own.Home, hasSettings
}
