package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// grantFinder lists what the scanned files let service accounts do that the
// platform does not, so that a grant is seen even where no workload uses it yet.
type grantFinder struct {
	*Scan
	definitions map[source.ID]*source.Definition
	found       map[grantKey]result.ShippedGrant
}

type grantKey struct {
	source.ID
	at        result.Source
	to, doubt string
	terms     int
}

// anySCC is the name of an SCC that only a rule with no names can grant.
const anySCC = result.EverySCC

var everyone = rbac.Entry{Subject: rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:authenticated"}}

// shippedGrants returns the grants, and the objects that are defined in two ways which grant differently.
func (s *Scan) shippedGrants() (_ []result.ShippedGrant, twice definedTwice) {
	f := &grantFinder{Scan: s, definitions: map[source.ID]*source.Definition{}, found: map[grantKey]result.ShippedGrant{}}
	var all []*source.Definition
	seen, unseen := map[*source.Definition]bool{}, make([][]*source.Definition, len(s.scopes))
	for i, scope := range source.EachLayer(s.scopes) {
		for _, d := range scope.Definitions {
			if isRBAC := strings.Contains(d.Kind, "Role") || d.Kind == rbac.KindSCC || len(d.Policy().Namespaces) > 0; isRBAC && !seen[d] {
				seen[d], f.definitions[d.ID] = true, d
				all, unseen[i] = append(all, d), append(unseen[i], d)
			}
		}
	}
	if len(all) == 0 {
		return nil, twice
	}
	backdrop, views, commonViews := mergedRoles(all), map[int]grantView{}, map[*source.Scope]grantView{}
	for i, scope := range s.scopes {
		if _, known := views[scope.Terms]; !known {
			platform := &s.at(scope.Terms).Platform
			base := platform.policy().With(scc.Objects{SCCs: []securityv1.SecurityContextConstraints{{ObjectMeta: metav1.ObjectMeta{Name: anySCC}}}})
			base = withPipelinesSCC(base)
			views[scope.Terms] = grantView{grantFinder: f, platform: platform, base: base, policy: base.With(backdrop), terms: scope.Terms}
			// An edited role or SCC reaches whoever holds it already.
			views[scope.Terms].record(append(rbac.Entries(platform.Objects), everyone), true)
		}
		if len(unseen[i])+len(scope.Conflicts) > 0 {
			if _, known := commonViews[scope.Common]; !known {
				commonViews[scope.Common] = views[scope.Terms].with(scope.Common.Policy, scope.Common.Definitions)
			}
			view := commonViews[scope.Common].with(scope.Policy, scope.Definitions)
			view.recordAll(scope, unseen[i])
			twice.check(view, scope)
		}
	}
	grants := slices.SortedFunc(maps.Values(f.found), result.CompareGrants)
	return append(grants, s.reachingOtherFolders(grants)...), twice
}

// mergedRoles has every role and SCC of the scan at its widest, since a binding may be deployed apart from what it names.
func mergedRoles(all []*source.Definition) (merged scc.Objects) {
	rules, widest := map[source.ID][]rbacv1.PolicyRule{}, map[string]result.Privilege{}
	for _, d := range all {
		for _, role := range d.Policy().Roles {
			rules[d.ID] = append(rules[d.ID], role.Rules...)
			role.Rules = rules[d.ID]
			merged.Roles = append(merged.Roles, role)
		}
		for _, role := range d.Policy().ClusterRoles {
			rules[d.ID] = append(rules[d.ID], role.Rules...)
			role.Rules = rules[d.ID]
			merged.ClusterRoles = append(merged.ClusterRoles, role)
		}
		for _, constraints := range d.Policy().SCCs {
			if reach := facts.Reach(&constraints); reach.Rank() > widest[d.Name].Rank() {
				widest[d.Name], constraints.Users, constraints.Groups = reach, nil, nil
				merged.SCCs = append(merged.SCCs, constraints)
			}
		}
	}
	return merged
}

// grantView is the platform with some of the files laid over it.
type grantView struct {
	*grantFinder
	platform     *Platform
	base, policy *scc.Policy
	own          []map[source.ID]*source.Definition // the last layer counts
	terms        int
}

func (v grantView) with(objects scc.Objects, definitions []*source.Definition) grantView {
	own := map[source.ID]*source.Definition{}
	for _, d := range definitions {
		own[d.ID] = d
	}
	v.policy, v.own = v.policy.With(objects), append(slices.Clip(v.own), own)
	return v
}

func (v grantView) ownDefinition(id source.ID) (d *source.Definition) {
	for _, layer := range v.own {
		d = cmp.Or(layer[id], d)
	}
	return d
}

// entriesReachedBy returns those of a scope whose grants may depend on some roles, SCCs or namespaces.
func entriesReachedBy(scope *source.Scope, changed ...*source.Definition) []rbac.Entry {
	namespaces := map[string]bool{}
	for _, d := range changed {
		if d.Namespace == "" && len(d.Policy().Namespaces) == 0 {
			return rbac.Entries(scope.WholePolicy())
		}
		namespaces[cmp.Or(d.Namespace, d.Name)] = true
	}
	var reached scc.Objects
	for _, policy := range scope.Policies() {
		for i := range policy.RoleBindings {
			if namespaces[policy.RoleBindings[i].Namespace] {
				reached.RoleBindings = append(reached.RoleBindings, policy.RoleBindings[i])
			}
		}
	}
	return rbac.Entries(reached)
}

// recordAll looks at each definition as if it were the one that is applied last.
func (v grantView) recordAll(scope *source.Scope, definitions []*source.Definition) {
	contested := map[source.ID]bool{}
	for _, set := range scope.Conflicts {
		contested[set[0].ID] = true
	}
	var changed []*source.Definition
	for _, d := range definitions {
		view, isBinding := v, strings.HasSuffix(d.Kind, "Binding")
		if contested[d.ID] || v.ownDefinition(d.ID) != d {
			view = v.with(d.Policy(), []*source.Definition{d})
		}
		entries := rbac.Entries(d.Policy())
		if !isBinding {
			if changed = append(changed, d); contested[d.ID] {
				entries = append(entries, entriesReachedBy(scope, d)...)
			}
		}
		view.record(entries, false)
		view.recordUnbound(d)
	}
	if len(changed) > 0 {
		v.record(append(entriesReachedBy(scope, changed...), everyone), false)
	}
}

// record notes what each entry gains. Those of the platform are taken at their word as to who they are.
func (v grantView) record(entries []rbac.Entry, ofPlatform bool) {
	for _, entry := range entries {
		holds, doubt := v.holdsAccounts(&entry)
		if !holds && (doubt == "" || ofPlatform) {
			continue
		}
		gains := v.gains(&entry)
		for _, gain := range gains {
			// People are often made administrators, and that is for audit to list.
			if isAdmin := slices.ContainsFunc(gains, func(other result.ShippedGrant) bool { return other.Name == gain.Name && other.SCC == anySCC }); holds || !isAdmin || source.HasPlaceholder(entry.Subject.Name) {
				gain.Doubt = doubt
				v.add(gain)
			}
		}
		if !ofPlatform && holds {
			v.recordUnknown(&entry)
		}
	}
}

// holdsAccounts reports whether an entry is, or holds, a service account. If not, doubt says why it still may.
func (v grantView) holdsAccounts(entry *rbac.Entry) (holds bool, doubt string) {
	name := entry.Subject.Name
	isAccount := func(user string) bool { return strings.HasPrefix(user, "system:serviceaccount:") }
	members, listed := v.Inventory.Groups[name]
	switch {
	case entry.Subject.Kind == rbacv1.ServiceAccountKind, isAccount(name):
		return true, ""
	case source.HasPlaceholder(entry.Subject.Kind + name):
		return false, "its subject is filled in only at deployment"
	case entry.Subject.Kind != rbacv1.GroupKind:
		return false, ""
	case strings.HasPrefix(name, everyone.Subject.Name), strings.HasPrefix(name, "system:serviceaccounts"), slices.ContainsFunc(members, isAccount):
		return true, ""
	case !listed && !strings.HasPrefix(name, "system:"), slices.ContainsFunc(members, source.HasPlaceholder):
		return false, "the members of that group are not in the scan"
	}
	return false, ""
}

// gains lists the grants to an entry that are new, or that reach further than the platform's own.
func (v grantView) gains(entry *rbac.Entry) (gains []result.ShippedGrant) {
	before := v.base.Grants(entry.Namespace, entry.Holder())
	for _, grant := range v.policy.Grants(entry.Namespace, entry.Holder()) {
		gain := result.ShippedGrant{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name, To: entry.Who(), SCC: grant.SCC}
		if gain.Allows = facts.Allowances(v.policy.SCC(grant.SCC)); grant.SCC == anySCC {
			gain.Allows = []result.Demand{{Code: result.DemandEverySCC, Privilege: result.Privileged, Reason: "every SCC"}}
		}
		switch {
		case slices.Contains(before, grant) && grant.SCC != anySCC: // so only an edit to the SCC can be to blame
			had := facts.Allowances(v.base.SCC(grant.SCC))
			gain.Allows = slices.DeleteFunc(gain.Allows, func(d result.Demand) bool { return slices.Contains(had, d) })
			gain.Kind, gain.Namespace, gain.Name = rbac.KindSCC, "", grant.SCC
		case slices.Contains(before, grant), slices.ContainsFunc(before, func(old scc.Grant) bool { return old.SCC == anySCC }):
			continue
		}
		for i := range gain.Allows {
			if entry.EveryAccount() {
				gain.Allows[i].Privilege = gain.Allows[i].Code.Level()
			}
		}
		if len(gain.Allows) > 0 {
			gains = append(gains, gain)
		}
	}
	return gains
}

// add merges a grant with the others that the same object gives to the same grantee.
func (v grantView) add(grant result.ShippedGrant) {
	id := source.ID{Kind: grant.Kind, Namespace: grant.Namespace, Name: grant.Name}
	grant.Terms = v.terms
	if d := cmp.Or(v.ownDefinition(id), v.definitions[id]); d != nil {
		grant.Source, grant.Terms = d.Source(), d.Terms
	}
	key := grantKey{id, grant.Source, grant.To, grant.Doubt, grant.Terms}
	grant.Privilege = cmp.Or(grant.Privilege, result.Highest(grant.Allows).Privilege)
	known, isKnown := v.found[key]
	if isKnown && (known.Privilege.Rank() > grant.Privilege.Rank() || known.Privilege == grant.Privilege && known.SCC != anySCC) {
		known, grant = grant, known
	}
	for _, allowed := range known.Allows {
		if !slices.Contains(grant.Allows, allowed) {
			grant.Allows = append(grant.Allows, allowed)
		}
	}
	v.found[key] = grant
}

// reachingOtherFolders repeats a grant under the terms of each other folder whose accounts it is for,
// so that one folder's waiver or mild limit cannot give privilege to another's workloads.
func (s *Scan) reachingOtherFolders(grants []result.ShippedGrant) (repeated []result.ShippedGrant) {
	for _, grant := range grants {
		reached := map[int]bool{grant.Terms: true}
		for _, subject := range s.Subjects {
			w := subject.Workload
			inProject := (grant.Namespace == "" || grant.Namespace == w.Namespace) && w.Namespace != workload.DefaultNamespace ||
				grant.Namespace == "" && grant.Reaches("Group system:serviceaccounts") // whichever project it goes to
			if grant.Terms != 0 && !reached[w.Terms] && inProject && grant.Reaches(result.AccountTitle(w.Namespace, scc.AccountName(&w.Template.Spec))) {
				reached[w.Terms] = true
				repeated = append(repeated, grant)
				repeated[len(repeated)-1].Terms = w.Terms
			}
		}
	}
	return repeated
}
