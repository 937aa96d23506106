package scc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	sccResource   = "securitycontextconstraints"
	authenticated = "system:authenticated"
)

// Subject is a user, with its groups.
type Subject struct {
	Name   string
	Groups []string
}

// Account returns the subject that a service account is.
func Account(namespace, name string) Subject {
	return Subject{
		Name:   accountUser(namespace, name),
		Groups: []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, authenticated},
	}
}

func accountUser(namespace, name string) string {
	return "system:serviceaccount:" + namespace + ":" + name
}

// Grant is one way in which a subject may use an SCC.
type Grant struct {
	SCC string
	// Kind, Namespace and Name identify what grants it: a RoleBinding, a
	// ClusterRoleBinding, or the SCC itself through its users or groups.
	Kind, Namespace, Name string
	Role                  string         // empty for the SCC itself
	Subject               rbacv1.Subject // the entry that matched
}

// String gives "RoleBinding web-anyuid, to ServiceAccount web".
func (g Grant) String() string {
	if g.Role == "" {
		return fmt.Sprintf("the SCC itself, to %s %s", g.Subject.Kind, g.Subject.Name)
	}
	return fmt.Sprintf("%s %s, to %s %s", g.Kind, g.Name, g.Subject.Kind, g.Subject.Name)
}

// Grants returns every way in which any of the subjects may use an SCC for a pod
// in the namespace.
func (p *Policy) Grants(namespace string, subjects ...Subject) []Grant {
	var grants []Grant
	for _, s := range p.sccs.listing(subjects) {
		if entry, ok := listed(s, subjects); ok {
			grants = append(grants, Grant{SCC: s.Name, Kind: "SecurityContextConstraints", Name: s.Name, Subject: entry})
		}
	}
	bind := func(via Grant, rules []rbacv1.PolicyRule, entries []rbacv1.Subject) {
		if len(rules) == 0 {
			return
		}
		var ok bool
		if via.Subject, ok = bound(entries, via.Namespace, subjects); !ok {
			return
		}
		usable := p.sccs.all
		if names, all := usableBy(rules); !all {
			usable = p.sccs.named(names)
		}
		for _, s := range usable {
			via.SCC = s.Name
			grants = append(grants, via)
		}
	}
	for _, b := range p.rbac.granting {
		bind(Grant{Kind: "ClusterRoleBinding", Name: b.Name, Role: b.RoleRef.Name}, p.rbac.useRules[b.RoleRef.Name], b.Subjects)
	}
	in := p.project(namespace)
	for _, b := range in.bindings {
		var rules []rbacv1.PolicyRule
		if b.RoleRef.Kind == "ClusterRole" {
			rules = p.rbac.useRules[b.RoleRef.Name]
		} else if role := in.roles[b.RoleRef.Name]; role != nil && b.RoleRef.Kind == "Role" {
			rules = role.Rules
		}
		bind(Grant{Kind: "RoleBinding", Namespace: namespace, Name: b.Name, Role: b.RoleRef.Name}, rules, b.Subjects)
	}
	return grants
}

// listed finds a subject among an SCC's own users and groups.
func listed(s *stored, subjects []Subject) (rbacv1.Subject, bool) {
	for _, subject := range subjects {
		if subject.Name != "" && slices.Contains(s.Users, subject.Name) {
			return rbacv1.Subject{Kind: rbacv1.UserKind, Name: subject.Name}, true
		}
		for _, group := range subject.Groups {
			if slices.Contains(s.Groups, group) {
				return rbacv1.Subject{Kind: rbacv1.GroupKind, Name: group}, true
			}
		}
	}
	return rbacv1.Subject{}, false
}

// bound finds a subject among the entries of a binding, whose namespace is empty
// if it is cluster-wide.
func bound(entries []rbacv1.Subject, namespace string, subjects []Subject) (rbacv1.Subject, bool) {
	for _, entry := range entries {
		for _, subject := range subjects {
			switch {
			case entry.Kind == rbacv1.GroupKind && slices.Contains(subject.Groups, entry.Name),
				entry.Kind == rbacv1.UserKind && entry.Name == subject.Name,
				entry.Kind == rbacv1.ServiceAccountKind && strings.HasSuffix(subject.Name, entry.Name) && accountUser(cmp.Or(entry.Namespace, namespace), entry.Name) == subject.Name:
				return entry, true
			}
		}
	}
	return rbacv1.Subject{}, false
}

// usableBy names the SCCs whose use the rules allow, unless they allow all.
func usableBy(rules []rbacv1.PolicyRule) (names []string, all bool) {
	for _, rule := range rules {
		if concernsUse(rule) {
			names, all = append(names, rule.ResourceNames...), all || len(rule.ResourceNames) == 0
		}
	}
	return names, all
}

func concernsUse(rule rbacv1.PolicyRule) bool {
	return listsOrAll(rule.Verbs, "use") && listsOrAll(rule.APIGroups, securityv1.GroupName) && listsOrAll(rule.Resources, sccResource)
}

func listsOrAll[T ~string](list []T, item T) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

// clusterRBAC is the cluster-wide roles and bindings, with the few that concern SCCs picked out.
type clusterRBAC struct {
	roles    []*rbacv1.ClusterRole
	bindings []*rbacv1.ClusterRoleBinding

	useRules map[string][]rbacv1.PolicyRule // by role
	granting []*rbacv1.ClusterRoleBinding
	index    clusterIndex
}

func (c *clusterRBAC) with(roles []rbacv1.ClusterRole, bindings []rbacv1.ClusterRoleBinding) *clusterRBAC {
	next := &clusterRBAC{
		roles:    replaceByName(c.roles, pointers(roles)),
		bindings: replaceByName(c.bindings, pointers(bindings)),
		useRules: map[string][]rbacv1.PolicyRule{},
	}
	known := replaceByName(aggregatedRoles(), next.roles)
	for _, role := range known {
		if rules := rulesOf(role, known, map[string]bool{}); len(rules) > 0 {
			next.useRules[role.Name] = rules
		}
	}
	for _, binding := range next.bindings {
		if binding.RoleRef.Kind == "ClusterRole" && next.useRules[binding.RoleRef.Name] != nil {
			next.granting = append(next.granting, binding)
		}
	}
	return next
}

// rulesOf returns a role's rules on the use of SCCs, with those that it aggregates.
func rulesOf(role *rbacv1.ClusterRole, known []*rbacv1.ClusterRole, seen map[string]bool) []rbacv1.PolicyRule {
	seen[role.Name] = true
	var rules []rbacv1.PolicyRule
	for _, rule := range role.Rules {
		if concernsUse(rule) {
			rules = append(rules, rule)
		}
	}
	if role.AggregationRule == nil {
		return rules
	}
	for _, wanted := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&wanted)
		if err != nil {
			continue // the API server refuses such a role
		}
		for _, other := range known {
			if !seen[other.Name] && selector.Matches(labels.Set(other.Labels)) {
				rules = append(rules, rulesOf(other, known, seen)...)
			}
		}
	}
	return rules
}

// HasRoleFor reports whether the ClusterRole that RoleName gives exists, and grants the SCC.
func (p *Policy) HasRoleFor(scc string) bool {
	names, all := usableBy(p.rbac.useRules[RoleName(scc)])
	return all || slices.Contains(names, scc)
}
