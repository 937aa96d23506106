// Package ownership says what the files on a workload's claims need when the UID
// that uses them changes. It never looks at the files, and always says so.
package ownership

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// AfterEdit returns a plan for each claim whose files an edit leaves with another owner, or in another place.
func AfterEdit(before, after *facts.Pod) []result.DataPlan {
	if !HasClaims(after) {
		return nil
	}
	previous := runningAs(before, func(c *facts.Container) *int64 { return cmp.Or(before.AskedUID(c), lastUID(before, c)) })
	return plans(previous, after, Moves(before, after), false)
}

// SinceLastRun returns a plan for each claim that another UID used last: the old
// range's, or that of the pods that run now.
func SinceLastRun(pod *facts.Pod) []result.DataPlan {
	newRange := pod.Inputs.FromUIDRange.Max != 0
	if !pod.Decision.Admitted || !HasClaims(pod) || !newRange && len(pod.Workload.Observed.Pods) == 0 {
		return nil
	}
	previous := runningAs(pod, func(c *facts.Container) *int64 { return lastUID(pod, c) })
	// A container that starts as it did before finds its files as it left them.
	previous.Containers = slices.DeleteFunc(previous.Containers, func(c *facts.Container) bool {
		return ptr.Equal(c.UID(), pod.Container(c.Name).UID())
	})
	return plans(previous, pod, guardedMoves(pod), newRange)
}

