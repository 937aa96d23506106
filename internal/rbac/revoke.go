package rbac

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Revoke returns the policy once an entry is gone, and the command that removes it.
func (e *Entry) Revoke(policy *scc.Policy) (*scc.Policy, string) {
	isEntry := func(entry rbacv1.Subject) bool { return entry == e.Subject }
	switch e.Kind {
	case KindSCC:
		edited := policy.SCC(e.Name).DeepCopy()
		list, field := &edited.Users, "users"
		if e.Subject.Kind == rbacv1.GroupKind {
			list, field = &edited.Groups, "groups"
		}
		i := slices.Index(*list, e.Subject.Name)
		*list = slices.Delete(*list, i, i+1)
		return policy.With(scc.Objects{SCCs: []securityv1.SecurityContextConstraints{*edited}}),
			quote.Command("oc", "patch", "scc", e.Name, "--type=json", "-p", removal(fmt.Sprintf("/%s/%d", field, i), "", e.commandName(e.Subject.Name)))
	case KindBinding:
		edited := policy.RoleBinding(e.Namespace, e.Name).DeepCopy()
		i := slices.IndexFunc(edited.Subjects, isEntry)
		edited.Subjects = slices.Delete(edited.Subjects, i, i+1)
		return policy.With(scc.Objects{RoleBindings: []rbacv1.RoleBinding{*edited}}), e.unbind(i)
	}
	all := policy.Objects().ClusterRoleBindings
	edited := all[slices.IndexFunc(all, func(b rbacv1.ClusterRoleBinding) bool { return b.Name == e.Name })].DeepCopy()
	i := slices.IndexFunc(edited.Subjects, isEntry)
	edited.Subjects = slices.Delete(edited.Subjects, i, i+1)
	return policy.With(scc.Objects{ClusterRoleBindings: []rbacv1.ClusterRoleBinding{*edited}}), e.unbind(i)
}

// unbind removes the entry at an index, and leaves the binding's others.
func (e *Entry) unbind(index int) string {
	var where []string
	if e.Namespace != "" {
		where = []string{"-n", e.commandNamespace()}
	}
	kind := strings.ToLower(e.Kind)
	// oc adm policy takes a User of this name for the ServiceAccount, and would not find the entry.
	_, _, isAccount := e.Account()
	switch {
	case e.alone:
		return quote.Command(slices.Concat([]string{"oc", "delete", kind, e.Name}, where)...)
	case isAccount && (e.Subject.Kind == rbacv1.UserKind || e.Subject.Namespace == ""):
		patch := removal(fmt.Sprintf("/subjects/%d", index), "/name", e.commandName(e.Subject.Name))
		return quote.Command(slices.Concat([]string{"oc", "patch", kind, e.Name}, where, []string{"--type=json", "-p", patch})...)
	}
	verb, from, name := "remove-role-from-", "user", e.Holder().Name
	if e.Kind == KindClusterBinding {
		verb = "remove-cluster-role-from-"
	}
	if e.Subject.Kind == rbacv1.GroupKind {
		from, name = "group", e.Subject.Name
	}
	if e.Role.Kind == "Role" {
		where = append(where, "--role-namespace="+e.commandNamespace())
	}
	return quote.Command(slices.Concat([]string{"oc", "adm", "policy", verb + from, e.Role.Name, e.commandName(name), "--rolebinding-name=" + e.Name}, where)...)
}

// commandNamespace is the entry's namespace, as a command gives it.
func (e *Entry) commandNamespace() string {
	if e.NamespaceUnknown && e.Namespace == workload.DefaultNamespace {
		return workload.NamespacePlaceholder
	}
	return e.Namespace
}

// commandName does the same for the namespace in the name of an account, or of a group of accounts.
func (e *Entry) commandName(name string) string {
	parts := strings.Split(name, ":")
	if e.NamespaceUnknown && strings.HasPrefix(name, "system:serviceaccount") && len(parts) > 2 && parts[2] == workload.DefaultNamespace {
		parts[2] = workload.NamespacePlaceholder
	}
	return strings.Join(parts, ":")
}

// removal is a JSON patch that fails, and removes nothing, if the list has changed since it was read.
func removal(item, key, value string) string {
	quoted, _ := json.Marshal(value) // a string always marshals
	return fmt.Sprintf(`[{"op":"test","path":"%s%s","value":%s},{"op":"remove","path":"%[1]s"}]`, item, key, quoted)
}

// GrantsMore reports whether the entry's role allows anything besides the use of SCCs.
func (e *Entry) GrantsMore() bool {
	aggregates := e.Kind != KindSCC && len(e.SCCs) > 0 && !slices.ContainsFunc(e.Rules, GrantsSCCs)
	return aggregates || slices.ContainsFunc(e.Rules, func(rule rbacv1.PolicyRule) bool {
		return !GrantsSCCs(rule) || !slices.Equal(rule.Resources, scc.UseRule("").Resources)
	})
}

// EditRole is for a role that must stay bound, for the sake of its other rules.
func (e *Entry) EditRole() string {
	if e.Role.Kind == "Role" {
		return quote.Command("oc", "edit", "role", e.Role.Name, "-n", e.commandNamespace())
	}
	return quote.Command("oc", "edit", "clusterrole", e.Role.Name)
}
