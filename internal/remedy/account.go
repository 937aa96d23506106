package remedy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

func accountOf(w *workload.Workload) scc.Subject {
	return scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec))
}

// accountIndex is what a policy says of service accounts.
type accountIndex struct {
	names   map[string][]string // by namespace: those that exist, or that a workload uses
	entries map[workload.Key][]rbac.Entry
}

func (p *Planner) accountsOf(policy *scc.Policy) *accountIndex {
	if known, ok := p.accounts.Load(policy); ok {
		return known.(*accountIndex)
	}
	index, objects := &accountIndex{names: map[string][]string{}, entries: map[workload.Key][]rbac.Entry{}}, policy.Objects()
	for _, account := range objects.ServiceAccounts {
		index.names[account.Namespace] = append(index.names[account.Namespace], account.Name)
	}
	for account := range p.byAccount {
		index.names[account.Namespace] = append(index.names[account.Namespace], account.Name)
	}
	for _, entry := range rbac.Entries(objects) {
		if namespace, name, ok := entry.Account(); ok {
			key := workload.Key{Namespace: namespace, Name: name}
			index.entries[key] = append(index.entries[key], entry)
		}
	}
	p.accounts.Store(policy, index)
	return index
}

// bookkeeping starts the annotations with which tools only keep track of an object.
var bookkeeping = []string{
	"kubectl.kubernetes.io/", "kubernetes.io/description", "meta.helm.sh/", "helm.sh/", "argocd.argoproj.io/",
	"openshift.io/internal-registry-pull-secret-ref", "openshift.io/generated-by", "config.kubernetes.io/", "internal.config.kubernetes.io/",
}

// ties lists what a workload has through the name of its account, other than SCCs:
// roles, and the identities that a cloud or a vault gives to that name.
func (p *Planner) ties(policy *scc.Policy, w *workload.Workload) []string {
	key := workload.Key{Namespace: w.Namespace, Name: scc.AccountName(&w.Template.Spec)}
	var ties []string
	for _, entry := range p.accountsOf(policy).entries[key] {
		if !entry.OnlyGrantsSCCs() {
			ties = addOnce(ties, fmt.Sprintf("the %s %s", entry.Role.Kind, entry.Role.Name))
		}
	}
	if account := policy.ServiceAccount(key.Namespace, key.Name); account != nil {
		for _, name := range slices.Sorted(maps.Keys(account.Annotations)) {
			if !slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				ties = append(ties, "the annotation "+name)
			}
		}
	}
	if presentsToken(&w.Template) {
		ties = append(ties, "a login outside the cluster as "+key.Name)
	}
	return ties
}

// presentsToken reports whether a pod shows its account's token to something outside the cluster.
func presentsToken(template *corev1.PodTemplateSpec) bool {
	hasAudience := func(source corev1.VolumeProjection) bool {
		return source.ServiceAccountToken != nil && source.ServiceAccountToken.Audience != ""
	}
	return template.Annotations["vault.hashicorp.com/role"] != "" || template.Labels["azure.workload.identity/use"] == "true" ||
		slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool {
			return v.Projected != nil && slices.ContainsFunc(v.Projected.Sources, hasAudience) || v.CSI != nil && v.CSI.Driver == "secrets-store.csi.k8s.io"
		})
}

// needsOwnAccount reports whether a grant would reach other pods, and the workload loses nothing by a new account.
func (p *Planner) needsOwnAccount(pod *facts.Pod) bool {
	w, policy := pod.Workload, pod.World.Policy
	name := scc.AccountName(pod.Spec())
	// An account that was not read may have anything.
	shared := len(p.byAccount[workload.Key{Namespace: w.Namespace, Name: name}]) > 1 && policy.ServiceAccount(w.Namespace, name) != nil
	return !p.options.KeepAccount && (name == "default" || shared) && len(p.ties(policy, w)) == 0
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
	index, namespace := p.accountsOf(pod.World.Policy), pod.Workload.Namespace
	return unusedName(p.uniqueName(pod.Workload)+"-sccfit", func(name string) bool {
		return slices.Contains(index.names[namespace], name) || len(index.entries[workload.Key{Namespace: namespace, Name: name}]) > 0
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
	policy := p.before.World.Policy // the grant adds nothing but its SCC
	had, has := p.planner.ties(policy, p.before.Workload), p.planner.ties(policy, p.after.Workload)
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
	return SideEffects(p.before.World.Policy, p.grant.policy, p.planner.reachedBy(p.grant, p.before))
}
