package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

const rbacGroup = "rbac.authorization.k8s.io"

// isPolicy reports whether admission consults an object.
func isPolicy(o object) bool {
	isRBAC := slices.Contains([]string{"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"}, o.kind)
	return isRBAC && o.is(o.kind, rbacGroup, "authorization.openshift.io", "") || o.is("SecurityContextConstraints", "security.openshift.io", "") ||
		o.is("ServiceAccount", "") || o.is("Namespace", "") || o.is("Project", "project.openshift.io")
}

func (inv *Inventory) addGroup(o object) {
	var members []string
	for _, user := range o.node.All("users") {
		members = append(members, user.Value)
	}
	inv.addMembers(o.key().Name, members)
}

func (inv *Inventory) addPolicy(o object) {
	policy, namespace := &inv.Policy, o.key().Namespace
	switch {
	case o.is("SecurityContextConstraints", "security.openshift.io", ""):
		appendDecoded(inv, o, "", &policy.SCCs)
	case o.is("ClusterRole", rbacGroup):
		appendDecoded(inv, o, "", &policy.ClusterRoles)
	case o.is("ClusterRoleBinding", rbacGroup):
		appendDecoded(inv, o, "", &policy.ClusterRoleBindings)
	case o.is("Role", rbacGroup):
		appendDecoded(inv, o, namespace, &policy.Roles)
	case o.is("RoleBinding", rbacGroup):
		appendDecoded(inv, o, namespace, &policy.RoleBindings)
	case o.is("ServiceAccount", ""):
		appendDecoded(inv, o, namespace, &policy.ServiceAccounts)
	case o.is("Namespace", ""), o.is("Project", "project.openshift.io"):
		appendDecoded(inv, o, "", &policy.Namespaces)
	default:
		inv.addPolicy(asRBAC(o))
	}
}

func appendDecoded[T any, P apiObject[T]](inv *Inventory, o object, namespace string, to *[]T) {
	if typed := decode[T, P](inv, o, namespace); typed != nil {
		*to = append(*to, *typed)
	}
}

// asRBAC converts one of OpenShift's own roles or bindings, as its API server
// does. Older Templates are full of them.
func asRBAC(o object) object {
	o.apiVersion, o.node = rbacGroup+"/v1", o.node.Clone()
	if strings.HasSuffix(o.kind, "Role") {
		return o
	}
	kind := "ClusterRole"
	if o.node.Text("roleRef", "namespace") != "" {
		kind = "Role"
	}
	o.node.Set(document.NewString(kind), "roleRef", "kind")
	for _, subject := range o.node.All("subjects") {
		subject.Set(document.NewString(strings.TrimPrefix(subject.Text("kind"), "System")), "kind")
	}
	if o.node.Get("userNames").IsEmpty() && o.node.Get("groupNames").IsEmpty() {
		return o
	}
	subjects := document.NewList() // the lists of names take precedence
	for _, kind := range []string{"User", "Group"} {
		for _, name := range o.node.All(strings.ToLower(kind) + "Names") {
			subjects.Append(document.NewMapping().Set(document.NewString(kind), "kind").Set(name, "name"))
		}
	}
	o.node.Set(subjects, "subjects")
	return o
}
