package remedy

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
)

// simplify returns the steps that take from a pod what asks for privilege and needs none on OpenShift.
func (r *strategy) simplify(pod *facts.Pod) []step {
	steps := slices.Concat(r.removeTuningContainers(pod), claimExports(pod), r.dropInertCapabilities(pod))
	for i := range steps {
		// A generated SCC would allow the thing, so the search could not tell that the step counts.
		steps[i].simplifies, steps[i].essential = true, r.custom()
	}
	return steps
}

// keepsAll reports whether the plan leaves the pod all that its author asked for.
func (p *plan) keepsAll() bool {
	return !slices.ContainsFunc(p.steps, func(s step) bool { return s.simplifies })
}

// dropInertCapabilities removes the capabilities that a container adds and, not
// being root, cannot hold. CRI-O leaves the ambient set empty, so only a program
// with a file capability, or a setuid one, gets any.
func (r *strategy) dropInertCapabilities(pod *facts.Pod) []step {
	var steps []step
	for _, c := range pod.Containers {
		added := addedCapabilities(c)
		if len(added) == 0 || isPrivileged(c) || r.identity != assigned && mayBeRoot(pod, c) ||
			r.custom() && facts.IsTrue(c.SecurityContext.AllowPrivilegeEscalation) {
			continue
		}
		usable := append(fileCapabilities(c), netBindService)
		var kept []corev1.Capability
		var dropped []string
		for i, name := range facts.CapabilityNames(added) {
			if slices.Contains(usable, name) || name == "ALL" && len(usable) > 1 {
				kept = append(kept, added[i])
			} else {
				dropped = distinct.Append(dropped, name)
			}
		}
		if drop := dropCapabilities(pod, c, dropped, kept); len(dropped) > 0 && (len(drop.harms) == 0 || r.grantFree()) {
			steps = append(steps, drop)
		}
	}
	return steps
}

func dropCapabilities(pod *facts.Pod, c *facts.Container, dropped []string, kept []corev1.Capability) step {
	drop := step{
		words:  fmt.Sprintf("stop adding %s to %s, since only root would hold that", list(dropped), c.Name),
		fields: []result.FieldEdit{addedCapabilitiesOf(c).remove()},
	}
	if len(kept) > 0 {
		drop.fields[0] = addedCapabilitiesOf(c).set(kept)
	}
	special := without(dropped, facts.DefaultCapabilities)
	if mayBeRoot(pod, c) {
		drop.guess = !understood(pod, c)
		if drop.guess || len(special) > 0 {
			drop.openShiftOnly = fmt.Sprintf("on plain Kubernetes, %s may run as root, and would lose %s", c.Name, list(dropped))
		}
	}
	if unread(c) && len(special) > 0 {
		drop.harms = []result.Harm{{Kind: result.ImageNotRead, Message: fmt.Sprintf(
			"%s was not read, and a program in it that has %s as a file capability would no longer start", c.Image, list(special))}}
	}
	return drop
}

// fileCapabilities are those of the programs on a container's PATH. Start-up answers for any other that it runs.
func fileCapabilities(c *facts.Container) []string {
	if c.Model == nil {
		return nil
	}
	dirs := []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin"}
	for _, variable := range c.Model.Config().Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			dirs = distinct.Append(dirs, strings.Split(path, ":")...)
		}
	}
	var names []string
	for _, dir := range dirs {
		files, _ := c.Model.ReadDir(dir) // few images have them all
		for _, file := range files {
			names = distinct.Append(names, file.Capabilities...)
		}
	}
	return names
}

// without returns the items of a list that are not among some others.
func without[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(others, item) })
}
