package custom

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// OperatorKind is the kind from which Operator Lifecycle Manager installs an operator.
const OperatorKind = "ClusterServiceVersion"

var olm = workload.Controller{Name: "Operator Lifecycle Manager", Adds: "a webhook's certificates, and the variables and volumes of a Subscription's config"}

func (r *reader) operator(resource part) {
	install := resource.get("spec", "install", "spec")
	for i, deployment := range install.items("deployments") {
		p := r.newPod(deployment.nameOr("deployment-", i), deployment, olm)
		p.Permissions = install.path.Child("permissions")
		p.takeTemplate(deployment.get("spec", "template"))
	}
}

// Grants returns the roles and bindings that Operator Lifecycle Manager makes of an operator's permissions.
func Grants(operator *Resource) (objects []*document.Node) {
	install := operator.root().get("spec", "install", "spec")
	for _, scope := range []struct{ list, role string }{{"permissions", "Role"}, {"clusterPermissions", "ClusterRole"}} {
		seen := map[string]int{}
		for _, entry := range install.items(scope.list) {
			account := entry.text("serviceAccountName")
			name := operator.Name + "-" + account
			if seen[account]++; seen[account] > 1 {
				name = fmt.Sprintf("%s-%d", name, seen[account])
			}
			object := func(kind string) *document.Node {
				node := mapping("apiVersion", "rbac.authorization.k8s.io/v1", "kind", kind).Set(operator.Node.Get("metadata").Only("namespace"), "metadata")
				node.Line = entry.node.Line
				return node.Set(document.NewString(name), "metadata", "name")
			}
			if rules := entry.get("rules"); rules.written() {
				objects = append(objects, object(scope.role).Set(rules.node, "rules"), object(scope.role+"Binding").
					Set(mapping("apiGroup", "rbac.authorization.k8s.io", "kind", scope.role, "name", name), "roleRef").
					Set(document.NewList(mapping("kind", "ServiceAccount", "name", account, "namespace", operator.Namespace)), "subjects"))
			}
		}
	}
	return objects
}
