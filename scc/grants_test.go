package scc

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAggregatedRolesGrant(t *testing.T) {
	const into = "rbac.authorization.k8s.io/aggregate-to-"
	team := rbacv1.ClusterRole{
		ObjectMeta:      metav1.ObjectMeta{Name: "team", Labels: map[string]string{into + "edit": "true"}},
		AggregationRule: &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{"team": "true"}}}},
	}
	for label, want := range map[string][]string{
		into + "admin": {"admin"},
		into + "edit":  {"admin", "edit"},
		into + "view":  {"admin", "edit", "view", "cluster-reader"},
		"team":         {"admin", "edit", "team"},
		"other":        nil,
	} {
		part := clusterRole("part", UseRule("privileged"))
		part.Labels = map[string]string{label: "true"}
		objects := Objects{ClusterRoles: []rbacv1.ClusterRole{part, team}}
		for _, role := range []string{"admin", "edit", "view", "cluster-reader", "team"} {
			objects.RoleBindings = append(objects.RoleBindings, rbacv1.RoleBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: role},
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
				Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: "ci"}},
			})
		}
		release := Release{Major: 4, Minor: 20}
		var got []string
		for _, grant := range NewPolicy(release, Allocation{}, Defaults(release)).With(objects).Grants("shop", Account("shop", "ci")) {
			if grant.SCC == "privileged" {
				got = append(got, grant.Role)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("a role labelled %s grants through %v, want %v", label, got, want)
		}
	}
}
