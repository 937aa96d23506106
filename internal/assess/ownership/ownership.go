// Package ownership says what the files on a workload's claims need when the UID
// that uses them changes. It never looks at the files, and always says so.
package ownership

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// AfterEdit returns a plan for each claim whose user an edit changes.
func AfterEdit(before, after *facts.Pod) []result.DataPlan {
	return plans(after, false, func(i int) *int64 {
		was := before.Containers[i]
		if asked := before.AskedUID(was); asked != nil {
			return asked
		}
		if before.Decision.Admitted && was.Process.UID == nil {
			return was.UID()
		}
		return lastUID(before, was)
	})
}

// SinceLastRun returns a plan for each claim that another UID used last: the old
// range's, or that of the pods that run now.
func SinceLastRun(pod *facts.Pod) []result.DataPlan {
	moved := pod.World.FromUIDRange.Max != 0
	if !pod.Decision.Admitted || !moved && len(pod.Workload.Observed.Pods) == 0 {
		return nil
	}
	return plans(pod, moved, func(i int) *int64 { return lastUID(pod, pod.Containers[i]) })
}

// lastUID is who a container ran as until now, or nil if that is not known.
func lastUID(pod *facts.Pod, c *facts.Container) *int64 {
	if from := pod.World.FromUIDRange; from.Max != 0 {
		if pod.AskedUID(c) != nil || c.Process.UID == nil || *c.Process.UID != pod.Allocation.UIDs.Min {
			return nil // the range never chose its UID
		}
		return &from.Min
	}
	if len(pod.Workload.Observed.Pods) == 0 {
		return nil
	}
	if uid, ok := pod.Workload.Observed.Pods[0].UIDs[c.Name]; ok {
		return &uid
	}
	if c.Model == nil || c.Model.Gap() != "" {
		return nil
	}
	if own, err := c.Model.Identify(model.Process{}); err == nil {
		return &own.UID
	}
	return nil
}

// handover is one claim passing from one UID to another.
type handover struct {
	pod       *facts.Pod
	container *facts.Container
	claim     string // for a StatefulSet's template, that of the first replica
	perPod    bool
	readOnly  bool
	from, to  int64
	backing   backing
	moved     bool // the project's range has changed
}

func plans(pod *facts.Pod, moved bool, previous func(container int) *int64) []result.DataPlan {
	var all []result.DataPlan
	var seen []string
	for i, c := range slices.Backward(pod.Containers) { // the application comes before its init containers
		for _, mount := range c.VolumeMounts {
			h := handover{pod: pod, container: c, moved: moved}
			claim := h.findClaim(mount.Name)
			if h.claim == "" || slices.Contains(seen, h.claim) {
				continue
			}
			from, to := previous(i), c.UID()
			if from == nil || to == nil || *from == *to || *to == 0 {
				continue
			}
			h.from, h.to, h.backing = *from, *to, backingOf(claim, pod.World.Scope.Storage)
			seen, all = append(seen, h.claim), append(all, h.plan())
		}
	}
	return all
}

// findClaim names the claim behind a volume, if there is one, and returns it if it was read.
func (h *handover) findClaim(volume string) *corev1.PersistentVolumeClaim {
	w := h.pod.Workload
	var template *corev1.PersistentVolumeClaim
	if i := slices.IndexFunc(w.ClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == volume }); i >= 0 {
		h.claim, h.perPod, template = volume+"-"+w.Name+"-0", true, &w.ClaimTemplates[i]
	} else if i := slices.IndexFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume && v.PersistentVolumeClaim != nil }); i >= 0 {
		source := w.Template.Spec.Volumes[i].PersistentVolumeClaim
		h.claim, h.readOnly = source.ClaimName, source.ReadOnly
	}
	if claim := h.pod.World.Scope.Claims[workload.Key{Namespace: w.Namespace, Name: h.claim}]; claim != nil {
		return claim
	}
	return template
}

// mustOwn reports whether the program refuses a data directory that it does not own, whatever the mode.
func (h *handover) mustOwn() bool {
	if trace := h.container.Trace; trace != nil && trace.Understood && trace.Program != "" {
		return strings.Contains(strings.ToLower(trace.Program), "postgres")
	}
	return slices.ContainsFunc(h.container.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return strings.Contains(mount.MountPath, "postgres") || strings.Contains(mount.MountPath, "pgsql")
	})
}

func (h *handover) plan() result.DataPlan {
	plan := result.DataPlan{Claim: h.claim}
	advice, why := h.choose(&plan)
	claim := "claim " + h.claim
	if h.perPod {
		claim += ", like each other replica's,"
	}
	plan.Summary = fmt.Sprintf("%s passes from UID %d to %d: %s", claim, h.from, h.to, advice)
	plan.Details = []string{why}
	if plan.Action == result.KeepRange {
		plan.Details = append(plan.Details, h.keepRange())
	}
	if plan.Action != result.FSGroupIsEnough {
		plan.Job = h.job()
	}
	if plan.Job != nil && plan.Action != result.OneTimeJob {
		plan.Details = append(plan.Details, "or run the one-time Job "+plan.Job.Name+", which -v prints for review")
	}
	plan.Details = append(plan.Details, fmt.Sprintf("the files were not looked at, so their present owners are unknown; UID %d is assumed", h.from))
	return plan
}

// choose sets the plan's action, and words it and its reason.
func (h *handover) choose(plan *result.DataPlan) (advice, why string) {
	group := h.pod.Decision.Pod.FSGroup
	switch b := h.backing; {
	case h.mustOwn():
		why = "PostgreSQL refuses a data directory that it does not own, and fsGroup never changes an owner"
	case group == nil && !b.nfs:
		why = "the pod gets no fsGroup, so nothing opens the files to it"
	case b.fsGroup == applied && h.readOnly && !b.nfs:
		why = "the kubelet does not apply fsGroup to a claim that is mounted read-only"
	case b.fsGroup == applied && !b.nfs:
		plan.Action = result.FSGroupIsEnough
		return "fsGroup is enough", fmt.Sprintf("the kubelet opens every file to group %d at the next mount, because %s", *group, b.why)
	case b.nfs:
		plan.Action = result.SupplementalGroup
		why = "on NFS the server decides who may write, and seldom lets fsGroup change a file; restricted-v2 allows any supplemental group, which opens what is group-writable"
		if b.gid != "" {
			return "check that the files are open to group " + b.gid + ", which the volume's annotation gives the pod", why
		}
		return "add the group that owns the export's files to supplementalGroups", why
	case b.fsGroup == ignored:
		why = "fsGroup is not applied, because " + b.why
	default:
		why = "it is not known whether fsGroup is applied, because " + b.why
		plan.Action = result.OneTimeJob
		return "fsGroup is enough on a disk of its own; on shared storage, run the one-time Job that scan -v prints for review", why
	}
	if h.moved {
		plan.Action = result.KeepRange
		return "keep the old range", why
	}
	plan.Action = result.OneTimeJob
	return "run the one-time Job that scan -v prints for review, or keep the old UID", why
}

func (h *handover) keepRange() string {
	from := h.pod.World.FromUIDRange
	return fmt.Sprintf("if no other project has that range: oc annotate namespace %s --overwrite openshift.io/sa.scc.uid-range=%s openshift.io/sa.scc.supplemental-groups=%[2]s",
		h.pod.Workload.Namespace, from)
}
