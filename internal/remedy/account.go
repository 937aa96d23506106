package remedy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

func accountOf(w *workload.Workload) scc.Subject {
	return scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec))
}

// inPolicy is a namespace, or an account in one, as one policy has it.
type inPolicy struct {
	policy *scc.Policy
	workload.Key
}

// entriesOf returns those that name a service account.
func (p *Planner) entriesOf(policy *scc.Policy, namespace, account string) []rbac.Entry {
	return p.entries.Get(inPolicy{policy, workload.Key{Namespace: namespace, Name: account}}, func() []rbac.Entry {
		return slices.DeleteFunc(rbac.Entries(policy.Naming(namespace, account)), func(entry rbac.Entry) bool {
			in, name, _ := entry.Account()
			return in != namespace || name != account
		})
	})
}

// needsOwnAccount reports whether a grant would reach other pods, and the workload loses nothing by a new account.
func (p *Planner) needsOwnAccount(pod *facts.Pod) bool {
	w, policy := pod.Workload, pod.Inputs.Policy
	name := scc.AccountName(pod.Spec())
	// An account that was not read may have anything.
	shared := len(p.byAccount[workload.Key{Namespace: w.Namespace, Name: name}]) > 1 && policy.ServiceAccount(w.Namespace, name) != nil
	return !p.options.KeepAccount && (name == "default" || shared) && len(p.ownTies(pod)) == 0 && w.Refuses(account.set(name)) == nil
}

// shortName is a workload's name, as part of an object's.
func shortName(w *workload.Workload) string {
	name, _, _ := strings.Cut(path.Base(w.Name), "@")
	return cmp.Or(dnsLabel(name), "app")
}

// uniqueName is shortName, told apart from that of every other workload in the namespace.
func (p *Planner) uniqueName(w *workload.Workload) string {
	if p.namesakes[workload.Key{Namespace: w.Namespace, Name: shortName(w)}] > 1 {
		return shortName(w) + "-" + digest(w.String())
	}
	return shortName(w)
}

// newAccountName is mentioned nowhere in the scan. Its suffix keeps it from the accounts that exist outside.
func (p *Planner) newAccountName(pod *facts.Pod) string {
	policy, namespace := pod.Inputs.Policy, pod.Workload.Namespace
	return unusedName(p.uniqueName(pod.Workload)+"-sccfit", func(name string) bool {
		return policy.ServiceAccount(namespace, name) != nil || len(p.byAccount[workload.Key{Namespace: namespace, Name: name}]) > 0 ||
			len(p.entriesOf(policy, namespace, name)) > 0 || len(p.ties(pod, name)) > 0
	})
}

// digest is a suffix that tells names apart by what they stand for.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:4])
}

// accountHarms compares the account that the workload has with the one that it gets.
func (p *plan) accountHarms() []result.Harm {
	if p.grant == nil || p.grant.replaces == "" {
		return nil
	}
	had, has := p.planner.ownTies(p.before), p.planner.ties(p.before, p.grant.account) // the grant adds nothing but its SCC
	var harms []result.Harm
	for _, lost := range without(had, has) {
		harms = append(harms, harm(result.IdentityChanges, "it would lose %s", lost)...)
	}
	for _, gained := range without(has, had) {
		harms = append(harms, harm(result.IdentityChanges, "it would gain %s", gained)...)
	}
	return harms
}

// sideEffectHarms are the other workloads that a grant would move.
func (p *plan) sideEffectHarms() []result.Harm {
	var harms []result.Harm
	for _, effect := range p.sideEffects() {
		if effect.Before.SCC != "" { // one that is rejected has nothing to lose
			harms = append(harms, result.Harm{Kind: result.OthersChange, Message: effect.String()})
		}
	}
	return harms
}

func (p *plan) sideEffects() []result.SideEffect {
	if p.grant == nil {
		return nil
	}
	return SideEffects(p.before.Inputs.Policy, p.grant.policy, p.planner.reachedBy(p.grant, p.before))
}
