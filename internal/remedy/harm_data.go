package remedy

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
)

// keepData adds the steps without which a claim that is full would be missed, or
// would not do for a second start. What none of them mends, the check finds.
func (p *plan) keepData() *plan {
	try := func(s step) *plan {
		if next := p.plus(s); p.reachesSameProgram(next) && !blocked(next.after) {
			return next
		}
		return p
	}
	for _, move := range ownership.Moves(p.before, p.after) {
		if c := p.after.Container(move.Container); move.IntoSubdirectory() && canGuard(c) {
			p = try(guard(p.after, c, move))
		}
	}
	for was, now := range containerPairs(p.before, p.after) {
		if home := p.lostHome(was, now); home != "" {
			p = try(keepHome(now, home))
		}
	}
	if ownership.HasClaims(p.after) && len(failuresOnReplacement(p.after)) > 0 {
		keep := keepModes()
		keep.notInSummary = true
		if next := try(keep); len(failuresOnReplacement(next.after)) == 0 {
			p = next
		}
	}
	return p
}

func keepModes() step {
	return inPod("set fsGroupChangePolicy: OnRootMismatch, so that the next mount leaves modes alone", fsGroupChangePolicy.set(corev1.FSGroupChangeOnRootMismatch))
}

func hasShell(c *facts.Container) bool {
	_, err := c.Model.Stat("/bin/sh")
	return err == nil
}

// canGuard reports whether the image has a shell, and the mounts need no variable whose value would have to be copied.
func canGuard(c *facts.Container) bool {
	_, all := mountVariables(c)
	return hasShell(c) && all
}

var variableReference = lazy.Regexp(`\$\(([^)]*)\)`)

// mountVariables returns the variables in a container's subPathExprs that are fields of the pod, and whether all are.
func mountVariables(c *facts.Container) (variables []corev1.EnvVar, all bool) {
	for _, mount := range c.VolumeMounts {
		for _, match := range variableReference.FindAllStringSubmatch(mount.SubPathExpr, -1) {
			i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == match[1] })
			if i < 0 || c.Env[i].ValueFrom == nil || c.Env[i].ValueFrom.FieldRef == nil {
				return nil, false
			}
			variables = distinct.Append(variables, c.Env[i])
		}
	}
	return variables, true
}

// guardScript uses nothing but the shell, which is all that an image is known to have.
const guardScript = `cd %[1]s && for f in *; do case $f in %[2]s|lost+found|'*') ;; *) echo "move $f and the rest of %[1]s into %[2]s first" >&2; exit 1;; esac; done`

