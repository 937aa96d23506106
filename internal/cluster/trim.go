package cluster

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/scc"
)

// trim keeps only what admission consults, so that a snapshot is small, changes
// only when the policy does, and says no more of a cluster than it must.
func trim(o *scc.Objects) {
	for i := range o.SCCs {
		o.SCCs[i].ObjectMeta = identity(o.SCCs[i].ObjectMeta)
	}
	for i, namespace := range o.Namespaces {
		o.Namespaces[i] = corev1.Namespace{ObjectMeta: identity(namespace.ObjectMeta)}
		o.Namespaces[i].Labels = withPrefix(namespace.Labels, "pod-security.kubernetes.io/", "security.openshift.io/", "openshift.io/run-level")
		o.Namespaces[i].Annotations = withPrefix(namespace.Annotations, "openshift.io/sa.scc.")
	}
	for i, account := range o.ServiceAccounts {
		o.ServiceAccounts[i] = corev1.ServiceAccount{
			ObjectMeta: identity(account.ObjectMeta), AutomountServiceAccountToken: account.AutomountServiceAccountToken, ImagePullSecrets: account.ImagePullSecrets,
		}
		// They show that an account has an identity elsewhere, such as a cloud's role.
		o.ServiceAccounts[i].Labels, o.ServiceAccounts[i].Annotations = keysOf(account.Labels), keysOf(account.Annotations)
	}
	trimBindings(o, trimRoles(o))
}

// roleKey names a Role, or a ClusterRole if it has no namespace.
type roleKey struct{ namespace, name string }

// trimRoles returns the roles that grant an SCC. It also keeps those that
// aggregate others, since a scanned file may add to them.
func trimRoles(o *scc.Objects) map[roleKey]bool {
	granting := map[roleKey]bool{}
	o.Roles = slices.DeleteFunc(o.Roles, func(role rbacv1.Role) bool { return !slices.ContainsFunc(role.Rules, rbac.GrantsSCCs) })
	for i, role := range o.Roles {
		o.Roles[i].ObjectMeta, granting[roleKey{role.Namespace, role.Name}] = identity(role.ObjectMeta), true
	}
	var kept []rbacv1.ClusterRole
	for _, role := range o.ClusterRoles {
		role.ObjectMeta = metav1.ObjectMeta{Name: role.Name, Labels: role.Labels}
		switch {
		case slices.ContainsFunc(role.Rules, rbac.GrantsSCCs):
			granting[roleKey{name: role.Name}] = true
		case role.AggregationRule != nil:
			role.Rules = nil
		default:
			continue
		}
		kept = append(kept, role)
	}
	o.ClusterRoles = kept
	return granting
}

// trimBindings drops the bindings that give people something other than an SCC.
func trimBindings(o *scc.Objects, granting map[roleKey]bool) {
	idle := func(namespace string, ref rbacv1.RoleRef, subjects []rbacv1.Subject) bool {
		if ref.Kind == clusterRoles.kind {
			namespace = ""
		}
		_, conventional := rbac.SCCOfRole(ref.Name)
		return !conventional && !granting[roleKey{namespace, ref.Name}] && !slices.ContainsFunc(subjects, coversAccounts)
	}
	o.RoleBindings = slices.DeleteFunc(o.RoleBindings, func(b rbacv1.RoleBinding) bool { return idle(b.Namespace, b.RoleRef, b.Subjects) })
	for i := range o.RoleBindings {
		o.RoleBindings[i].ObjectMeta = identity(o.RoleBindings[i].ObjectMeta)
	}
	o.ClusterRoleBindings = slices.DeleteFunc(o.ClusterRoleBindings, func(b rbacv1.ClusterRoleBinding) bool { return idle("", b.RoleRef, b.Subjects) })
	for i := range o.ClusterRoleBindings {
		o.ClusterRoleBindings[i].ObjectMeta = identity(o.ClusterRoleBindings[i].ObjectMeta)
	}
}

func coversAccounts(subject rbacv1.Subject) bool {
	return subject.Kind == rbacv1.ServiceAccountKind || strings.HasPrefix(subject.Name, "system:serviceaccount") || subject.Name == "system:authenticated"
}

func identity(meta metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: meta.Namespace, Name: meta.Name}
}

func withPrefix(all map[string]string, prefixes ...string) map[string]string {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return kept
}

// keysOf blanks the values, which may be secret.
func keysOf(all map[string]string) map[string]string {
	keys := maps.Clone(all)
	for key := range keys {
		keys[key] = ""
	}
	return keys
}
