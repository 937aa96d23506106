package audit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// revocations goes through the grants in turn. Each is judged with the earlier
// revocations made, so that of two that stand in for each other, one stays.
type revocations struct {
	*review
	left        *scc.Policy
	fromFiles   map[rbac.EntryID]bool
	creatorPods []*workload.Workload // pods that may owe their SCC to their creator
}

// pipelinesBinding is kept in every project by the Pipelines operator, for pods that come and go.
const pipelinesBinding = "pipelines-scc-rolebinding"

func (r *review) checkGrants(entries []rbac.Entry) {
	v := &revocations{review: r, left: r.policy, fromFiles: rbac.EntrySet(r.scanned)}
	v.creatorPods = slices.DeleteFunc(workloadsOf(r.Subjects), func(w *workload.Workload) bool { return w.Observed.CreatorSCC == "" })
	shipped := rbac.EntrySet(r.defaults)
	var platformAdmins []string
	for i := range entries {
		h := &entries[i]
		home, _, isAccount := h.Account()
		platform := workload.IsPlatformOwn(home) && !slices.Contains(r.LiveNamespaces(), home)
		switch wildcard := slices.Equal(h.SCCs, []string{result.EverySCC}); {
		case shipped[h.ID()]:
		case wildcard && platform:
			platformAdmins = append(platformAdmins, h.Who()+", through "+h.Via())
		case wildcard && (isAccount || h.Home() != "" || h.EveryAccount()):
			v.reportWildcard(h)
		case wildcard, platform:
		case v.whyDangling(h) != "":
			v.revoke(h, danglingGrant, "%s dangles: %s", h, v.whyDangling(h))
		case h.EveryAccount() && h.Home() == "":
			v.reportBroad(h)
		case h.Name == pipelinesBinding:
		case h.Home() != "" && !v.mayServeCreator(h) && v.seesAllUsers(h):
			v.checkNeed(h)
		}
	}
	if len(platformAdmins) > 0 {
		r.add(everySCC, result.Info, "some of the platform's own accounts hold every SCC").Evidence = platformAdmins
	}
}

// revoke records a finding with the command that takes the grant away.
func (v *revocations) revoke(h *rbac.Entry, check, format string, arguments ...any) *result.AuditFinding {
	finding := v.add(check, result.Warning, format, arguments...)
	finding.Evidence = []string{"granted by " + h.Via()}
	var removal string
	switch v.left, removal = h.Revoke(v.left); {
	case h.Reviewed():
		finding.Evidence = append(finding.Evidence, "a cluster admin's audit names the binding, and the command that revokes it")
	case h.GrantsMore():
		finding.Evidence = append(finding.Evidence, fmt.Sprintf(
			"%s %s allows other things too, so take out just its rule on SCCs, if no other holder needs it", h.Role.Kind, h.Role.Name))
		finding.Commands = []string{h.EditRole()}
	default:
		finding.Commands = []string{removal}
	}
	return finding
}

func (v *revocations) reportWildcard(h *rbac.Entry) {
	where := "in every namespace"
	if h.Namespace != "" {
		where = "in " + h.Namespace
	}
	finding := v.add(everySCC, result.Warning, "%s holds every SCC %s, privileged included", h.Who(), where)
	finding.Evidence = []string{"granted by " + h.Via()}
	if !h.Reviewed() {
		finding.Evidence[0] += fmt.Sprintf(", to %s %s", h.Role.Kind, h.Role.Name)
	}
	finding.Evidence = append(finding.Evidence,
		"a creator's SCCs count too, so a bare Pod that it applies, as a GitOps reconciler does, can have any of them",
		"bind it instead to a role that names its resources and leaves out the verb use")
}

func (v *revocations) reportBroad(h *rbac.Entry) {
	after, removal := h.Revoke(v.left)
	finding := v.add(broadGrant, result.Warning, "%s reaches every pod in the cluster", h)
	finding.Evidence, finding.Commands = []string{"granted by " + h.Via()}, []string{removal}
	if h.GrantsMore() {
		finding.Commands = []string{h.EditRole()}
	}
	for _, effect := range remedy.SideEffects(v.left, after, workloadsOf(v.Subjects)) {
		finding.Evidence = append(finding.Evidence, "without it, "+effect.String())
	}
	finding.Evidence = append(finding.Evidence, "workloads that were not read, the platform's included, may rely on it")
}

func (v *revocations) whyDangling(h *rbac.Entry) string {
	namespace, name, isAccount := h.Account()
	inNamespace := func(account corev1.ServiceAccount) bool { return account.Namespace == namespace }
	switch {
	case len(h.SCCs) == 0 && h.RoleMissing:
		return fmt.Sprintf("there is no %s %s", h.Role.Kind, h.Role.Name)
	case len(h.SCCs) == 0 && v.Platform.Source != result.DefaultPolicy: // files may well name an SCC that the cluster has
		return "there is no such SCC"
	case !isAccount || v.policy.ServiceAccount(namespace, name) != nil || len(v.users(h)) > 0:
		return ""
	case v.namespaces.Complete && !slices.ContainsFunc(v.namespaces.Known, func(known corev1.Namespace) bool { return known.Name == namespace }):
		return fmt.Sprintf("there is no namespace %s, and whoever creates it inherits the grant", namespace)
	// Every namespace has accounts, so where none is known they were not read.
	case name != "default" && slices.ContainsFunc(v.Platform.Objects.ServiceAccounts, inNamespace):
		return "there is no such account, and whoever creates it inherits the grant"
	}
	return ""
}

