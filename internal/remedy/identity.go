package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
)

func unread(c *facts.Container) bool { return c.Model == nil || c.Model.Gap() != "" }

// understood reports whether the container's start-up can be followed to its end.
func understood(pod *facts.Pod, c *facts.Container) bool {
	if c.Model == nil {
		return false
	}
	trace := c.Trace
	if trace == nil { // the pod is rejected
		trace = new(imagescan.NewPod(pod.Volumes()).Start(c.Model, model.Process{
			Command: c.Process.Command, Args: c.Process.Args, Env: c.Process.Env, Mounts: c.Process.Mounts, Capabilities: facts.DefaultCapabilities,
		}))
	}
	return trace.Understood && trace.Unread == ""
}

// dropIDs removes runAsUser, runAsGroup and fsGroup together: runAsGroup alone
// would pass admission, and cost the pod group 0.
func dropIDs(pod *facts.Pod, underCustomSCC bool) []step {
	var drop step
	var names []string
	for _, s := range allSettings(pod) {
		for _, id := range []setting[int64]{s.runAsUser, s.runAsGroup} {
			if id.value != nil {
				drop.fields, names = append(drop.fields, id.remove()), distinct.Append(names, id.path[len(id.path)-1].Key)
			}
		}
	}
	if context := pod.Spec().SecurityContext; context != nil && context.FSGroup != nil {
		drop.fields, names = append(drop.fields, fsGroup.remove()), append(names, "fsGroup")
	}
	var steps []step
	if len(names) > 0 {
		drop.words = "remove " + list(names)
		drop.guess = slices.ContainsFunc(pod.Containers, unread)
		drop.essential = underCustomSCC
		steps = append(steps, drop)
	}
	for _, c := range pod.Containers {
		if names := beyondNetBind(c); underCustomSCC && len(names) > 0 && mayBeRoot(pod, c) {
			steps = append(steps, loseCapabilities(pod, c, names))
		}
	}
	return steps
}

// loseCapabilities has no edit. It says what becomes of capabilities that only root holds.
func loseCapabilities(pod *facts.Pod, c *facts.Container, names []string) step {
	lose := step{guess: true, essential: true}
	text := fmt.Sprintf("as an assigned UID, %s holds %s only in programs that have it as a file capability", c.Name, list(names))
	if ownUID(pod, c) == nil { // it may never have held them
		lose.caveats = []string{text}
	} else {
		lose.harms = harm(result.BehaviourChanges, "%s", text)
	}
	return lose
}

func beyondNetBind(c *facts.Container) []string {
	return slices.DeleteFunc(facts.CapabilityNames(addedCapabilities(c)), func(name string) bool { return name == netBindService })
}

// ownUID is who a container runs as on plain Kubernetes, or nil if an image that was not read decides.
func ownUID(pod *facts.Pod, c *facts.Container) *int64 {
	if asked := pod.AskedUID(c); asked != nil || c.Model == nil || unread(c) && c.Model.Config().User == "" {
		return asked
	}
	identity, err := c.Model.Identify(model.Process{})
	if err != nil {
		return nil
	}
	return &identity.UID
}

// checksNonRoot reports whether the author, rather than an SCC, set runAsNonRoot.
func checksNonRoot(pod *facts.Pod, c *facts.Container) bool {
	return facts.IsTrue(cmp.Or(containerSettings(c).runAsNonRoot.value, podSettings(pod).runAsNonRoot.value))
}

func mayBeRoot(pod *facts.Pod, c *facts.Container) bool {
	uid := ownUID(pod, c)
	return (uid == nil || *uid == 0) && !checksNonRoot(pod, c)
}

// wantsRoot reports whether the author asks for root, or for capabilityFixes that only root holds.
func wantsRoot(pod *facts.Pod, c *facts.Container) bool {
	return mayBeRoot(pod, c) && (pod.AskedUID(c) != nil || isPrivileged(c) || len(beyondNetBind(c)) > 0)
}

func asksForRoot(pod *facts.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return wantsRoot(pod, c) })
}

// dataUser is the user to whom a container that starts as root switches, if it does and has files that last.
func dataUser(pod *facts.Pod, c *facts.Container) *int64 {
	if uid := ownUID(pod, c); uid == nil || *uid != 0 || len(pod.LastingMounts(c)) == 0 {
		return nil
	}
	if owner := onKubernetes(pod).Container(c.Name).Owner(); owner != nil && *owner != 0 {
		return owner
	}
	return nil
}

