// Package rbac lists the entries of bindings and SCCs that give something to
// someone, and says how to take one away.
package rbac

import (
	"cmp"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// The kinds of object that have entries.
const (
	KindSCC            = "SecurityContextConstraints"
	KindBinding        = "RoleBinding"
	KindClusterBinding = "ClusterRoleBinding"
)

const (
	// ReviewedPrefix starts the name of a role and binding that stand for a grant
	// which an access review showed, and whose own binding could not be read.
	ReviewedPrefix = "seen-by-access-review:"

	accountPrefix = "system:serviceaccount:"
	allAccounts   = "system:serviceaccounts"
)

// Entry is one subject of a binding, or one of an SCC's own users or groups. It is
// the smallest thing that can be revoked.
type Entry struct {
	Kind, Namespace, Name string
	Role                  rbacv1.RoleRef
	Rules                 []rbacv1.PolicyRule
	RoleMissing           bool
	Subject               rbacv1.Subject
	SCCs                  []string // what it grants
	// NamespaceUnknown says that workload.DefaultNamespace is made up, so that no command may name it.
	NamespaceUnknown bool

	alone bool // the binding has no other entry
}

// Roles has the rules of some roles.
type Roles map[roleKey][]rbacv1.PolicyRule

type roleKey struct{ kind, namespace, name string }

// RolesOf returns those among the objects.
func RolesOf(objects scc.Objects) Roles {
	roles := Roles{}
	for _, role := range objects.ClusterRoles {
		roles[roleKey{"ClusterRole", "", role.Name}] = role.Rules
	}
	for _, role := range objects.Roles {
		roles[roleKey{"Role", role.Namespace, role.Name}] = role.Rules
	}
	return roles
}

// Resolve gives the entry the rules of its role, if that is among these.
func (e *Entry) Resolve(roles Roles) {
	key := roleKey{e.Role.Kind, "", e.Role.Name}
	if key.kind == "Role" {
		key.namespace = e.Namespace
	}
	if rules, exists := roles[key]; exists && e.Kind != KindSCC {
		e.Rules, e.RoleMissing = rules, false
	}
}

// Entries lists those of the objects. SCCs is filled in only for an SCC's own.
func Entries(objects scc.Objects) []Entry {
	roles := RolesOf(objects)
	var all []Entry
	bind := func(kind string, meta metav1.ObjectMeta, role rbacv1.RoleRef, entries []rbacv1.Subject) {
		for _, entry := range entries {
			all = append(all, Entry{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, Role: role, RoleMissing: true, Subject: entry, alone: len(entries) == 1})
			all[len(all)-1].Resolve(roles)
		}
	}
	for _, c := range objects.SCCs {
		for _, name := range c.Users {
			all = append(all, Entry{Kind: KindSCC, Name: c.Name, Subject: rbacv1.Subject{Kind: rbacv1.UserKind, Name: name}, SCCs: []string{c.Name}})
		}
		for _, name := range c.Groups {
			all = append(all, Entry{Kind: KindSCC, Name: c.Name, Subject: rbacv1.Subject{Kind: rbacv1.GroupKind, Name: name}, SCCs: []string{c.Name}})
		}
	}
	for _, b := range objects.ClusterRoleBindings {
		bind(KindClusterBinding, b.ObjectMeta, b.RoleRef, b.Subjects)
	}
	for _, b := range objects.RoleBindings {
		bind(KindBinding, b.ObjectMeta, b.RoleRef, b.Subjects)
	}
	return all
}

// Meant names the SCCs that the entry was written to grant, whether or not it does.
func (e *Entry) Meant() []string {
	if name, ok := SCCOfRole(e.Role.Name); ok && e.RoleMissing {
		return []string{name}
	}
	return NamedSCCs(e.Rules)
}

// Account returns the service account that the entry names, if it names one.
func (e *Entry) Account() (namespace, name string, ok bool) {
	if e.Subject.Kind == rbacv1.ServiceAccountKind {
		return cmp.Or(e.Subject.Namespace, e.Namespace), e.Subject.Name, true
	}
	if rest, isAccount := strings.CutPrefix(e.Subject.Name, accountPrefix); isAccount && e.Subject.Kind == rbacv1.UserKind {
		return strings.Cut(rest, ":")
	}
	return "", "", false
}

// Holder is someone whom the entry matches, and no other entry does.
func (e *Entry) Holder() scc.Subject {
	if namespace, name, ok := e.Account(); ok {
		return scc.Subject{Name: scc.Account(namespace, name).Name}
	}
	if e.Subject.Kind == rbacv1.GroupKind {
		return scc.Subject{Groups: []string{e.Subject.Name}}
	}
	return scc.Subject{Name: e.Subject.Name}
}

// EveryAccount reports whether the entry is a group that all service accounts are in.
func (e *Entry) EveryAccount() bool {
	return e.Subject.Kind == rbacv1.GroupKind && (e.Subject.Name == allAccounts || e.Subject.Name == "system:authenticated")
}

// Home is the one namespace whose pods the entry reaches. It is empty for
// people, for the whole cluster, and for an account that creates pods in another's namespace.
func (e *Entry) Home() string {
	home, _, _ := e.Account()
	if namespace, ok := strings.CutPrefix(e.Subject.Name, allAccounts+":"); ok && e.Subject.Kind == rbacv1.GroupKind {
		home = namespace
	}
	switch {
	case e.EveryAccount():
		return e.Namespace
	case e.Namespace != "" && e.Namespace != home:
		return ""
	}
	return home
}

// Reviewed reports whether the entry only stands for one that could not be read.
func (e *Entry) Reviewed() bool { return strings.HasPrefix(e.Name, ReviewedPrefix) }

// Who gives "ServiceAccount shop/web".
func (e *Entry) Who() string {
	if namespace, name, ok := e.Account(); ok {
		return "ServiceAccount " + namespace + "/" + name
	}
	return e.Subject.Kind + " " + e.Subject.Name
}

// Via gives "RoleBinding shop/web-anyuid".
func (e *Entry) Via() string {
	switch {
	case e.Reviewed():
		return "a binding that you may not read, as an access review in " + e.Namespace + " shows"
	case e.Kind == KindSCC:
		return "the SCC's own " + strings.ToLower(e.Subject.Kind) + "s"
	case e.Kind == KindBinding:
		return e.Kind + " " + e.Namespace + "/" + e.Name
	}
	return e.Kind + " " + e.Name
}

// String gives "the grant of anyuid to ServiceAccount shop/web".
func (e *Entry) String() string {
	names := e.SCCs
	if len(names) == 0 {
		names = e.Meant()
	}
	return "the grant of " + strings.Join(names, ", ") + " to " + e.Who()
}

// EntryID tells one entry from another.
type EntryID struct{ kind, namespace, name, who string }

// ID is the same for an entry in any policy that has it.
func (e *Entry) ID() EntryID { return EntryID{e.Kind, e.Namespace, e.Name, e.Who()} }

// EntrySet has the ID of each entry of the objects.
func EntrySet(objects scc.Objects) map[EntryID]bool {
	set := map[EntryID]bool{}
	for _, e := range Entries(objects) {
		set[e.ID()] = true
	}
	return set
}

// DefinedIn reports whether the objects include the one that has the entry.
func (e *Entry) DefinedIn(layers []scc.Objects) bool { return slices.ContainsFunc(layers, e.definedIn) }

func (e *Entry) definedIn(objects scc.Objects) bool {
	switch e.Kind {
	case KindBinding:
		return slices.ContainsFunc(objects.RoleBindings, func(b rbacv1.RoleBinding) bool { return b.Namespace == e.Namespace && b.Name == e.Name })
	case KindClusterBinding:
		return slices.ContainsFunc(objects.ClusterRoleBindings, func(b rbacv1.ClusterRoleBinding) bool { return b.Name == e.Name })
	}
	return slices.ContainsFunc(objects.SCCs, func(c securityv1.SecurityContextConstraints) bool { return c.Name == e.Name })
}

// OnlyGrantsSCCs reports whether the entry gives nothing but the use of SCCs.
func (e *Entry) OnlyGrantsSCCs() bool {
	_, conventional := SCCOfRole(e.Role.Name)
	return e.Kind == KindSCC || e.RoleMissing && conventional || len(e.Rules) > 0 && !e.GrantsMore()
}

// EntryOf returns the entry behind one of a subject's grants.
func EntryOf(policy *scc.Policy, grant scc.Grant, all []scc.Grant) (*Entry, bool) {
	objects := policy.RBACIn(grant.Namespace)
	objects.SCCs = append(objects.SCCs, *policy.SCC(grant.SCC))
	for _, e := range Entries(objects) {
		if e.Kind != grant.Kind || e.Name != grant.Name || e.Subject != grant.Subject {
			continue
		}
		e.SCCs = nil
		for _, other := range all {
			if other.Kind == e.Kind && other.Name == e.Name {
				e.SCCs = append(e.SCCs, other.SCC)
			}
		}
		return &e, true
	}
	return nil, false
}