// seesAllUsers reports whether every workload that the grant could serve was read.
func (v *revocations) seesAllUsers(h *rbac.Entry) bool {
	switch {
	case len(h.SCCs) == 0:
		return false
	case len(v.audit.Problems) > 0:
		v.note("some input was not read, so no grant is called unused or unneeded")
		return false
	case slices.ContainsFunc(v.audit.NotJudged, func(n result.NotJudged) bool { return n.Namespace == "" || n.Namespace == h.Home() }):
		v.note("no grant is called unused or unneeded where something that may make a pod was not judged")
		return false
	case v.Config.Cluster.PolicyOnly:
		v.note("no workload was read, so no grant is called unused or unneeded")
		return false
	case len(v.LiveNamespaces()) > 0:
		return slices.Contains(v.LiveNamespaces(), h.Home())
	}
	return v.fromFiles[h.ID()]
}

// mayServeCreator reports whether a pod runs under one of the entry's SCCs by its creator's right, which may be this.
func (v *revocations) mayServeCreator(h *rbac.Entry) bool {
	return slices.ContainsFunc(v.creatorPods, func(w *workload.Workload) bool {
		return slices.Contains(h.SCCs, w.Observed.CreatorSCC) && (h.Namespace == "" || h.Namespace == w.Namespace)
	})
}

// users returns the workloads whose pods the entry reaches.
func (v *revocations) users(h *rbac.Entry) []scan.Subject {
	_, name, isAccount := h.Account()
	return slices.DeleteFunc(slices.Clone(v.subjects[h.Home()]), func(s scan.Subject) bool {
		return isAccount && scc.AccountName(&s.Workload.Template.Spec) != name
	})
}

const unseenPods = "a pod that runs only now and then, such as a pipeline's, or that this account creates, is not seen"

func (v *revocations) checkNeed(h *rbac.Entry) {
	users := v.users(h)
	if len(users) == 0 {
		finding := v.revoke(h, unusedGrant, "%s serves no workload", h)
		finding.Evidence = append(finding.Evidence, unseenPods)
		return
	}
	after, _ := h.Revoke(v.left)
	var evidence []string
	var moved []*workload.Workload
	for _, user := range users {
		was, now := under(v.left, user).Outcome(), under(after, user).Outcome()
		before, then := remedy.StandingOf(was.Decision), remedy.StandingOf(now.Decision)
		switch {
		case was.Unforeseeable() != "" || len(user.Workload.Placeholders) > 0:
			return
		case slices.ContainsFunc(was.Containers, was.AwaitsBuild):
			v.note(fmt.Sprintf("%s was judged with an image that is not built yet, so %s stays until it is", title(user.Workload), h))
			return
		case !was.Decision.Admitted: // the grant may be half of its remedy
			return
		case before == then:
			evidence = append(evidence, fmt.Sprintf("%s gets %s with or without it", title(user.Workload), before))
		case !provenReady(under(after, user).Facts()):
			return
		default:
			moved = append(moved, user.Workload)
			evidence = append(evidence, fmt.Sprintf("%s goes from %s to %s, and its start-up was traced as ready there", title(user.Workload), before, then))
		}
	}
	check, outcome := idleGrant, "does nothing"
	if len(moved) > 0 {
		check, outcome = unneededGrant, "is not needed"
	}
	finding := v.revoke(h, check, "%s %s", h, outcome)
	finding.Evidence = slices.Concat(finding.Evidence, evidence, []string{unseenPods})
	for _, w := range moved {
		v.freed[w] = true
	}
	if _, _, isAccount := h.Account(); isAccount && h.Kind != rbac.KindBinding {
		finding.Evidence = append(finding.Evidence, "it also counts for pods that the account creates in other namespaces, which are not seen")
	}
}

// provenReady asks for more than the verdict: a revocation that breaks a running
// application is worse than one that is missed.
func provenReady(pod *facts.Pod) bool {
	judged := assess.Judge(pod)
	return judged.Verdict == result.Ready && judged.Basis == result.Traced && !slices.ContainsFunc(pod.Volumes(), mayHoldOldFiles)
}

func under(policy *scc.Policy, subject scan.Subject) scan.Subject {
	subject.Inputs.Policy = policy
	return subject
}

func workloadsOf(subjects []scan.Subject) []*workload.Workload {
	workloads := make([]*workload.Workload, len(subjects))
	for i, subject := range subjects {
		workloads[i] = subject.Workload
	}
	return workloads
}
