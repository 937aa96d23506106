package remedy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// tie is something that an account has through its name.
type tie struct {
	namespace string // the account's; empty for any
	what      string
	entry     *rbac.Entry // in place of what, since its role may be in another layer of the scope
}

// ties lists what a pod has through the name of an account, other than SCCs: roles, the
// identities that a cloud or a vault gives to that name, and what other objects allow it.
func (p *Planner) ties(pod *facts.Pod, name string) []string {
	w, policy := pod.Workload, pod.Inputs.Policy
	var ties []string
	for _, entry := range p.entriesOf(policy, w.Namespace, name) {
		ties = distinct.Append(ties, roleTies(&entry)...)
	}
	if account := policy.ServiceAccount(w.Namespace, name); account != nil {
		ties = distinct.Append(ties, annotationTies(account)...)
	}
	isHere := func(namespace string) bool {
		return namespace == w.Namespace || namespace == "" || namespace == workload.DefaultNamespace
	}
	mayBeHere := func(namespace string) bool { return isHere(namespace) || w.NamespaceUnknown() }
	// Each chart or overlay that names no namespace may go to one of its own, with its own default.
	elsewhere := p.tiesIn(p.options.AllObjects, name, func(namespace string) bool {
		return mayBeHere(namespace) && (name != "default" || namespace != workload.DefaultNamespace)
	})
	for _, t := range append(p.tiesIn(pod.Inputs.Scope, name, mayBeHere), elsewhere...) {
		if !isHere(t.namespace) {
			t.what = fmt.Sprintf("%s (if it runs in %s)", t.what, t.namespace)
		}
		ties = distinct.Append(ties, t.what)
	}
	return ties
}

// tiesIn returns the ties that some objects make for the accounts of one name, in the namespaces that pass a test.
func (p *Planner) tiesIn(objects *workload.Scope, name string, in func(namespace string) bool) (ties []tie) {
	var layers []*tieIndex
	for _, layer := range objects.Layers() {
		layers = append(layers, p.tieIndexes.Get(layer, func() *tieIndex { return indexTies(layer) }))
	}
	for _, layer := range layers {
		for _, t := range layer.byName[name] {
			if !in(t.namespace) {
				continue
			}
			if t.entry == nil {
				ties = append(ties, t)
				continue
			}
			entry := *t.entry
			for _, other := range layers {
				entry.Resolve(other.roles)
			}
			for _, what := range roleTies(&entry) {
				ties = append(ties, tie{namespace: t.namespace, what: what})
			}
		}
	}
	return ties
}

// tieIndex has the ties of one layer of a scope.
type tieIndex struct {
	byName map[string][]tie // of the account
	roles  rbac.Roles
}

func indexTies(objects *workload.Scope) *tieIndex {
	ties := map[string][]tie{}
	for _, entry := range rbac.Entries(objects.Policy) {
		if namespace, name, ok := entry.Account(); ok {
			ties[name] = append(ties[name], tie{namespace: namespace, entry: &entry})
		}
	}
	for _, account := range objects.Policy.ServiceAccounts {
		for _, what := range annotationTies(&account) {
			ties[account.Name] = append(ties[account.Name], tie{namespace: account.Namespace, what: what})
		}
	}
	for _, mention := range objects.Mentions {
		name := mention.Account.Name
		ties[name] = append(ties[name], tie{namespace: mention.Account.Namespace, what: "its place in " + mention.By})
	}
	return &tieIndex{ties, rbac.RolesOf(objects.Policy)}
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
