package rbac

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/scc"
)

// Miss is a grant that looks meant for an account, and does not reach it.
type Miss struct {
	SCC  string
	Slip string // what is wrong
	Mend string // what to write instead
	// Guess is true where the grant may as well be meant for a workload that is not there.
	Guess bool
}

// Search looks for the grants that miss one service account.
type Search struct {
	Policy             *scc.Policy
	Files              []scc.Objects // what the scanned files hold, in any namespace
	Namespace, Account string
	// InUse reports whether a workload runs as an account, so that a grant to it is no slip.
	InUse func(namespace, account string) bool
}

// Misses returns them, for every SCC that is named.
func (s Search) Misses() []Miss {
	objects := s.Policy.RBACIn(s.Namespace)
	for _, c := range s.Policy.SCCs() {
		if slices.ContainsFunc(c.Users, s.resembles) || slices.ContainsFunc(c.Groups, s.resembles) {
			objects.SCCs = append(objects.SCCs, *c)
		}
	}
	objects.Append(s.elsewhere())
	entries := Entries(objects)
	var all []Miss
	for i := range entries {
		e := &entries[i]
		if namespace, name, _ := e.Account(); namespace != s.Namespace || name != s.Account {
			all = append(all, s.wrongSubject(e)...)
		} else if e.Namespace != "" && e.Namespace != s.Namespace {
			all = append(all, misses(e.granted(), fmt.Sprintf("%s counts only for pods in %s", e.Via(), e.Namespace), "move it to namespace "+s.Namespace)...)
		} else {
			all = append(all, s.wrongRole(e, objects, entries)...)
		}
	}
	if len(all) == 0 {
		for _, role := range unbound(objects.Roles, entries) {
			if role.Namespace == s.Namespace {
				all = append(all, misses(NamedSCCs(role.Rules), "Role "+role.Name+" allows it, and is bound to nobody", "bind that Role to service account "+s.Account)...)
			}
		}
	}
	seen := map[Miss]bool{} // the files may have an object twice
	return slices.DeleteFunc(all, func(miss Miss) bool {
		again := seen[miss]
		seen[miss] = true
		return again
	})
}

// resembles reports whether a user or a group may be a slip for the account: it ends with that name, or is an account of that namespace.
func (s Search) resembles(name string) bool {
	rest, isAccount := strings.CutPrefix(name, accountPrefix)
	return strings.HasSuffix(name, s.Account) || isAccount && strings.HasPrefix(rest, s.Namespace)
}

// elsewhere returns the bindings of other namespaces that seem to name the account, with their roles.
func (s Search) elsewhere() (objects scc.Objects) {
	user := scc.Account(s.Namespace, s.Account).Name
	names := func(subject rbacv1.Subject) bool {
		return subject.Name == user || subject.Name == s.Account && (s.Account != "default" || subject.Namespace == s.Namespace)
	}
	for _, layer := range s.Files {
		for i := range layer.RoleBindings {
			if binding := &layer.RoleBindings[i]; binding.Namespace != s.Namespace && slices.ContainsFunc(binding.Subjects, names) {
				objects.RoleBindings = append(objects.RoleBindings, *binding)
				if role := s.Policy.Role(binding.Namespace, binding.RoleRef.Name); role != nil {
					objects.Roles = append(objects.Roles, *role)
				}
			}
		}
	}
	return objects
}

func misses(sccs []string, slip, mend string) []Miss {
	all := make([]Miss, len(sccs))
	for i, name := range sccs {
		all[i] = Miss{SCC: name, Slip: slip, Mend: mend}
	}
	return all
}

// granted names the SCCs that the entry is written for.
func (e *Entry) granted() []string {
	if e.Kind == KindSCC {
		return e.SCCs
	}
	return e.Meant()
}

