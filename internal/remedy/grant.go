package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// grant lets one service account use one SCC.
type grant struct {
	scc        *constraints
	base       string // the SCC that a generated one starts from; empty for a default SCC
	allowances []allowance
	outranks   string // the SCC that only a priority puts it ahead of

	owner             string // the workload, as part of a name
	account, replaces string
	objects           scc.Objects
	fields            []result.FieldEdit // the account and the pin
	policy            *scc.Policy        // with the objects applied
}

// grantFor returns the grant that a strategy needs for a workload as it has been
// edited so far, and puts the account and the pin in that workload.
func (p *Planner) grantFor(before *facts.Pod, edited *workload.Workload, r *strategy) *grant {
	policy := before.Inputs.Policy
	g := &grant{account: scc.AccountName(&edited.Template.Spec), owner: p.uniqueName(edited)}
	if p.needsOwnAccount(before) {
		g.replaces, g.account = g.account, p.newAccountName(before)
		g.fields = append(g.fields, account.set(g.account))
		if edited.Template.Spec.DeprecatedServiceAccount != "" {
			g.fields = append(g.fields, oldAccount.remove())
		}
	}
	if r.custom() {
		g.base = defaultSCC(before)
		base := builtIn(policy.Release(), g.base)
		g.scc = derive(base)
		template := edited.Template
		template.Spec.Volumes = slices.Concat(template.Spec.Volumes, edited.Observed.Status.Volumes)
		g.allowances = allowancesFor(base, &template, policy.Release(), before.Allocation)
		for _, a := range g.allowances {
			a.add(g.scc)
		}
		g.name(policy)
	} else {
		g.scc = cmp.Or(policy.SCC(r.scc), &constraints{ObjectMeta: metav1.ObjectMeta{Name: r.scc}})
	}
	if canPin(before) && !r.unpinned {
		g.fields = append(g.fields, setPin(g.scc.Name))
	}
	_ = result.ApplyEdits(&edited.Template, g.fields) // every template has a place for these
	g.bind(policy, edited.Namespace)
	if !canPin(before) {
		g.outrank(policy, edited)
	}
	return g
}

// name names a generated SCC after its settings, so that two that differ never share
// a name and two that are the same are one. It starts with its base's name, so that
// it sorts after it even when their scores are equal.
func (g *grant) name(policy *scc.Policy) {
	slices.Sort(g.scc.Volumes)
	slices.Sort(g.scc.AllowedCapabilities)
	slices.Sort(g.scc.AllowedUnsafeSysctls)
	settings := settingsOf(g.scc)
	g.scc.Name = unusedName(g.base+"-"+digest(settings), func(name string) bool {
		known := policy.SCC(name)
		return known != nil && settingsOf(known) != settings // someone has edited it since
	})
}

// settingsOf spells what an SCC allows, as the API server would store it.
func settingsOf(c *constraints) string {
	c = derive(scc.NewPolicy(scc.Release{}, scc.Allocation{}, scc.Objects{SCCs: []constraints{*c}}).SCCs()[0])
	return sccBody(c)
}

var builtIns memo.Map[scc.Release, *scc.Policy]

// builtIn returns an SCC as the release ships it, whatever the cluster has made of it.
func builtIn(release scc.Release, name string) *constraints {
	return builtIns.Get(release, func() *scc.Policy {
		return scc.NewPolicy(release, scc.Allocation{}, scc.Objects{SCCs: scc.Defaults(release).SCCs})
	}).SCC(name)
}

// derive returns a copy of an SCC that has no name and no holder yet.
func derive(base *constraints) *constraints {
	c := base.DeepCopy()
	c.ObjectMeta, c.Users, c.Groups = metav1.ObjectMeta{}, nil, nil
	return c
}

// bind makes the objects, and the policy that has them.
func (g *grant) bind(policy *scc.Policy, namespace string) {
	name := unusedName(g.owner+"-scc-"+g.scc.Name, func(name string) bool {
		return policy.RoleBinding(namespace, name) != nil || policy.Role(namespace, name) != nil
	})
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	binding := rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: scc.RoleName(g.scc.Name)},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: g.account}},
	}
	g.objects = scc.Objects{}
	if g.replaces != "" {
		created := corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: g.account}}
		if old := policy.ServiceAccount(namespace, g.replaces); old != nil {
			created.AutomountServiceAccountToken = old.AutomountServiceAccountToken
			// OpenShift makes a dockercfg secret for each account by itself.
			created.ImagePullSecrets = slices.DeleteFunc(slices.Clone(old.ImagePullSecrets), func(secret corev1.LocalObjectReference) bool {
				return strings.HasPrefix(secret.Name, g.replaces+"-dockercfg-")
			})
		}
		g.objects.ServiceAccounts = append(g.objects.ServiceAccounts, created)
	}
	if g.base != "" && policy.SCC(g.scc.Name) == nil {
		g.objects.SCCs = []constraints{*g.scc}
	}
	if g.base != "" || !policy.HasRoleFor(g.scc.Name) {
		binding.RoleRef.Kind, binding.RoleRef.Name = "Role", name
		g.objects.Roles = []rbacv1.Role{{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{scc.UseRule(g.scc.Name)}}}
	}
	g.objects.RoleBindings = []rbacv1.RoleBinding{binding}
	g.policy = policy.With(g.objects)
}

// outrank is for a release with no pin, where another SCC would take the pod. A
// default SCC is never edited, so the priority goes on a copy.
func (g *grant) outrank(policy *scc.Policy, w *workload.Workload) {
	decision := g.policy.Admit(facts.Request(w))
	if !decision.Admitted || decision.SCC == g.scc.Name {
		return
	}
	priority := int32(1)
	if rival := g.policy.SCC(decision.SCC).Priority; rival != nil {
		priority = *rival + 1
	}
	g.outranks, g.base = decision.SCC, cmp.Or(g.base, g.scc.Name)
	g.scc = derive(g.scc)
	g.scc.Priority = &priority
	g.name(policy)
	g.bind(policy, w.Namespace)
}

// addsNothing reports whether a generated SCC would only stand in for its base.
func (g *grant) addsNothing() bool {
	return len(g.allowances) == 0 && (g.outranks == "" || g.outranks == g.base)
}

// allowed words what a generated SCC adds to its base.
func (g *grant) allowed() string {
	var words, capabilities []string
	for _, a := range g.allowances {
		if a.capability != "" {
			capabilities = append(capabilities, string(a.capability))
		} else {
			words = append(words, a.words)
		}
	}
	slices.Sort(words)
	slices.Sort(capabilities)
	words = append(words, capabilities...)
	if g.outranks != "" {
		words = append(words, fmt.Sprintf("priority %d", *g.scc.Priority))
	}
	return list(words)
}