// HasClaims reports whether the pod has a claim, or a template for one.
func HasClaims(pod *facts.Pod) bool {
	return len(pod.Workload.ClaimTemplates) > 0 ||
		slices.ContainsFunc(pod.Spec().Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
}

// IsClaim reports whether a volume of the pod is a claim, or a template for one.
func IsClaim(pod *facts.Pod, volume string) bool {
	h := handover{pod: pod}
	h.nameClaim(volume)
	return h.claim != ""
}

// runningAs returns the pod that filled the claims. Where uid gives nil, the pod or its image decides.
func runningAs(pod *facts.Pod, uid func(*facts.Container) *int64) *facts.Pod {
	earlier := *pod.Workload
	earlier.Template = *earlier.Template.DeepCopy()
	for i, c := range facts.Containers(&earlier.Template.Spec) {
		c.SecurityContext = cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
		c.SecurityContext.RunAsUser = cmp.Or(uid(pod.Containers[i]), c.SecurityContext.RunAsUser)
	}
	// A pod that has run on OpenShift had the fsGroup that admission gave it.
	if ran := pod.Workload.Observed.Pods; pod.Inputs.FromUIDRange.Max != 0 || len(ran) > 0 && ran[0].SCC == pod.Decision.SCC {
		earlier.Template.Spec.SecurityContext = pod.Decision.Pod.DeepCopy()
	}
	return facts.OnKubernetes(&earlier, pod.Inputs)
}

// lastUID is who a container was started as until now, or nil if the pod or its image decided that.
func lastUID(pod *facts.Pod, c *facts.Container) *int64 {
	if from := pod.Inputs.FromUIDRange; from.Max != 0 {
		if pod.AskedUID(c) != nil || c.Process.UID == nil || *c.Process.UID != pod.Allocation.UIDs.Min {
			return c.Process.UID // the range never chose its UID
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

// handover is one claim passing from one pod to the next.
type handover struct {
	pod       *facts.Pod
	container *facts.Container
	volume    string
	claim     string // for a StatefulSet's template, that of the first replica
	perPod    bool
	readOnly  bool
	transfer
	others   []transfer // of the other containers that write the claim
	move     *Move
	mustOwn  string // the directory of the claim that the new pod has to own, if there is one
	refusal  string // why the new pod does not start on the old files
	backing  facts.Backing
	newRange bool
}

// transfer is the files of one owner passing to another.
type transfer struct{ from, to int64 }

func plans(previous, pod *facts.Pod, moves []Move, newRange bool) []result.DataPlan {
	var all []result.DataPlan
	onOldFiles := sync.OnceValue(func() *facts.Pod { return pod.StartedAfter(previous) })
	for _, volume := range pod.Volumes() {
		base := handover{pod: pod, volume: volume.Name, newRange: newRange}
		base.nameClaim(volume.Name)
		if base.claim == "" || slices.ContainsFunc(all, func(plan result.DataPlan) bool { return plan.Claim == base.claim }) {
			continue
		}
		claim, _ := pod.Claim(volume.Name)
		base.backing = facts.BackingOf(claim, pod.Inputs.Scope.Storage)
		if i := slices.IndexFunc(moves, func(m Move) bool { return m.Volume == volume.Name && m.IntoSubdirectory() }); i >= 0 {
			base.move = &moves[i]
		}
		var users []handover
		for _, c := range usersOf(previous, pod, volume.Name) {
			h := base
			h.container, h.transfer = c, transfer{*previous.Container(c.Name).Owner(), *c.Owner()}
			h.refusal = h.refusalIn(onOldFiles().Container(c.Name))
			h.mustOwn = newlyChecked(previous, pod, c, volume.Name)
			users = append(users, h)
		}
		if h, needed := merge(users); needed {
			all = append(all, h.plan())
		}
	}
	return all
}

// usersOf returns the containers that write a volume, or else those that read it. The application comes before its init containers.
func usersOf(previous, pod *facts.Pod, volume string) []*facts.Container {
	var writers, initWriters, readers []*facts.Container
	for _, c := range pod.Containers {
		was := previous.Container(c.Name)
		if was == nil || was.Owner() == nil || c.Owner() == nil || *c.Owner() == 0 || isGuard(c) || !was.Mounts(volume) || !c.Mounts(volume) {
			continue
		}
		switch {
		case !slices.ContainsFunc(was.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume && !m.ReadOnly }):
			readers = append(readers, c)
		case !c.Init:
			writers = append(writers, c)
		case leavesNothing(previous, was, volume):
			readers = append(readers, c)
		default:
			initWriters = append(initWriters, c)
		}
	}
	if writers = append(writers, initWriters...); len(writers) > 0 {
		return writers
	}
	return readers
}

// leavesNothing reports whether an init container was followed to its end, and no file on the volume is its user's.
func leavesNothing(pod *facts.Pod, c *facts.Container, volume string) bool {
	return c.RestartPolicy == nil && c.Trace != nil && c.Trace.Understood &&
		!slices.ContainsFunc(pod.FilesLeft(volume), func(file model.File) bool { return file.Path != "/" && file.UID == *c.Owner() })
}

// newlyChecked returns the directory of a volume that the pod now checks to be a container's own, if there is one.
func newlyChecked(previous, pod *facts.Pod, user *facts.Container, volume string) string {
	for _, c := range pod.Containers {
		if mount, ok := c.OwnedMount(); ok && mount.Volume == volume && *c.Process.UID == *user.Owner() && previous.Container(c.Name) == nil {
			return path.Join("/", mount.SubPath)
		}
	}
	return ""
}

// merge makes one handover of those of a claim's users. The one that would not start leads, and the others' files go along.
func merge(users []handover) (lead handover, needed bool) {
	i := slices.IndexFunc(users, func(h handover) bool { return h.refusal != "" || h.mustOwn != "" })
	if i < 0 {
		i = slices.IndexFunc(users, func(h handover) bool { return h.from != h.to })
	}
	if i < 0 {
		return lead, false
	}
	lead = users[i]
	for _, h := range users {
		sameOwner := func(t transfer) bool { return t.from == h.from }
		stillUsed := slices.ContainsFunc(users, func(other handover) bool { return other.to == h.from })
		if !stillUsed && !sameOwner(lead.transfer) && !slices.ContainsFunc(lead.others, sameOwner) {
			lead.others = append(lead.others, h.transfer)
		}
	}
	return lead, true
}

// nameClaim names the claim behind a volume, if one outlives the pod.
func (h *handover) nameClaim(volume string) {
	w := h.pod.Workload
	if slices.ContainsFunc(w.ClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == volume }) {
		h.claim, h.perPod = volume+"-"+w.Name+"-0", true
	} else if i := slices.IndexFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume && v.PersistentVolumeClaim != nil }); i >= 0 {
		source := w.Template.Spec.Volumes[i].PersistentVolumeClaim
		h.claim, h.readOnly = source.ClaimName, source.ReadOnly
	}
}

