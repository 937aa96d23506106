package scan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// recordUnknown notes a binding that grants an SCC, or may, where the scan does not show what that allows.
func (v grantView) recordUnknown(entry *rbac.Entry) {
	if !strings.HasSuffix(entry.Kind, "Binding") {
		return
	}
	unknown := func(name, doubt string) {
		v.add(result.ShippedGrant{
			Kind: entry.Kind, Namespace: entry.Namespace, Name: entry.Name, To: entry.Who(), SCC: name, Privilege: result.Privileged, Doubt: doubt,
		})
	}
	rules, names := v.rulesOf(entry), []string(nil)
	if name, conventional := rbac.SCCOfRole(entry.Role.Name); conventional && rules == nil {
		names = []string{name}
	} else if source.HasPlaceholder(entry.Role.Name) && rules == nil {
		unknown("", "its role is filled in only at deployment")
	}
	for _, rule := range rules {
		mentionsSCCs := slices.Contains(rule.APIGroups, "security.openshift.io") || slices.Contains(rule.Resources, "securitycontextconstraints")
		if mentionsSCCs && slices.ContainsFunc(slices.Concat(rule.Verbs, rule.APIGroups, rule.Resources), source.HasPlaceholder) {
			unknown("", "a rule of its role is filled in only at deployment")
		}
	}
	// A cluster's own list of SCCs is whole, so one that is not on it grants nothing.
	listIsWhole := v.platform.Source != result.DefaultPolicy && !v.platform.Hidden.Definitions
	for _, name := range append(names, rbac.NamedSCCs(rules)...) {
		if source.HasPlaceholder(name) {
			unknown(name, "the SCC's name is filled in only at deployment")
		} else if v.policy.SCC(name) == nil && !listIsWhole {
			unknown(name, "the SCC "+name+" is not in the scan")
		}
	}
}

// rulesOf returns those of an entry's role, if the files define it.
func (v grantView) rulesOf(entry *rbac.Entry) []rbacv1.PolicyRule {
	id := source.ID{Kind: entry.Role.Kind, Name: entry.Role.Name}
	if id.Kind == "Role" {
		id.Namespace = entry.Namespace
	}
	switch d := cmp.Or(v.own[id], v.definitions[id]); {
	case d == nil:
	case len(d.Policy().Roles) > 0:
		return d.Policy().Roles[0].Rules
	case len(d.Policy().ClusterRoles) > 0:
		return d.Policy().ClusterRoles[0].Rules
	}
	return nil
}

// recordUnbound notes an object that gives privilege with no binding in the scan.
func (v grantView) recordUnbound(d *source.Definition) {
	for _, namespace := range d.Policy().Namespaces {
		if level := namespace.Labels["openshift.io/run-level"]; level == "0" || level == "1" {
			v.add(result.ShippedGrant{
				Kind: d.Kind, Name: d.Name, To: "Group system:serviceaccounts:" + d.Name, SCC: anySCC,
				Allows: []result.Demand{{Code: result.DemandEverySCC, Privilege: result.Privileged, Reason: "any pod, since its run level skips SCC admission"}},
			})
		}
	}
	for _, role := range d.Policy().ClusterRoles {
		for _, builtIn := range []string{"admin", "edit", "view"} {
			if role.Labels["rbac.authorization.k8s.io/aggregate-to-"+builtIn] != "true" {
				continue
			}
			probe := scc.Objects{ClusterRoleBindings: []rbacv1.ClusterRoleBinding{{
				ObjectMeta: metav1.ObjectMeta{Name: anySCC}, RoleRef: rbacv1.RoleRef{Kind: d.Kind, Name: d.Name},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: anySCC}},
			}}}
			for _, gain := range v.with(probe, nil).gains(&rbac.Entries(probe)[0]) {
				gain.Kind, gain.Name, gain.To = d.Kind, d.Name, "whoever holds the role "+builtIn
				v.add(gain)
			}
		}
	}
}

// definedTwice gathers the roles, bindings and SCCs that are defined in ways which grant differently.
type definedTwice struct {
	stops []result.NotJudged
	notes []result.Note
	told  map[string]bool
}

func (t *definedTwice) check(view grantView, scope *source.Scope) {
	for _, set := range scope.Conflicts {
		if d := set[0]; d.Kind != rbac.KindSCC && (!strings.Contains(d.Kind, "Role") || !view.grantDifferently(scope, set)) {
			continue
		}
		set = slices.SortedFunc(slices.Values(set), func(a, b *source.Definition) int { return cmp.Compare(a.Source().String(), b.Source().String()) })
		first, last := set[0], set[len(set)-1]
		title, reason := first.Kind+"/"+first.Name, fmt.Sprintf("it is defined differently in %s", first.Source())
		if t.told[title+reason] {
			continue
		} else if t.told == nil {
			t.told = map[string]bool{}
		}
		t.told[title+reason] = true
		// Folders that name no project may well be for two.
		if first.NamespaceAssumed && last.NamespaceAssumed && path.Dir(first.Source().File) != path.Dir(last.Source().File) {
			t.notes = append(t.notes, result.Note{Source: last.Source(), Message: title + ": " + reason + "; each folder is judged with its own, so deploy them to different projects"})
			continue
		}
		t.stops = append(t.stops, result.NotJudged{
			Check: result.CheckDefinedTwice, Subject: title, Namespace: last.Namespace, Source: last.Source(), Terms: last.Terms,
			Reason: reason + ", and whichever is applied last wins", Settle: "give the two different names, or scan them apart",
		})
	}
}

func (v grantView) grantDifferently(scope *source.Scope, set []*source.Definition) bool {
	var entries []rbac.Entry
	for _, d := range set {
		entries = append(entries, rbac.Entries(d.Policy())...)
	}
	if len(entries) == 0 { // they are roles
		entries = rbac.Entries(scope.Policy)
	}
	first := v.policy.With(set[0].Policy())
	return slices.ContainsFunc(set[1:], func(d *source.Definition) bool {
		other := v.policy.With(d.Policy())
		return slices.ContainsFunc(entries, func(e rbac.Entry) bool {
			return !slices.EqualFunc(first.Grants(e.Namespace, e.Holder()), other.Grants(e.Namespace, e.Holder()), func(a, b scc.Grant) bool { return a.SCC == b.SCC })
		})
	})
}