// keepIDs has each container run as the user that it asks for, said outright, so
// that no SCC assigns another.
func keepIDs(pod *facts.Pod, r *strategy) (steps []step, failure string, ok bool) {
	uids := make([]*int64, len(pod.Containers))
	var main *int64 // the first that is not root
	anyRoot := false
	for i, c := range pod.Containers {
		if uids[i] = ownUID(pod, c); r.identity == ownUser {
			uids[i] = cmp.Or(dataUser(pod, c), uids[i])
		}
		switch {
		case wantsRoot(pod, c) && r.identity == ownUser:
			return nil, "container " + c.Name + " asks for root, or for what only root can use", false
		case wantsRoot(pod, c):
			uids[i], anyRoot = new(int64(0)), true
		case uids[i] != nil && *uids[i] == 0:
			anyRoot = true
		case main == nil:
			main = uids[i]
		}
	}
	switch {
	case r.identity == ownOrRoot && !anyRoot:
		return nil, "", false
	case r.identity == ownOrRoot:
		return slices.Concat(stateUIDs(pod, uids), rootCapabilities(pod, uids, r)), "", true
	case main == nil && anyRoot:
		return nil, "its image's own user is root", false
	case main == nil:
		return nil, "", r.custom() // an fsGroup alone can be kept
	}
	for i, uid := range uids {
		if uid == nil || *uid == 0 {
			uids[i] = main
		}
	}
	steps = stateUIDs(pod, uids)
	if r.scc == pod.Inputs.Policy.Release().NonRootSCC() && (pod.Spec().SecurityContext == nil || pod.Spec().SecurityContext.FSGroup == nil) {
		// nonroot assigns no fsGroup, and a volume without one is root's.
		steps = append(steps, step{words: fmt.Sprintf("set fsGroup: %d", *main), fields: []result.FieldEdit{fsGroup.set(main)}, essential: true})
	}
	return steps, "", true
}

// stateUIDs writes runAsUser where it is missing: once if all agree, else on each container.
func stateUIDs(pod *facts.Pod, uids []*int64) []step {
	var steps []step
	alike := !slices.ContainsFunc(uids, func(uid *int64) bool { return uid == nil || uids[0] == nil || *uid != *uids[0] })
	alike = alike && pod.Workload.Refuses(podSettings(pod).runAsUser.set(nil)) == nil
	for i, c := range pod.Containers {
		if uids[i] == nil || pod.AskedUID(c) != nil {
			continue
		}
		settings, where := containerSettings(c), " on "+c.Name
		if alike {
			settings, where = podSettings(pod), ""
		}
		if !alike || len(steps) == 0 {
			steps = append(steps, step{
				words: fmt.Sprintf("set runAsUser: %d%s", *uids[i], where), fields: []result.FieldEdit{settings.runAsUser.set(uids[i])}, essential: true,
			})
		}
		if gid := discardedGroup(c); gid != nil {
			steps = append(steps, step{
				words:  fmt.Sprintf("set runAsGroup: %d on %s, as CRI-O ignores the group in USER", *gid, c.Name),
				fields: []result.FieldEdit{containerSettings(c).runAsGroup.set(gid)},
			})
		}
	}
	return steps
}

// discardedGroup is the numeric group of a USER such as 1001:0, which Docker honours.
func discardedGroup(c *facts.Container) *int64 {
	if c.Model == nil || c.Process.GID != nil {
		return nil
	}
	_, group, _ := strings.Cut(c.Model.Config().User, ":")
	if gid, err := strconv.ParseInt(group, 10, 64); err == nil {
		return &gid
	}
	return nil
}

// rootCapabilities gives back the runtime's default capabilities, which a
// generated SCC drops, to root containers that may do more than what was read.
func rootCapabilities(pod *facts.Pod, uids []*int64, r *strategy) []step {
	var steps []step
	for i, c := range pod.Containers {
		if !r.custom() || uids[i] == nil || *uids[i] != 0 || isPrivileged(c) {
			continue
		}
		switch {
		case !understood(pod, c):
		case runsToCompletion(pod, c):
			continue
		case r.minimalCapabilities:
			steps = append(steps, step{essential: true, harms: harm(result.BehaviourChanges,
				"%s gets only the capabilities that its start-up needs; what it does later was not read", c.Name)})
			continue
		}
		var dropped []corev1.Capability
		if c.SecurityContext != nil && c.SecurityContext.Capabilities != nil {
			dropped = c.SecurityContext.Capabilities.Drop
		}
		names := facts.CapabilityNames(dropped)
		kept := slices.DeleteFunc(slices.Clone(facts.DefaultCapabilities), func(name string) bool {
			return slices.Contains(names, name) || slices.Contains(names, "ALL")
		})
		if keep := addCapabilities(c, kept...); len(keep.fields) > 0 {
			keep.words, keep.essential = "list the default capabilities that "+c.Name+" has on plain Kubernetes", true
			steps = append(steps, keep)
		}
	}
	return steps
}

// runsToCompletion reports whether a container is meant to end, so that its start-up is all that it does.
func runsToCompletion(pod *facts.Pod, c *facts.Container) bool {
	if c.Init {
		return c.RestartPolicy == nil
	}
	return pod.Spec().RestartPolicy == corev1.RestartPolicyNever || pod.Spec().RestartPolicy == corev1.RestartPolicyOnFailure
}
