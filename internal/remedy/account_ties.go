package remedy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// tie is something that an account has through its name.
type tie struct {
	namespace string // the account's; empty for any
	what      string
}

// ties lists what a pod has through the name of an account, other than SCCs: roles, the
// identities that a cloud or a vault gives to that name, and what other objects allow it.
func (p *Planner) ties(pod *facts.Pod, name string) []string {
	w, policy := pod.Workload, pod.Inputs.Policy
	var ties []string
	for _, entry := range p.accountsOf(policy).entries[workload.Key{Namespace: w.Namespace, Name: name}] {
		ties = addOnce(ties, roleTies(&entry)...)
	}
	if account := policy.ServiceAccount(w.Namespace, name); account != nil {
		ties = addOnce(ties, annotationTies(account)...)
	}
	// Each chart or overlay that names no namespace may go to one of its own, with its own default.
	elsewhere := slices.DeleteFunc(slices.Clone(p.tiesIn(p.options.AllObjects)[name]), func(t tie) bool {
		return name == "default" && t.namespace == workload.DefaultNamespace
	})
	for _, t := range slices.Concat(p.tiesIn(pod.Inputs.Scope)[name], elsewhere) {
		switch {
		case t.namespace == w.Namespace, t.namespace == "", t.namespace == workload.DefaultNamespace:
			ties = addOnce(ties, t.what)
		case w.NamespaceUnknown():
			ties = addOnce(ties, fmt.Sprintf("%s (if it runs in %s)", t.what, t.namespace))
		}
	}
	return ties
}

// tiesIn returns the ties that some objects make, by the account's name.
func (p *Planner) tiesIn(objects *workload.Scope) map[string][]tie {
	if objects == nil {
		return nil
	}
	if known, ok := p.scopeTies.Load(objects); ok {
		return known.(map[string][]tie)
	}
	ties := map[string][]tie{}
	add := func(namespace, name string, all ...string) {
		for _, what := range all {
			ties[name] = append(ties[name], tie{namespace, what})
		}
	}
	for _, entry := range rbac.Entries(objects.Policy) {
		if namespace, name, ok := entry.Account(); ok {
			add(namespace, name, roleTies(&entry)...)
		}
	}
	for _, account := range objects.Policy.ServiceAccounts {
		add(account.Namespace, account.Name, annotationTies(&account)...)
	}
	for _, mention := range objects.Mentions {
		add(mention.Account.Namespace, mention.Account.Name, "its place in "+mention.By)
	}
	p.scopeTies.Store(objects, ties)
	return ties
}

func roleTies(entry *rbac.Entry) []string {
	if entry.OnlyGrantsSCCs() {
		return nil
	}
	return []string{fmt.Sprintf("the %s %s", entry.Role.Kind, entry.Role.Name)}
}

// bookkeeping starts the annotations with which tools only keep track of an object.
var bookkeeping = []string{
	"kubectl.kubernetes.io/", "kubernetes.io/description", "meta.helm.sh/", "helm.sh/", "argocd.argoproj.io/",
	"openshift.io/internal-registry-pull-secret-ref", "openshift.io/generated-by", "config.kubernetes.io/", "internal.config.kubernetes.io/",
}

func annotationTies(account *corev1.ServiceAccount) (ties []string) {
	for _, name := range slices.Sorted(maps.Keys(account.Annotations)) {
		if !slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			ties = append(ties, "the annotation "+name)
		}
	}
	return ties
}

// ownTies are those of the account that the pod has now.
func (p *Planner) ownTies(pod *facts.Pod) []string {
	name := scc.AccountName(pod.Spec())
	ties := p.ties(pod, name)
	if presentsToken(&pod.Workload.Template) {
		ties = append(ties, "a login outside the cluster as "+name)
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
