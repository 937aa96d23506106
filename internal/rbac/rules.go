package rbac

import (
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/scc"
)

const sccResource = "securitycontextconstraints"

// GrantsSCCs reports whether a rule allows the use of any SCC.
func GrantsSCCs(rule rbacv1.PolicyRule) bool {
	has := func(list []string, item string) bool {
		return slices.Contains(list, item) || slices.Contains(list, "*")
	}
	return has(rule.Verbs, "use") && has(rule.APIGroups, securityv1.GroupName) && has(rule.Resources, sccResource)
}

// NamedSCCs returns the SCCs that rules grant by name.
func NamedSCCs(rules []rbacv1.PolicyRule) []string {
	var names []string
	for _, rule := range rules {
		if GrantsSCCs(rule) && slices.Contains(rule.Resources, sccResource) {
			names = append(names, rule.ResourceNames...)
		}
	}
	return names
}

// SCCOfRole returns the SCC that a role is named after, if it follows the convention.
func SCCOfRole(role string) (string, bool) { return strings.CutPrefix(role, scc.RoleName("")) }
