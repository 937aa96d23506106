package scc

import (
	"cmp"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Naming returns the SCCs and the bindings, in any namespace, that name a service account, and the roles of those bindings.
func (p *Policy) Naming(namespace, account string) (objects Objects) {
	user := accountUser(namespace, account)
	for _, s := range p.sccs.listing([]Subject{{Name: user}}) {
		if slices.Contains(s.Users, user) {
			objects.SCCs = append(objects.SCCs, s.constraints)
		}
	}
	cluster := p.rbac.indexed()
	addRole := func(ref rbacv1.RoleRef, in *project) {
		if role := cluster.roles[ref.Name]; role != nil && ref.Kind == "ClusterRole" {
			objects.ClusterRoles = append(objects.ClusterRoles, *role)
		} else if role := in.roles[ref.Name]; role != nil && ref.Kind == "Role" {
			objects.Roles = append(objects.Roles, *role)
		}
	}
	for _, b := range cluster.bindings[user] {
		objects.ClusterRoleBindings = append(objects.ClusterRoleBindings, *b)
		addRole(b.RoleRef, &emptyProject)
	}
	var namespaces []string
	for layer := p; layer != nil; layer = layer.base {
		namespaces = append(namespaces, layer.projectsNaming(user)...)
	}
	slices.Sort(namespaces)
	for _, name := range slices.Compact(namespaces) {
		in := p.project(name)
		for _, b := range in.bindings {
			if _, ok := bound(b.Subjects, name, []Subject{{Name: user}}); ok {
				objects.RoleBindings = append(objects.RoleBindings, *b)
				addRole(b.RoleRef, in)
			}
		}
	}
	return objects
}

// usersIn lists the users and service accounts among the entries of a binding, each once.
func usersIn(entries []rbacv1.Subject, namespace string) (users []string) {
	for _, entry := range entries {
		switch entry.Kind {
		case rbacv1.UserKind:
			users = append(users, entry.Name)
		case rbacv1.ServiceAccountKind:
			users = append(users, accountUser(cmp.Or(entry.Namespace, namespace), entry.Name))
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// projectIndex has, for each user, the projects that one layer of a policy binds it in. It is made on first use.
type projectIndex struct {
	once   sync.Once
	byUser map[string][]string
}

func (p *Policy) projectsNaming(user string) []string {
	p.index.once.Do(func() {
		p.index.byUser = map[string][]string{}
		for name, in := range p.projects {
			for _, b := range in.bindings {
				for _, user := range usersIn(b.Subjects, name) {
					p.index.byUser[user] = append(p.index.byUser[user], name)
				}
			}
		}
	})
	return p.index.byUser[user]
}

// clusterIndex has the cluster's roles by name, and its bindings by user. It is made on first use.
type clusterIndex struct {
	once     sync.Once
	roles    map[string]*rbacv1.ClusterRole
	bindings map[string][]*rbacv1.ClusterRoleBinding
}

func (c *clusterRBAC) indexed() *clusterIndex {
	c.index.once.Do(func() {
		c.index.roles, c.index.bindings = map[string]*rbacv1.ClusterRole{}, map[string][]*rbacv1.ClusterRoleBinding{}
		for _, role := range c.roles {
			c.index.roles[role.Name] = role
		}
		for _, b := range c.bindings {
			for _, user := range usersIn(b.Subjects, "") {
				c.index.bindings[user] = append(c.index.bindings[user], b)
			}
		}
	})
	return &c.index
}
