package remedy

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

// firstSteps returns the steps with which a strategy starts, before any fault is
// looked at. If it cannot start, the reason is empty where the strategy has no bearing.
func (r *strategy) firstSteps(pod *facts.Pod) (steps []step, failure string, ok bool) {
	if why := pod.Workload.Controller.NoGrant; why != "" && r.grants {
		return nil, why, false
	}
	steps = removeRefusedSysctls(pod)
	if r.simplifies {
		simpler := r.simplify(pod)
		if len(simpler) == 0 && r.custom() {
			return nil, "", false
		}
		steps = append(steps, simpler...)
	}
	if pod, ok = withFields(pod, steps); !ok {
		return nil, "", false
	}
	ids, failure, ok := r.setIdentity(pod)
	if !ok {
		return nil, failure, false
	}
	steps = append(steps, ids...)
	if r.prepare != nil {
		own, failure := r.prepare(pod)
		if failure != "" {
			return nil, failure, false
		}
		steps = append(steps, own...)
	}
	var fixed []scc.Field
	target := pod.Candidate(r.scc)
	for _, violation := range target.Violations {
		if fix, fixable := fixViolation(pod, violation.Field); fixable && violation.Injected == "" && !slices.Contains(fixed, violation.Field) {
			fixed, steps = append(fixed, violation.Field), append(steps, fix)
		}
	}
	steps = append(steps, fitInjected(target)...)
	for _, s := range steps {
		if err := pod.Workload.Refuses(s.fields...); err != nil {
			return nil, err.Error(), false
		}
	}
	return steps, "", true
}

// withFields returns the pod as the steps' edits to its template leave it.
func withFields(pod *facts.Pod, steps []step) (*facts.Pod, bool) {
	if len(steps) == 0 {
		return pod, true
	}
	edited := *pod.Workload
	edited.Template = *edited.Template.DeepCopy()
	for _, s := range steps {
		if result.ApplyEdits(&edited.Template, s.fields) != nil {
			return nil, false
		}
	}
	return facts.Gather(&edited, pod.Inputs), true
}

func (r *strategy) setIdentity(pod *facts.Pod) (steps []step, failure string, ok bool) {
	switch r.identity {
	case assigned:
		privilegedRoot := func(c *facts.Container) bool { return isPrivileged(c) && mayBeRoot(pod, c) }
		if i := slices.IndexFunc(pod.Containers, privilegedRoot); i >= 0 && r.grants {
			return nil, "container " + pod.Containers[i].Name + " is privileged, which does little for an assigned UID", false
		}
		return dropIDs(pod, r.grants), "", true
	case asWritten:
		return nil, "", true
	}
	return keepIDs(pod, r)
}

func isPrivileged(c *facts.Container) bool { return facts.IsTrue(c.Context.Privileged) }

// allFixable reports whether edits that take nothing from the application can meet every violation.
func allFixable(pod *facts.Pod, violations []scc.Violation, mayDropIDs bool) bool {
	for _, violation := range violations {
		switch violation.Field {
		case scc.RunAsUser, scc.FSGroup:
			if !mayDropIDs {
				return false
			}
		default:
			if _, fixable := fixViolation(pod, violation.Field); !fixable {
				return false
			}
		}
	}
	return true
}

// fixViolation removes a setting that asks for nothing in particular. Host
// access is the author's to give up, so never that.
func fixViolation(pod *facts.Pod, broken scc.Field) (step, bool) {
	var fix step
	switch broken {
	case scc.RunAsNonRoot:
		fix.words = "remove runAsNonRoot: false"
		for _, s := range allSettings(pod) {
			if facts.IsFalse(s.runAsNonRoot.value) {
				fix.fields = append(fix.fields, s.runAsNonRoot.remove())
			}
		}
	case scc.SELinuxOptions:
		return dropSELinuxLevel(pod)
	case scc.SeccompProfile:
		return dropDefaultSeccomp(pod)
	case scc.AllowPrivilegeEscalation:
		fix = step{words: "remove allowPrivilegeEscalation: true"}
		for _, c := range pod.Containers {
			if c.SecurityContext != nil && facts.IsTrue(c.SecurityContext.AllowPrivilegeEscalation) {
				fix.fields, fix.guess = append(fix.fields, escalationOf(c).remove()), fix.guess || !understood(pod, c)
			}
		}
	case scc.Capabilities:
		return respellCapabilities(pod)
	}
	return fix, len(fix.fields) > 0
}

