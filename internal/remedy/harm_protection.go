package remedy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// protection is a setting by which an author confines a container.
type protection struct {
	name string
	in   func(*facts.Pod, *facts.Container) bool
}

var protections = []protection{
	{"its read-only root", func(_ *facts.Pod, c *facts.Container) bool {
		return c.SecurityContext != nil && facts.IsTrue(c.SecurityContext.ReadOnlyRootFilesystem)
	}},
	{"allowPrivilegeEscalation: false", func(_ *facts.Pod, c *facts.Container) bool {
		return c.SecurityContext != nil && facts.IsFalse(c.SecurityContext.AllowPrivilegeEscalation)
	}},
	{"runAsNonRoot", checksNonRoot},
	{"its seccomp profile", func(pod *facts.Pod, c *facts.Container) bool {
		profile := cmp.Or(containerSettings(c).seccomp.value, podSettings(pod).seccomp.value)
		return profile != nil && profile.Type != corev1.SeccompProfileTypeUnconfined
	}},
	{"its own SELinux level, which keeps other pods from its files or lets chosen ones share them", func(pod *facts.Pod, c *facts.Container) bool {
		label := cmp.Or(containerSettings(c).seLinux.value, podSettings(pod).seLinux.value)
		return label != nil && label.Level != ""
	}},
}

// protectionHarms finds the protections that the plan removes, and the code that it makes writable.
func (p *plan) protectionHarms() (harms []result.Harm) {
	changes := imageChanges(p.steps)
	for was, now := range containerPairs(p.before, p.after) {
		for _, protection := range protections {
			if protection.in(p.before, was) && !protection.in(p.after, now) {
				harms = append(harms, harm(result.ProtectionLost, "%s would lose %s", was.Name, protection.name)...)
			}
		}
		for _, change := range changes[was.Image] {
			if change.Op != model.OpShare || change.Access&model.Write == 0 {
				continue
			}
			if code := exposedCode(was, change); code != "" {
				harms = append(harms, harm(result.ProtectionLost, "%s could rewrite %s, which it cannot today", was.Name, code)...)
			}
		}
		if losesSudo(was, now) {
			harms = append(harms, harm(result.BehaviourChanges, "%s asks for privilege escalation and has sudo, which would stop working", was.Name)...)
		}
	}
	return harms
}

// losesSudo is for a program that was not followed. In one that was, the denial shows.
func losesSudo(was, now *facts.Container) bool {
	if unread(was) || followed(now) || was.SecurityContext == nil || !facts.IsTrue(was.SecurityContext.AllowPrivilegeEscalation) || !now.Process.NoNewPrivileges {
		return false
	}
	return slices.ContainsFunc([]string{"/usr/bin/sudo", "/usr/bin/doas"}, func(name string) bool {
		file, err := was.Model.Stat(name)
		return err == nil && file.Mode&model.Setuid != 0
	})
}

var codeSuffixes = strings.Fields(".class .jar .js .mjs .php .pl .pm .py .rb .sh .so .war")

// exposedCode returns code that a change lets group 0 rewrite, and that the image's own user cannot.
// Whoever may write a directory may replace all that it holds.
func exposedCode(c *facts.Container, change model.Change) string {
	if !change.Recursive {
		dir, err := c.Model.Stat(change.Path)
		own, unknown := c.Model.Identify(model.Process{})
		if err != nil || unknown != nil || mayWrite(own, dir) {
			return ""
		}
	}
	return protectedCode(c, change.Path)
}

func mayWrite(user model.Identity, file model.File) bool {
	return user.UID == 0 || file.UID == user.UID || file.Mode&0o002 != 0 || file.Mode&0o020 != 0 && slices.Contains(user.Groups, file.GID)
}

// protectedCode returns a program or a source file below dir that the image's own user may not write, if there is one.
func protectedCode(c *facts.Container, dir string) string {
	own, err := c.Model.Identify(model.Process{})
	if err != nil || own.UID == 0 {
		return ""
	}
	return findCode(c, dir, func(file model.File) bool { return !mayWrite(own, file) })
}

// findCode returns the first program or source file below dir that is wanted, if there is one.
func findCode(c *facts.Container, dir string, wanted func(model.File) bool) string {
	for dirs := []string{dir}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := c.Model.ReadDir(dirs[0]) // one that cannot be listed holds none that is known
		for _, file := range entries {
			switch {
			case file.Type == model.Directory:
				dirs = append(dirs, file.Path)
			case file.Type == model.Regular && wanted(file) && (file.Mode&0o111 != 0 || slices.Contains(codeSuffixes, path.Ext(file.Path))):
				return file.Path
			}
		}
	}
	return ""
}
