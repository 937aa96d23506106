package scan

import (
	"cmp"
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// WhatIfGranted lets a service account use an SCC. Without an Account it is for
// all of the Namespace's, and without a Namespace for all of the cluster's.
type WhatIfGranted struct{ SCC, Namespace, Account string }

func (g WhatIfGranted) String() string {
	switch {
	case g.Namespace == "":
		return g.SCC + " were granted to every service account"
	case g.Account == "":
		return g.SCC + " were granted to all of project " + g.Namespace
	}
	return fmt.Sprintf("%s were granted to account %s in %s", g.SCC, g.Account, g.Namespace)
}

func (g WhatIfGranted) edit(*scc.Policy, []*workload.Workload) scc.Objects {
	role := rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "what-if:" + g.SCC}, Rules: []rbacv1.PolicyRule{scc.UseRule(g.SCC)}}
	objects := scc.Objects{ClusterRoles: []rbacv1.ClusterRole{role}}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name}
	meta := metav1.ObjectMeta{Name: role.Name, Namespace: g.Namespace}
	subject := rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts"}
	switch {
	case g.Namespace == "":
		objects.ClusterRoleBindings = []rbacv1.ClusterRoleBinding{{ObjectMeta: meta, RoleRef: ref, Subjects: []rbacv1.Subject{subject}}}
		return objects
	case g.Account == "":
		subject.Name += ":" + g.Namespace
	default:
		meta.Name += ":" + g.Account
		subject = rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: g.Account}
	}
	objects.RoleBindings = []rbacv1.RoleBinding{{ObjectMeta: meta, RoleRef: ref, Subjects: []rbacv1.Subject{subject}}}
	return objects
}

// WhatIfRevoked takes an SCC from every workload that may use it, however it is granted.
type WhatIfRevoked struct{ SCC string }

func (r WhatIfRevoked) String() string { return r.SCC + " were revoked from everyone" }

// edit narrows the roles and leaves their bindings, since one binding may grant several SCCs.
func (r WhatIfRevoked) edit(policy *scc.Policy, workloads []*workload.Workload) scc.Objects {
	objects := changeSCC(policy, r.SCC, func(c *securityv1.SecurityContextConstraints) { c.Users, c.Groups = nil, nil })
	for role, granted := range rolesInUse(policy, workloads) {
		if !slices.Contains(granted, r.SCC) {
			continue
		}
		var rules []rbacv1.PolicyRule
		for _, name := range granted {
			if name != r.SCC {
				rules = append(rules, scc.UseRule(name))
			}
		}
		if meta := (metav1.ObjectMeta{Namespace: role.Namespace, Name: role.Name}); role.Namespace == "" {
			objects.ClusterRoles = append(objects.ClusterRoles, rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules})
		} else {
			objects.Roles = append(objects.Roles, rbacv1.Role{ObjectMeta: meta, Rules: rules})
		}
	}
	return objects
}

// rolesInUse returns the SCCs of each role that grants one to a workload. A ClusterRole has no namespace.
func rolesInUse(policy *scc.Policy, workloads []*workload.Workload) map[workload.Key][]string {
	roles := map[workload.Key][]string{}
	for _, w := range workloads {
		account := scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec))
		for _, grant := range policy.Grants(w.Namespace, account, facts.Request(w).Creator) {
			role := workload.Key{Name: grant.Role}
			if grant.Kind == "RoleBinding" && policy.RoleBinding(grant.Namespace, grant.Name).RoleRef.Kind == "Role" {
				role.Namespace = grant.Namespace
			}
			if grant.Role != "" && !slices.Contains(roles[role], grant.SCC) {
				roles[role] = append(roles[role], grant.SCC)
			}
		}
	}
	return roles
}

// WhatIfPriority gives an SCC another priority.
type WhatIfPriority struct {
	SCC      string
	Priority int32
}

func (p WhatIfPriority) String() string { return fmt.Sprintf("%s had priority %d", p.SCC, p.Priority) }

func (p WhatIfPriority) edit(policy *scc.Policy, _ []*workload.Workload) scc.Objects {
	return changeSCC(policy, p.SCC, func(c *securityv1.SecurityContextConstraints) { c.Priority = &p.Priority })
}

// changeSCC returns nothing for a policy that lacks the SCC, as one chart's does another's.
func changeSCC(policy *scc.Policy, name string, change func(*securityv1.SecurityContextConstraints)) scc.Objects {
	known := policy.SCC(name)
	if known == nil {
		return scc.Objects{}
	}
	changed := known.DeepCopy()
	change(changed)
	return scc.Objects{SCCs: []securityv1.SecurityContextConstraints{*changed}}
}

// WhatIfRange gives a project another block of UIDs, and the same block of groups.
type WhatIfRange struct {
	Namespace string
	UIDs      scc.Range
}

func (r WhatIfRange) String() string {
	return fmt.Sprintf("project %s had the UID range %s", r.Namespace, r.UIDs)
}

func (r WhatIfRange) edit(policy *scc.Policy, _ []*workload.Workload) scc.Objects {
	namespace := cmp.Or(policy.Namespace(r.Namespace), &corev1.Namespace{}).DeepCopy()
	namespace.Name = r.Namespace
	before, _ := policy.Allocation(r.Namespace) // unusable annotations are about to be replaced
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, securityv1.UIDRangeAnnotation, r.UIDs.String())
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, securityv1.SupplementalGroupsAnnotation, r.UIDs.String())
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, securityv1.MCSAnnotation, cmp.Or(before.Level, DefaultRange.Level))
	return scc.Objects{Namespaces: []corev1.Namespace{*namespace}}
}

// WhatIfRelease moves the cluster to another release. Charts stay as they were rendered.
type WhatIfRelease scc.Release

func (r WhatIfRelease) String() string { return "the release were " + scc.Release(r).String() }

// edit has nothing to add: Suppose changes the platform beneath the policies.
func (WhatIfRelease) edit(*scc.Policy, []*workload.Workload) scc.Objects { return scc.Objects{} }

// at returns the platform on another release. A real cluster keeps its own
// objects, gains the defaults that it lacks, and loses the SCCs that are not shipped there.
func (p Platform) at(release scc.Release) Platform {
	was, own := scc.Defaults(p.Release), p.Objects
	p.Release, p.ReleaseAssumed, p.Objects = release, false, scc.Defaults(release)
	if p.Source == result.DefaultPolicy {
		return p
	}
	ships := func(objects scc.Objects, name string) bool {
		return slices.ContainsFunc(objects.SCCs, func(c securityv1.SecurityContextConstraints) bool { return c.Name == name })
	}
	own.SCCs = slices.DeleteFunc(slices.Clone(own.SCCs), func(c securityv1.SecurityContextConstraints) bool {
		return ships(was, c.Name) && !ships(p.Objects, c.Name)
	})
	// A default binding that the cluster lacks already was removed on purpose.
	p.Objects.ClusterRoleBindings = slices.DeleteFunc(p.Objects.ClusterRoleBindings, func(b rbacv1.ClusterRoleBinding) bool {
		return slices.ContainsFunc(was.ClusterRoleBindings, func(old rbacv1.ClusterRoleBinding) bool { return old.Name == b.Name })
	})
	p.Objects.Append(own)
	return p
}