func dropSELinuxLevel(pod *facts.Pod) (step, bool) {
	fix := step{words: "remove the fixed SELinux level"}
	for _, s := range allSettings(pod) {
		if label := s.seLinux.value; label != nil {
			if *label != (corev1.SELinuxOptions{Level: label.Level}) {
				return fix, false
			}
			fix.fields = append(fix.fields, s.seLinux.remove())
		}
	}
	return fix, len(fix.fields) > 0
}

// dropDefaultSeccomp is for the older SCCs, which allow no profile at all.
func dropDefaultSeccomp(pod *facts.Pod) (step, bool) {
	fix := step{words: "remove the seccomp profile"}
	for _, s := range allSettings(pod) {
		if profile := s.seccomp.value; profile != nil {
			if profile.Type != corev1.SeccompProfileTypeRuntimeDefault {
				return fix, false
			}
			fix.fields = append(fix.fields, s.seccomp.remove())
		}
	}
	return fix, len(fix.fields) > 0
}

// respellCapabilities mends CAP_NET_BIND_SERVICE, which a runtime accepts and an SCC does not.
func respellCapabilities(pod *facts.Pod) (step, bool) {
	fix := step{words: "spell the capability " + netBindService}
	for _, c := range pod.Containers {
		added := addedCapabilities(c)
		if slices.ContainsFunc(facts.CapabilityNames(added), func(name string) bool { return name != netBindService }) {
			return fix, false
		}
		if slices.ContainsFunc(added, func(name corev1.Capability) bool { return name != netBindService }) {
			fix.fields = append(fix.fields, addedCapabilitiesOf(c).set([]corev1.Capability{netBindService}))
		}
	}
	return fix, len(fix.fields) > 0
}

const netBindService = "NET_BIND_SERVICE"

// addedCapabilities are those that the author wrote.
func addedCapabilities(c *facts.Container) []corev1.Capability {
	if c.SecurityContext == nil || c.SecurityContext.Capabilities == nil {
		return nil
	}
	return c.SecurityContext.Capabilities.Add
}

// allowEscalationWhereImplied keeps an SCC from filling in allowPrivilegeEscalation:
// false, which the API server refuses on a privileged container.
func allowEscalationWhereImplied(pod *facts.Pod) ([]step, string) {
	var steps []step
	for _, c := range pod.Containers {
		implied := isPrivileged(c) || slices.Contains(addedCapabilities(c), "CAP_SYS_ADMIN")
		if implied && c.SecurityContext.AllowPrivilegeEscalation == nil {
			steps = append(steps, step{
				words:  "state that " + c.Name + " allows privilege escalation, as it does already",
				fields: []result.FieldEdit{escalationOf(c).set(new(true))}, essential: true,
			})
		}
	}
	return steps, ""
}

func enterUserNamespace(pod *facts.Pod) ([]step, string) {
	storage := ownership.IDMapping(pod)
	switch shared := facts.HostNamespaces(pod.Spec()); {
	case len(shared) > 0:
		return nil, "a pod with " + shared[0] + " cannot have one"
	case slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return len(c.VolumeDevices) > 0 }):
		return nil, "a pod with a block device cannot have one"
	case len(storage.OnNFS) > 0:
		return nil, "volume " + storage.OnNFS[0] + " is on NFS, which does not support one"
	case len(storage.Shared) > 0:
		return nil, "volume " + storage.Shared[0] + " is on shared storage, which seldom supports one"
	case pod.Inputs.ReleaseAssumed:
		return nil, "that needs OpenShift 4.20 or later, which is only assumed; if it is so, say --openshift 4.20"
	}
	enter := step{words: "set hostUsers: false", fields: []result.FieldEdit{hostUsers.set(new(false))}}
	if len(storage.Unread) > 0 {
		enter.guess = true
		enter.caveats = []string{"the storage behind " + list(storage.Unread) + " is not in the scan, and must not be NFS"}
	}
	return []step{enter}, ""
}