func (s Search) wrongSubject(e *Entry) []Miss {
	namespace, name, isAccount := e.Account()
	if isAccount && (name != s.Account && namespace != s.Namespace || len(e.granted()) == 0 || s.InUse(namespace, name)) {
		return nil
	}
	where, mend := e.Via(), "name ServiceAccount "+s.Namespace+"/"+s.Account+" there"
	if e.Kind == KindSCC {
		where, mend = "the SCC "+e.Name, "list the user "+scc.Account(s.Namespace, s.Account).Name+" there"
	}
	switch {
	case !isAccount && (e.Subject.Name == s.Account || strings.HasSuffix(e.Subject.Name, s.Namespace+":"+s.Account)):
		return misses(e.granted(), fmt.Sprintf("%s names %s, which is no service account", where, e.Who()), mend)
	case !isAccount:
		return nil
	case name == s.Account && (e.Namespace == s.Namespace || name != "default"):
		return misses(e.granted(), fmt.Sprintf("%s names the account %s of namespace %s, and the pod is in %s", where, name, cmp.Or(namespace, `""`), s.Namespace), mend)
	case namespace == s.Namespace && e.DefinedIn(s.Files): // on a cluster, its workload may just not be running
		guesses := misses(e.granted(), fmt.Sprintf("%s names service account %s, which no workload uses, and the pod runs as %s", where, name, s.Account),
			"set serviceAccountName: "+name+", or "+mend)
		for i := range guesses {
			guesses[i].Guess = true
		}
		return guesses
	}
	return nil
}

// wrongRole is for an entry that names the account rightly.
func (s Search) wrongRole(e *Entry, objects scc.Objects, entries []Entry) []Miss {
	if !e.RoleMissing {
		return wrongRules(e)
	}
	if name, conventional := SCCOfRole(e.Role.Name); conventional && e.Role.Kind == "Role" {
		return misses([]string{name}, fmt.Sprintf("%s names a Role, and %s is a ClusterRole", e.Via(), e.Role.Name), "set roleRef.kind: ClusterRole")
	}
	missing := fmt.Sprintf("%s names %s %s, which is not in the scan", e.Via(), e.Role.Kind, e.Role.Name)
	var all []Miss
	for _, role := range unbound(objects.Roles, entries) {
		if role.Namespace == s.Namespace && (e.Role.Kind == "Role" || role.Name == e.Role.Name) {
			all = append(all, misses(NamedSCCs(role.Rules), missing+", while Role "+role.Name+" allows it and is bound to nobody", "bind Role "+role.Name+" instead")...)
		}
	}
	for _, role := range objects.ClusterRoles {
		if role.Name == e.Role.Name {
			all = append(all, misses(NamedSCCs(role.Rules), missing+", while ClusterRole "+role.Name+" allows it", "set roleRef.kind: ClusterRole")...)
		}
	}
	if name := e.Role.Name[strings.LastIndex(e.Role.Name, ":")+1:]; len(all) == 0 && s.Policy.SCC(name) != nil {
		mend := "bind a role that allows the use of " + name
		if s.Policy.HasRoleFor(name) {
			mend = "bind ClusterRole " + scc.RoleName(name) + " instead"
		}
		all = misses([]string{name}, missing, mend)
	}
	return all
}

// wrongRules finds the rules that name SCCs and allow no use of them.
func wrongRules(e *Entry) []Miss {
	var all []Miss
	for _, rule := range e.Rules {
		aboutSCCs := slices.ContainsFunc(rule.Resources, func(resource string) bool {
			return strings.HasPrefix(strings.ToLower(resource), "securitycontextconstraint") || resource == "scc" || resource == "sccs"
		})
		if aboutSCCs && !GrantsSCCs(rule) {
			all = append(all, misses(rule.ResourceNames, fmt.Sprintf("the rule of %s %s that names it does not allow its use", e.Role.Kind, e.Role.Name),
				fmt.Sprintf("give that rule apiGroups: [%s], resources: [%s] and verbs: [use]", securityv1.GroupName, sccResource))...)
		}
	}
	return all
}

func unbound(roles []rbacv1.Role, entries []Entry) []rbacv1.Role {
	return slices.DeleteFunc(slices.Clone(roles), func(role rbacv1.Role) bool {
		return len(NamedSCCs(role.Rules)) == 0 || slices.ContainsFunc(entries, func(e Entry) bool {
			return e.Namespace == role.Namespace && e.Role.Kind == "Role" && e.Role.Name == role.Name
		})
	})
}