// refusalIn says why the container, started on the old files, does not work, whatever their group may do.
func (h *handover) refusalIn(started *facts.Container) string {
	if h.move != nil && h.move.Container == h.container.Name {
		return fmt.Sprintf("%s moves from %s to %s, and the pod refuses to start while data is left in the old place", h.move.Variable, h.move.From, h.move.To)
	}
	if fault, found := started.NewFailure(h.container); found && (fault.Kind == model.FaultNotOwner || fault.Kind == model.FaultChown) {
		if volume, _, ok := h.pod.Stored(started, fault.Path); ok && volume == h.volume {
			return fmt.Sprintf("on the old files %s cannot %s, and fsGroup does not mend that", fault.Actor, fault.Action)
		}
	}
	if h.from != h.to && h.isPostgres() {
		return "PostgreSQL refuses a data directory that it does not own, and fsGroup never changes an owner"
	}
	return ""
}

// isPostgres goes by the names of the mounts where start-up was not followed.
func (h *handover) isPostgres() bool {
	if trace := h.container.Trace; trace != nil && trace.Understood && trace.Program != "" {
		return strings.Contains(strings.ToLower(trace.Program), "postgres")
	}
	return slices.ContainsFunc(h.container.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return strings.Contains(mount.MountPath, "postgres") || strings.Contains(mount.MountPath, "pgsql")
	})
}

func (h *handover) plan() result.DataPlan {
	plan := result.DataPlan{Claim: h.claim, Required: h.refusal != "", NewClaim: h.mustOwn != ""}
	advice, why := h.choose(&plan)
	claim := "claim " + h.claim
	if h.perPod {
		claim += ", like each other replica's,"
	}
	plan.Summary = fmt.Sprintf("%s passes from UID %d to %d: %s", claim, h.from, h.to, advice)
	if h.from == h.to {
		plan.Summary = fmt.Sprintf("%s stays with UID %d: run the one-time Job that scan -v prints for review", claim, h.to)
		if !plan.Required && len(h.others) == 0 {
			plan.Summary += ", if the claim is new"
		}
	}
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
	for _, other := range h.others {
		plan.Details = append(plan.Details, fmt.Sprintf("another container writes it too, and its files pass from UID %d to %d", other.from, other.to))
	}
	plan.Details = append(plan.Details, fmt.Sprintf("the files were not looked at, so their present owners are unknown; UID %d is assumed", h.from))
	return plan
}

// choose sets the plan's action, and words it and its reason.
func (h *handover) choose(plan *result.DataPlan) (advice, why string) {
	group := h.pod.Decision.Pod.FSGroup
	switch b := h.backing; {
	case h.refusal != "":
		why = h.refusal
	case h.mustOwn != "":
		why = h.container.Name + " must own the directory that it mounts, which on a new claim is root's, and fsGroup never changes an owner"
	case group == nil && !b.NFS:
		why = "the pod gets no fsGroup, so nothing opens the files to it"
	case b.FSGroup == facts.FSGroupApplied && h.readOnly && !b.NFS:
		why = "the kubelet does not apply fsGroup to a claim that is mounted read-only"
	case b.FSGroup == facts.FSGroupApplied && !b.NFS:
		plan.Action = result.FSGroupIsEnough
		return "fsGroup is enough", fmt.Sprintf("the kubelet opens every file to group %d at the next mount, because %s", *group, b.Why)
	case b.NFS:
		plan.Action = result.SupplementalGroup
		why = "on NFS the server decides who may write, and seldom lets fsGroup change a file; restricted-v2 allows any supplemental group, which opens what is group-writable"
		if b.GID != "" {
			return "check that the files are open to group " + b.GID + ", which the volume's annotation gives the pod", why
		}
		return "add the group that owns the export's files to supplementalGroups", why
	case b.FSGroup == facts.FSGroupIgnored:
		why = "fsGroup is not applied, because " + b.Why
	default:
		why = "it is not known whether fsGroup is applied, because " + b.Why
		plan.Action = result.OneTimeJob
		return "fsGroup is enough on a disk of its own; on shared storage, run the one-time Job that scan -v prints for review", why
	}
	if h.newRange && h.move == nil {
		plan.Action = result.KeepRange
		return "keep the old range", why
	}
	plan.Action = result.OneTimeJob
	return "run the one-time Job that scan -v prints for review, or keep the old UID", why
}

func (h *handover) keepRange() string {
	from := h.pod.Inputs.FromUIDRange
	return fmt.Sprintf("if no other project has that range: oc annotate namespace %s --overwrite openshift.io/sa.scc.uid-range=%s openshift.io/sa.scc.supplemental-groups=%[2]s",
		h.pod.Workload.CommandNamespace(), from)
}
