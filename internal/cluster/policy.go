package cluster

import (
	"context"
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Policy is what a cluster, or a snapshot of one, holds that bears on admission.
type Policy struct {
	Source         string
	Release        scc.Release
	ReleaseAssumed bool
	Objects        scc.Objects
	Storage        workload.Storage
	Coverage
}

// Coverage says how much of a policy was really read.
type Coverage struct {
	BuiltInSCCs   bool     // the SCCs are the release's, since the cluster's own could not be read
	AllNamespaces bool     // the cluster has no namespace but those in the policy
	Version       string   // the release in full, such as "4.20.5", if that is known
	Assumptions   []string // a sentence each
}

// denials are the parts of the policy that the user may not read.
type denials struct {
	sccs, clusterRoles, clusterRoleBindings   bool
	namespaces, roles, roleBindings, accounts []string // by namespace
	sccsDown                                  bool     // their API is, whoever asks
}

// Policy reads what decides admission in the scope. Where the user may not read
// it, the release's defaults and access reviews stand in, and Assumptions says
// so. The reviews cover every account that exists, and those of the workloads.
func (c *Client) Policy(ctx context.Context, release scc.Release, scope Scope, workloads []*workload.Workload) (*Policy, error) {
	p := &Policy{Source: c.Name, Release: release, Coverage: Coverage{AllNamespaces: scope.All, Version: c.Version}}
	denied, err := c.readPolicy(ctx, p, scope)
	if err != nil {
		return nil, err
	}
	trim(&p.Objects)
	if denied.sccs {
		p.assumeSCCs("you may not list SCCs")
	} else if denied.sccsDown {
		p.assumeSCCs("the SCCs could not be listed")
	}
	if denied.clusterRoles {
		p.assumeClusterRoles()
	}
	if denied.clusterRoleBindings {
		p.Objects.ClusterRoleBindings = p.defaults().ClusterRoleBindings
	}
	if len(denied.namespaces) > 0 {
		p.assume("you may not read the namespace %s, or it does not exist, so its UID range and Pod Security level are assumed", shortList(denied.namespaces))
	}
	if len(denied.accounts) > 0 {
		p.assume("you may not list the service accounts in %s", shortList(denied.accounts))
	}
	if unread, where := denied.rbac(scope); len(where.Names) > 0 {
		err = c.learnGrants(ctx, p, where, workloads, unread)
	}
	return p, err
}

func (c *Client) readPolicy(ctx context.Context, p *Policy, scope Scope) (denied denials, err error) {
	o, access := &p.Objects, c.kube.RbacV1()
	err = together(
		func() (err error) {
			o.SCCs, err = list[securityv1.SecurityContextConstraints](ctx, c, sccs, c.security.SecurityContextConstraints(), nil)
			denied.sccsDown = isOutage(err)
			return c.doWithout(unlessForbidden(err, &denied.sccs))
		},
		func() (err error) {
			o.ClusterRoles, err = list[rbacv1.ClusterRole](ctx, c, clusterRoles, access.ClusterRoles(), nil)
			return unlessForbidden(err, &denied.clusterRoles)
		},
		func() (err error) {
			o.ClusterRoleBindings, err = list[rbacv1.ClusterRoleBinding](ctx, c, clusterRoleBindings, access.ClusterRoleBindings(), nil)
			return unlessForbidden(err, &denied.clusterRoleBindings)
		},
		func() (err error) {
			o.Roles, denied.roles, err = listIn[rbacv1.Role](ctx, c, roles, access.Roles, scope, nil)
			return err
		},
		func() (err error) {
			o.RoleBindings, denied.roleBindings, err = listIn[rbacv1.RoleBinding](ctx, c, roleBindings, access.RoleBindings, scope, nil)
			return err
		},
		func() (err error) {
			o.ServiceAccounts, denied.accounts, err = listIn[corev1.ServiceAccount](ctx, c, serviceAccounts, c.kube.CoreV1().ServiceAccounts, scope, nil)
			return err
		},
		func() (err error) {
			o.Namespaces, denied.namespaces, err = c.namespacesIn(ctx, scope)
			return err
		},
		func() error { return c.doWithout(c.readDrivers(ctx, &p.Storage)) },
	)
	return denied, err
}

// rbac names the kinds of RBAC object that were not read, and the namespaces whose grants that leaves open.
func (d denials) rbac(scope Scope) (kinds []string, where Scope) {
	for kind, denied := range map[string]bool{
		"ClusterRoles": d.clusterRoles, "ClusterRoleBindings": d.clusterRoleBindings, "Roles": len(d.roles) > 0, "RoleBindings": len(d.roleBindings) > 0,
	} {
		if denied {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	if d.clusterRoles || d.clusterRoleBindings {
		return kinds, scope
	}
	return kinds, In(slices.Concat(d.roles, d.roleBindings)...)
}

// namespacesIn returns those of the scope that exist, and the names of those that the user may not read.
func (c *Client) namespacesIn(ctx context.Context, scope Scope) (found []corev1.Namespace, denied []string, err error) {
	if len(scope.Names) > fewNamespaces {
		visible, all, err := c.Namespaces(ctx)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, nil, err
		}
		found = slices.DeleteFunc(visible, func(namespace corev1.Namespace) bool { return !scope.Has(namespace.Name) })
		if all || len(found) == len(scope.Names) {
			return found, nil, nil
		}
	}
	found = make([]corev1.Namespace, len(scope.Names))
	denied, err = scope.each(func(i int, name string) error {
		namespace, err := c.kube.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			found[i] = *namespace
		} else if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(found, func(namespace corev1.Namespace) bool { return namespace.Name == "" }), denied, err
}

func (p *Policy) defaults() scc.Objects {
	objects, _ := scc.DefaultsAt(p.Release, p.Version)
	return objects
}

func (p *Policy) assume(format string, arguments ...any) {
	p.Assumptions = append(p.Assumptions, fmt.Sprintf(format, arguments...))
}

func (p *Policy) assumeSCCs(why string) {
	p.Objects.SCCs, p.BuiltInSCCs = p.defaults().SCCs, true
	p.assume("%s, so those that OpenShift %s ships are assumed, unedited, with nobody added to their users or groups", why, p.Release)
}

// assumeClusterRoles adds the release's roles, and the one that `oc adm policy`
// makes for any other SCC that a binding names.
func (p *Policy) assumeClusterRoles() {
	o := &p.Objects
	o.ClusterRoles = p.defaults().ClusterRoles
	known := map[string]bool{}
	for _, c := range scc.Defaults(p.Release).SCCs {
		known[c.Name] = true
	}
	for _, ref := range roleRefs(o) {
		if name, ok := rbac.SCCOfRole(ref.Name); ok && ref.Kind == clusterRoles.kind && !known[name] {
			known[name] = true
			role := rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{scc.UseRule(name)}}
			role.Name = ref.Name
			o.ClusterRoles = append(o.ClusterRoles, role)
		}
	}
}

func roleRefs(o *scc.Objects) []rbacv1.RoleRef {
	var refs []rbacv1.RoleRef
	for _, binding := range o.ClusterRoleBindings {
		refs = append(refs, binding.RoleRef)
	}
	for _, binding := range o.RoleBindings {
		refs = append(refs, binding.RoleRef)
	}
	return refs
}

// HiddenSCCs names the SCCs that roles refer to, and whose definitions could not be read.
func (p *Policy) HiddenSCCs() []string {
	if !p.BuiltInSCCs {
		return nil
	}
	var names []string
	for _, role := range p.Objects.ClusterRoles {
		names = append(names, rbac.NamedSCCs(role.Rules)...)
	}
	for _, role := range p.Objects.Roles {
		names = append(names, rbac.NamedSCCs(role.Rules)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name == "hostmount" || // what the misnamed role of the older releases refers to
			slices.ContainsFunc(p.Objects.SCCs, func(c securityv1.SecurityContextConstraints) bool { return c.Name == name })
	})
}
