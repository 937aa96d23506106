package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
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
	// A cluster's own list of SCCs is whole, so one that is not on it grants nothing.
	listIsWhole := v.platform.Source != result.DefaultPolicy && !v.platform.Hidden.Definitions
	rules, defined := v.rulesOf(entry)
	var names []string
	if name, conventional := rbac.SCCOfRole(entry.Role.Name); conventional && !defined {
		names = []string{name}
	} else if source.HasPlaceholder(entry.Role.Name) && !defined {
		unknown("", "its role is filled in only at deployment")
	} else if !defined && !listIsWhole && v.isAbsent(entry) && namesSCC.MatchString(entry.Role.Name) {
		unknown("", "its role, "+entry.Role.Name+", is not in the scan")
	}
	for _, rule := range rules {
		mentionsSCCs := slices.Contains(rule.APIGroups, "security.openshift.io") || slices.Contains(rule.Resources, "securitycontextconstraints")
		if mentionsSCCs && slices.ContainsFunc(slices.Concat(rule.Verbs, rule.APIGroups, rule.Resources), source.HasPlaceholder) {
			unknown("", "a rule of its role is filled in only at deployment")
		}
	}
	for _, name := range append(names, rbac.NamedSCCs(rules)...) {
		if source.HasPlaceholder(name) {
			unknown(name, "the SCC's name is filled in only at deployment")
		} else if v.policy.SCC(name) == nil && !listIsWhole {
			unknown(name, "the SCC "+name+" is not in the scan")
		}
	}
}

var namesSCC = lazy.Regexp(`(?i)(^|[^a-z])(sccs?|anyuid)($|[^a-z])`)

func (v grantView) isAbsent(entry *rbac.Entry) bool {
	return !slices.ContainsFunc(v.platform.Objects.ClusterRoles, func(role rbacv1.ClusterRole) bool { return role.Name == entry.Role.Name })
}

// rulesOf returns those of an entry's role, if the files define it.
func (v grantView) rulesOf(entry *rbac.Entry) (rules []rbacv1.PolicyRule, defined bool) {
	id := source.ID{Kind: entry.Role.Kind, Name: entry.Role.Name}
	if id.Kind == "Role" {
		id.Namespace = entry.Namespace
	}
	switch d := cmp.Or(v.ownDefinition(id), v.definitions[id]); {
	case d == nil:
	case len(d.Policy().Roles) > 0:
		return d.Policy().Roles[0].Rules, true
	case len(d.Policy().ClusterRoles) > 0:
		return d.Policy().ClusterRoles[0].Rules, true
	}
	return nil, false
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
	for _, namespace := range d.Policy().Namespaces {
		if name := namespace.Annotations[pipelineSCCAnnotation]; name != "" && name != workload.PipelineSCC {
			grant := result.ShippedGrant{Kind: d.Kind, Name: d.Name, To: result.AccountTitle(d.Name, workload.PipelineAccount), SCC: name}
			if known := v.policy.SCC(name); known == nil {
				grant.Privilege, grant.Doubt = result.Privileged, "the SCC "+name+" is not in the scan"
			} else if grant.Allows = facts.Allowances(known); len(grant.Allows) == 0 {
				continue
			}
			v.add(grant)
		}
	}
	for _, role := range d.Policy().ClusterRoles {
		for _, builtIn := range platformRolesOf(&role) {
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

var (
	aggregatesTo = lazy.Regexp(`^(?:rbac\.authorization\.k8s|authorization\.openshift)\.io/aggregate-to-(.+)$`)
	platformRole = lazy.Regexp(`^(admin|edit|view|basic-user|cluster-(reader|status)|self-(provisioner|access-reviewer)|system:.+)$`)
)

// platformRolesOf returns the platform's own roles, which it has bound already, that a role replaces or adds to.
func platformRolesOf(role *rbacv1.ClusterRole) (names []string) {
	if _, isForSCC := rbac.SCCOfRole(role.Name); platformRole.MatchString(role.Name) && !isForSCC {
		names = append(names, role.Name)
	}
	for _, label := range slices.Sorted(maps.Keys(role.Labels)) {
		if match := aggregatesTo.FindStringSubmatch(label); match != nil && role.Labels[label] == "true" {
			names = append(names, match[1])
		}
	}
	return names
}
