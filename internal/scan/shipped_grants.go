package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// grantee is a service account, a group of them, or all who log in, asking in one namespace.
type grantee struct {
	namespace string
	entry     rbacv1.Subject
}

const everyone = "system:authenticated"

// shippedGrants lists what the scanned files let service accounts do that the
// platform does not, so that a grant is seen even where no workload uses it yet.
func (s *Scan) shippedGrants() []result.ShippedGrant {
	base := s.Platform.policy()
	highest := map[result.ShippedGrant]result.ShippedGrant{}
	for _, scope := range append([]*source.Inventory{s.Inventory}, s.Inventory.Scopes()...) {
		policy := base.With(scope.Policy)
		for _, who := range grantees(scope.Policy) {
			for _, grant := range who.gains(base, policy) {
				key := result.ShippedGrant{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name, To: grant.To}
				if grant.Privilege.Rank() > highest[key].Privilege.Rank() {
					highest[key] = grant
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(highest), result.CompareGrants)
}

// grantees lists whom the objects name. Everyone is among them, since an edited role or SCC names nobody.
func grantees(objects scc.Objects) []grantee {
	all := []grantee{{entry: rbacv1.Subject{Kind: rbacv1.GroupKind, Name: everyone}}}
	add := func(namespace string, entry rbacv1.Subject) {
		if account, ok := strings.CutPrefix(entry.Name, "system:serviceaccount:"); ok && entry.Kind == rbacv1.UserKind {
			entry.Kind = rbacv1.ServiceAccountKind
			entry.Namespace, entry.Name, _ = strings.Cut(account, ":")
		}
		entry.Namespace = cmp.Or(entry.Namespace, namespace)
		holdsAccounts := entry.Kind == rbacv1.GroupKind && (strings.HasPrefix(entry.Name, everyone) || strings.HasPrefix(entry.Name, "system:serviceaccounts"))
		if holdsAccounts || entry.Kind == rbacv1.ServiceAccountKind {
			all = append(all, grantee{namespace, entry})
		}
	}
	for _, binding := range objects.RoleBindings {
		for _, entry := range binding.Subjects {
			add(binding.Namespace, entry)
		}
	}
	for _, binding := range objects.ClusterRoleBindings {
		for _, entry := range binding.Subjects {
			add("", entry)
		}
	}
	for _, constraints := range objects.SCCs {
		for _, name := range constraints.Users {
			add("", rbacv1.Subject{Kind: rbacv1.UserKind, Name: name})
		}
		for _, name := range constraints.Groups {
			add("", rbacv1.Subject{Kind: rbacv1.GroupKind, Name: name})
		}
	}
	return all
}

// gains lists the grants above restricted that are new in a policy, or that reach further in it.
func (g grantee) gains(base, policy *scc.Policy) []result.ShippedGrant {
	subject, title := scc.Subject{Groups: []string{g.entry.Name}}, "Group "+g.entry.Name
	if g.entry.Kind == rbacv1.ServiceAccountKind {
		subject = scc.Subject{Name: scc.Account(g.entry.Namespace, g.entry.Name).Name}
		title = result.AccountTitle(g.entry.Namespace, g.entry.Name)
	}
	before := base.Grants(g.namespace, subject)
	var gains []result.ShippedGrant
	for _, grant := range policy.Grants(g.namespace, subject) {
		reach, had := facts.Reach(policy.SCC(grant.SCC)), result.Restricted
		gain := result.ShippedGrant{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name, To: title, SCC: grant.SCC, Privilege: reach}
		if slices.Contains(before, grant) { // so only an edit to the SCC can be to blame
			had = facts.Reach(base.SCC(grant.SCC))
			gain.Kind, gain.Namespace, gain.Name = "SecurityContextConstraints", "", grant.SCC
		}
		if reach.Rank() > had.Rank() {
			gains = append(gains, gain)
		}
	}
	return gains
}
