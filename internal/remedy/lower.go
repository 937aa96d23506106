package remedy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// OverLimit reports whether an SCC admits a pod with more privilege than the gate accepts.
func (p *Planner) OverLimit(pod *facts.Pod) bool {
	switch privilege, _ := pod.Privilege(); {
	case pod.Decision.SCC == "" || privilege == result.Restricted:
		return false
	case p.options.GateObjects == nil:
		return privilege.Rank() > result.NonRoot.Rank()
	}
	return p.options.GateObjects(assess.Judge(pod))
}

// Strict returns a planner for a gate that accepts no privilege above restricted.
func (p *Planner) Strict() *Planner {
	p.strictOnce.Do(func() {
		options := p.options
		options.GateObjects = func(result.Result) bool { return true }
		p.strict = p.For(p.workloads, options)
	})
	return p.strict
}

// lowers reports whether a plan leaves the pod less privilege, or as much under an SCC that allows less.
// A pod that needs only the host's network has no use for privileged.
func (p *plan) lowers() bool {
	allowed := func(pod *facts.Pod) int { return pod.MostAllowedBy(pod.Decision.SCC).Rank() }
	was, _ := p.before.Privilege()
	now, _ := p.after.Privilege()
	return cmp.Or(now.Rank()-was.Rank(), allowed(p.after)-allowed(p.before)) < 0
}

// workingPodHarms are the risks of giving another UID to a pod that works as it is.
func (p *plan) workingPodHarms() []result.Harm {
	if blocked(p.before) || p.before.Decision.SCC == p.after.Decision.SCC {
		return nil
	}
	guessed := p.before.Inputs.Images == nil && p.planner.options.SCC == "" // naming the SCC asks for the guess
	var harms []result.Harm
	for was, now := range containerPairs(p.before, p.after) {
		if old, uid := was.UID(), now.UID(); guessed && (old == nil || uid == nil || *old != *uid) {
			harms = append(harms, result.Harm{Kind: result.ImageNotRead, Message: fmt.Sprintf(
				"%s is admitted as it is, and without reading %s nothing shows that it works as another user", was.Name, was.Image)})
		}
	}
	present := obstacles(p.before)
	for _, o := range obstacles(p.after) {
		if !slices.ContainsFunc(present, o.same) {
			harms = append(harms, result.Harm{Kind: result.BehaviourChanges, Message: "it works as it is, and afterwards " + o.message})
		}
	}
	return harms
}

// describeRevocations adds an action for each grant that the plan leaves the workload no use for.
func (p *plan) describeRevocations(remedy *result.Remedy) {
	old, policy, w := p.before.Decision.SCC, p.before.Inputs.Policy, p.before.Workload
	if old == "" || old == p.after.Decision.SCC || old == policy.Release().DefaultSCC() || old == "restricted-v3" {
		return
	}
	if old == workload.PipelineSCC { // OpenShift Pipelines keeps that grant for every run in the project
		return
	}
	grants := policy.Grants(w.Namespace, accountOf(w))
	for _, grant := range grants {
		if grant.SCC != old {
			continue
		}
		// A role for every SCC is there for more than this.
		if entry, ok := rbac.EntryOf(policy, grant, grants); ok && len(entry.SCCs) < len(policy.SCCs()) {
			remedy.AddAction(p.revocation(entry))
		}
	}
}

func (p *plan) revocation(entry *rbac.Entry) result.Action {
	old, w := p.before.Decision.SCC, p.before.Workload
	entry.NamespaceUnknown = w.NamespaceUnknown()
	_, command := entry.Revoke(p.before.Inputs.Policy)
	action := result.Action{Stage: result.RevokeStage, Who: result.ClusterAdmin, Do: "once the new pods run"}
	if entry.Kind == rbac.KindBinding && (entry.Role.Kind == "Role" || !entry.GrantsMore()) {
		action.Who = result.ProjectAdmin
	}
	others := without(p.planner.usersOf(p.before.Inputs.Policy, entry, old), []string{titleFor(entry, w)})
	if len(others) > 0 {
		action.Do += fmt.Sprintf(", and %s has been taken from %s too", old, abridged(others))
	}
	action.Do += fmt.Sprintf(", revoke the grant of %s to %s", old, entry.Who())
	if _, _, isAccount := entry.Account(); !isAccount {
		action.Do += ", if audit -A shows that nothing else needs it"
	}
	if entry.DefinedIn(p.before.Inputs.Scope.Policies()) {
		action.Do += ", and take it out of your manifests"
	}
	switch {
	case entry.Reviewed():
		action.Do += "; a cluster admin's audit names the binding"
	case entry.GrantsMore() || len(entry.SCCs) > 1:
		action.Do += fmt.Sprintf("; %s %s allows other things too, so remove just that from it: %s", entry.Role.Kind, entry.Role.Name, entry.EditRole())
	default:
		action.Do += ": " + command
	}
	action.Undo = "a cluster admin runs " + addSCCToUser(old, scc.AccountName(p.before.Spec()), w.CommandNamespace())
	return action
}

type grantKey struct {
	policy        *scc.Policy
	via, who, scc string
}

// usersOf names the workloads that an entry reaches, and that its SCC admits.
func (p *Planner) usersOf(policy *scc.Policy, entry *rbac.Entry, name string) []string {
	return p.grantUsers.Get(grantKey{policy, entry.Via(), entry.Who(), name}, func() []string { return p.findUsers(policy, entry, name) })
}

func (p *Planner) findUsers(policy *scc.Policy, entry *rbac.Entry, name string) (users []string) {
	_, account, isAccount := entry.Account()
	home := entry.Home()
	judged := map[*workload.Workload]bool{} // most are in both lists
	for _, w := range slices.Concat(p.workloads, p.options.Others) {
		if cmp.Or(home, w.Namespace) != w.Namespace || isAccount && account != scc.AccountName(&w.Template.Spec) || judged[w] {
			continue
		}
		if judged[w] = true; policy.Admit(facts.Request(w)).SCC == name {
			users = append(users, titleFor(entry, w))
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// titleFor names a workload, with its namespace if the entry reaches more than one.
func titleFor(entry *rbac.Entry, w *workload.Workload) string {
	if entry.Home() == "" {
		return w.String() + " in " + w.Namespace
	}
	return w.String()
}

// abridged is list, with a count in place of a long tail.
func abridged(words []string) string {
	const shown = 4
	if len(words) > shown+1 {
		words = append(slices.Clip(words[:shown]), fmt.Sprintf("%d more", len(words)-shown))
	}
	return list(words)
}

// addSCCToUser always has -n, without which oc would bind cluster-wide.
func addSCCToUser(name, account, namespace string) string {
	return quote.Command("oc", "adm", "policy", "add-scc-to-user", name, "-z", account, "-n", namespace)
}
