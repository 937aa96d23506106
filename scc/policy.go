// Package scc predicts OpenShift's SecurityContextConstraints admission: which
// SCCs a pod may use, in what order they are tried, why each refuses it, and
// what the winner fills in. It reads no files and uses no network.
package scc

import (
	"maps"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// Policy is the state of a cluster, as far as admission goes. It never changes,
// and is safe for concurrent use. The objects given to it, and those that it
// returns, must not be changed either.
type Policy struct {
	release Release
	standIn Allocation
	sccs    sccList
	rbac    *clusterRBAC

	// projects holds what this policy adds to base, so that With costs no more
	// than what it changes.
	projects map[string]*project
	base     *Policy
	index    projectIndex
}

// project is a namespace with the objects in it.
type project struct {
	namespace *corev1.Namespace // nil if only its contents are known
	roles     map[string]*rbacv1.Role
	bindings  []*rbacv1.RoleBinding
	accounts  map[string]*corev1.ServiceAccount
}

// NewPolicy returns the policy of a cluster that holds exactly these objects.
// standIn serves every namespace that has no range of its own.
func NewPolicy(release Release, standIn Allocation, objects Objects) *Policy {
	return (&Policy{release: release, standIn: standIn, rbac: &clusterRBAC{}}).With(objects)
}

// With returns the policy after the objects have been applied, replacing those
// of the same name. A Namespace keeps the range annotations that it does not set.
func (p *Policy) With(objects Objects) *Policy {
	next := &Policy{release: p.release, standIn: p.standIn, sccs: p.sccs, rbac: p.rbac, projects: map[string]*project{}, base: p}
	if len(objects.SCCs) > 0 {
		added := make([]*stored, len(objects.SCCs))
		for i, c := range objects.SCCs {
			added[i] = store(c)
		}
		next.sccs = newSCCList(replaceByName(p.sccs.all, added))
	}
	if len(objects.ClusterRoles)+len(objects.ClusterRoleBindings) > 0 {
		next.rbac = p.rbac.with(objects.ClusterRoles, objects.ClusterRoleBindings)
	}
	for _, namespace := range objects.Namespaces {
		next.own(namespace.Name).setNamespace(namespace)
	}
	for _, role := range pointers(objects.Roles) {
		next.own(role.Namespace).roles[role.Name] = role
	}
	for _, binding := range pointers(objects.RoleBindings) {
		in := next.own(binding.Namespace)
		in.bindings = append(in.bindings, binding)
	}
	for _, account := range pointers(objects.ServiceAccounts) {
		next.own(account.Namespace).accounts[account.Name] = account
	}
	for _, in := range next.projects {
		in.bindings = replaceByName(nil, in.bindings)
	}
	return next
}

// Release is the release whose rules the policy follows.
func (p *Policy) Release() Release { return p.release }

// SCCs returns every SCC in admission order, with the defaults that the API
// server fills in when it stores one.
func (p *Policy) SCCs() []*securityv1.SecurityContextConstraints {
	sccs := make([]*constraints, len(p.sccs.all))
	for i, s := range p.sccs.all {
		sccs[i] = &s.constraints
	}
	return sccs
}

// SCC returns the SCC of that name, or nil.
func (p *Policy) SCC(name string) *securityv1.SecurityContextConstraints {
	if i, exists := p.sccs.place[name]; exists {
		return &p.sccs.all[i].constraints
	}
	return nil
}

// Namespace returns the Namespace of that name, or nil.
func (p *Policy) Namespace(name string) *corev1.Namespace { return p.project(name).namespace }

// ServiceAccount returns the account of that name, or nil.
func (p *Policy) ServiceAccount(namespace, name string) *corev1.ServiceAccount {
	return p.project(namespace).accounts[name]
}

// Role returns the role of that name, or nil.
func (p *Policy) Role(namespace, name string) *rbacv1.Role { return p.project(namespace).roles[name] }

// RoleBinding returns the binding of that name, or nil.
func (p *Policy) RoleBinding(namespace, name string) *rbacv1.RoleBinding {
	for _, binding := range p.project(namespace).bindings {
		if binding.Name == name {
			return binding
		}
	}
	return nil
}

// Allocation returns a namespace's ranges. An error means that its annotations
// are unusable, so that it admits no pod.
func (p *Policy) Allocation(namespace string) (Allocation, error) {
	var annotations map[string]string
	if known := p.Namespace(namespace); known != nil {
		annotations = known.Annotations
	}
	return readAllocation(annotations, p.standIn)
}

// Objects returns all that the policy holds, in a stable order.
func (p *Policy) Objects() Objects {
	names := map[string]bool{}
	for layer := p; layer != nil; layer = layer.base {
		for name := range layer.projects {
			names[name] = true
		}
	}
	return p.In(slices.Sorted(maps.Keys(names))...)
}

// In returns the cluster-wide objects, and those of the given namespaces.
func (p *Policy) In(namespaces ...string) Objects {
	objects := p.RBACIn(namespaces...)
	objects.SCCs = values(p.SCCs())
	return objects
}

// RBACIn is In without the SCCs.
func (p *Policy) RBACIn(namespaces ...string) Objects {
	objects := Objects{ClusterRoles: values(p.rbac.roles), ClusterRoleBindings: values(p.rbac.bindings)}
	for _, name := range namespaces {
		in := p.project(name)
		if in.namespace != nil {
			objects.Namespaces = append(objects.Namespaces, *in.namespace)
		}
		objects.Roles = append(objects.Roles, sortedValues(in.roles)...)
		objects.RoleBindings = append(objects.RoleBindings, values(in.bindings)...)
		objects.ServiceAccounts = append(objects.ServiceAccounts, sortedValues(in.accounts)...)
	}
	return objects
}

var emptyProject project

func (p *Policy) project(name string) *project {
	for layer := p; layer != nil; layer = layer.base {
		if in := layer.projects[name]; in != nil {
			return in
		}
	}
	return &emptyProject
}

// own returns a copy of a project that belongs to p alone, which is still being built.
func (p *Policy) own(name string) *project {
	if p.projects[name] == nil {
		old := p.base.project(name)
		in := &project{
			namespace: old.namespace, bindings: slices.Clone(old.bindings),
			roles: map[string]*rbacv1.Role{}, accounts: map[string]*corev1.ServiceAccount{},
		}
		maps.Copy(in.roles, old.roles)
		maps.Copy(in.accounts, old.accounts)
		p.projects[name] = in
	}
	return p.projects[name]
}

func (in *project) setNamespace(namespace corev1.Namespace) {
	if in.namespace != nil {
		annotations := map[string]string{}
		for _, key := range allocationKeys {
			if value, ok := in.namespace.Annotations[key]; ok {
				annotations[key] = value
			}
		}
		maps.Copy(annotations, namespace.Annotations)
		namespace.Annotations = annotations
	}
	in.namespace = &namespace
}

// replaceByName returns old and added together, where the last of a name takes
// the place of the first.
func replaceByName[T interface{ GetName() string }](old, added []T) []T {
	merged := make([]T, 0, len(old)+len(added))
	place := make(map[string]int, cap(merged))
	for _, object := range slices.Concat(old, added) {
		if i, seen := place[object.GetName()]; seen {
			merged[i] = object
			continue
		}
		place[object.GetName()] = len(merged)
		merged = append(merged, object)
	}
	return merged
}

func pointers[T any](list []T) []*T {
	each := make([]*T, len(list))
	for i := range list {
		each[i] = &list[i]
	}
	return each
}

func values[T any](list []*T) []T {
	each := make([]T, len(list))
	for i, item := range list {
		each[i] = *item
	}
	return each
}

func sortedValues[T any](byName map[string]*T) []T {
	each := make([]T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		each = append(each, *byName[name])
	}
	return each
}
