package rules

import (
	"fmt"
	"strings"
	"testing"
)

func rbacObject(kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {%s}, %s}\n", kind, metadata, rest)
}

func TestMissedGrant(t *testing.T) {
	const (
		account = "{kind: ServiceAccount, name: db}"
		shipped = "ClusterRole, name: 'system:openshift:scc:nonroot-v2'"
		use     = "rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [nonroot-v2], verbs: [use]}]"
	)
	bind := func(role, subject string) string {
		return rbacObject("RoleBinding", "name: b", "roleRef: {kind: "+role+"}, subjects: ["+subject+"]")
	}
	with := func(name, objects, says string) example {
		return example{name: name, pod: pod{Spec: "serviceAccountName: db, " + fixedUID, Objects: objects}, says: says}
	}
	role := rbacObject("Role", "name: db-scc", use)
	testRule(t, &missedGrant,
		with("a role that is not there", role+bind("Role, name: db", account), "bind Role db-scc instead"),
		with("a role that nobody holds", role, "Role db-scc allows it, and is bound to nobody"),
		with("a ClusterRole taken for a Role", rbacObject("ClusterRole", "name: db-scc", use)+bind("Role, name: db-scc", account), "roleRef.kind: ClusterRole"),
		with("the SCC's name as the role's", bind("ClusterRole, name: nonroot-v2", account), "bind ClusterRole system:openshift:scc:nonroot-v2"),
		with("the wrong verb", strings.Replace(role, "[use]", "[get]", 1)+bind("Role, name: db-scc", account), "verbs: [use]"),
		with("the wrong group", strings.Replace(role, "security.openshift.io", "''", 1)+bind("Role, name: db-scc", account), "apiGroups: [security.openshift.io]"),
		with("a subject in another namespace", bind(shipped, "{kind: ServiceAccount, name: db, namespace: old}"), "of namespace old"),
		with("a binding in another namespace", rbacObject("RoleBinding", "name: b, namespace: old",
			"roleRef: {kind: "+shipped+"}, subjects: [{kind: ServiceAccount, name: db, namespace: project}]"), "only for pods in old"),
		with("a user of the account's name", bind(shipped, "{kind: User, name: db}"), "User db, which is no service account"),
		with("an account that nothing uses", bind(shipped, "{kind: ServiceAccount, name: database}"), "set serviceAccountName: database"),
		with("far more than the pod asks for", bind("ClusterRole, name: 'system:openshift:scc:privileged'", "{kind: ServiceAccount, name: agent}"), ""),
		with("another workload's grant", bind(shipped, "{kind: ServiceAccount, name: web}")+
			"---\n{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {serviceAccountName: web, containers: [{name: c, image: c}]}}", ""),
		with("a role for something else", bind("ClusterRole, name: view", account), ""),
		with("a grant that reaches it", role+bind("Role, name: db-scc", account), ""))
}