// initContainer is a container that leaves empty resources out, as a person would.
type initContainer struct {
	corev1.Container
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// guard stops the pod while data lies in the directory that a variable has left, so that it never starts empty beside it.
func guard(pod *facts.Pod, c *facts.Container, move ownership.Move) step {
	name := unusedName(ownership.GuardPrefix, func(name string) bool { return pod.Container(name) != nil })
	check := initContainer{Resources: c.Resources, Container: corev1.Container{
		Name: name, Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, SecurityContext: c.SecurityContext,
		Command: []string{"/bin/sh", "-c", fmt.Sprintf(guardScript, move.From, path.Base(move.To))},
	}}
	check.Env, _ = mountVariables(c)
	for _, mount := range c.VolumeMounts {
		if mount.Name == move.Volume {
			check.VolumeMounts = append(check.VolumeMounts, mount)
		}
	}
	s := inPod(fmt.Sprintf("add the init container %s, which stops the pod while data is left in %s", name, move.From), appendTo(initContainers, check))
	s.guards, s.notInSummary = &move, true
	s.openShiftOnly = fmt.Sprintf("on plain Kubernetes, %s would stop until its data is moved to %s", c.Name, move.To)
	return s
}

// lostHome returns a container's home, if lasting files lie there and it would look for them under another.
func (p *plan) lostHome(was, now *facts.Container) string {
	mounts := p.before.LastingMounts(was)
	if unread(was) || len(mounts) == 0 || now.Identity == nil {
		return ""
	}
	home := homeOf(p.before, was)
	onVolume := slices.ContainsFunc(mounts, func(mount corev1.VolumeMount) bool { return overlap(mount.MountPath, home) })
	// Root sets HOME anew when it switches user. A program that was followed shows where it writes.
	if !onVolume || isSystem(home) || path.Clean(now.Identity.Home) == home || now.Identity.UID == 0 || followed(now) && p.movedFile(was, now) == "" {
		return ""
	}
	return home
}

// movedFile returns a file that start-up kept on a lasting volume, and now makes anew somewhere else.
func (p *plan) movedFile(was, now *facts.Container) string {
	earlier := onKubernetes(p.before).Container(was.Name)
	if earlier.Trace == nil || now.Trace == nil {
		return ""
	}
	moves := ownership.Moves(p.before, p.after)
	for _, name := range earlier.Trace.Writes {
		_, _, stored := p.before.Stored(earlier, name)
		if !stored || slices.Contains(now.Trace.Writes, name) || slices.ContainsFunc(moves, func(m ownership.Move) bool { return model.Within(name, m.From) }) {
			continue
		}
		if slices.ContainsFunc(now.Trace.Writes, func(other string) bool {
			return path.Base(other) == path.Base(name) && !slices.Contains(earlier.Trace.Writes, other)
		}) {
			return name
		}
	}
	return ""
}

// dataHarms takes every claim to be full, and finds what the edited pod would miss.
func (p *plan) dataHarms() (harms []result.Harm) {
	add := func(format string, arguments ...any) {
		harms = append(harms, harm(result.DataNotFound, format, arguments...)...)
	}
	for _, move := range ownership.Moves(p.before, p.after) {
		guarded := slices.ContainsFunc(p.steps, func(s step) bool { return s.guards != nil && *s.guards == move })
		switch {
		case p.before.Bare() && !p.setsInImage(move.Variable):
			add("%s moves from %s to %s, and a pod with data in the old place would start empty; scan its manifest to get a remedy that carries the data over", move.Variable, move.From, move.To)
		case p.setsInImage(move.Variable):
			add("%s moves from %s to %s for every user of the image, and one with data in the old place would start empty", move.Variable, move.From, move.To)
		case move.Volume != "" && !guarded:
			add("%s moves from %s to %s, so %s would start empty beside the data on volume %s", move.Variable, move.From, move.To, move.Container, move.Volume)
		}
		if what := move.LeftBehind(p.after); what != "" {
			add("%s moves from %s to %s, and %s still refers to the old place", move.Variable, move.From, move.To, what)
		}
	}
	for was, now := range containerPairs(p.before, p.after) {
		if len(p.before.LastingMounts(was)) == 0 {
			continue
		}
		if home := p.lostHome(was, now); home != "" {
			add("%s would no longer have %s as its HOME, where a volume keeps its files", was.Name, home)
		} else if name := p.movedFile(was, now); name != "" {
			add("%s would no longer find %s, and would make it anew in another place", was.Name, name)
		} else if was.WorkingDir != now.WorkingDir && !followed(now) {
			add("%s would work in %s, so a relative path to its volumes would lead elsewhere", was.Name, now.WorkingDir)
		}
	}
	return harms
}

func (p *plan) setsInImage(variable string) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool {
		return slices.ContainsFunc(s.changes, func(change model.Change) bool { return setsVariable(change) && change.Name == variable })
	})
}

// secondStartHarms starts the edited pod again on what its first start left. A
// container that fails in that way on plain Kubernetes too does not count against the plan.
func (p *plan) secondStartHarms() (harms []result.Harm) {
	compare := func(when string, failures func(*facts.Pod) map[string]string) {
		now := failures(p.after)
		if len(now) == 0 {
			return
		}
		already := failures(onKubernetes(p.before))
		for _, c := range p.after.Containers {
			if now[c.Name] != "" && already[c.Name] == "" {
				harms = append(harms, harm(result.SecondStartFails, "%s, %s", when, now[c.Name])...)
			}
		}
	}
	if ownership.HasClaims(p.after) {
		compare("in the next pod, on the claims that the first one filled", failuresOnReplacement)
	}
	if len(harms) == 0 && len(p.after.Spec().Volumes) > len(p.before.Spec().Volumes) && p.after.Spec().RestartPolicy != corev1.RestartPolicyNever {
		compare("after a restart, on the files that the new volume keeps", func(pod *facts.Pod) map[string]string { return newFailures(pod, pod.Restarted()) })
	}
	return harms
}

func failuresOnReplacement(pod *facts.Pod) map[string]string {
	return newFailures(pod, pod.StartedAfter(pod))
}

// newFailures says, by container, what stops a later start and did not stop the first.
func newFailures(first, later *facts.Pod) map[string]string {
	failures := map[string]string{}
	for was, now := range containerPairs(first, later) {
		if fault, found := now.NewFailure(was); found {
			failures[now.Name] = rules.Message(fault)
		} else if was.Trace != nil && now.Trace != nil && now.Trace.OwnExits > was.Trace.OwnExits {
			failures[now.Name] = "the start-up of " + now.Name + " ends in an error of its own"
		}
	}
	return failures
}
