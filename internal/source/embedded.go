package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// embedsPods reports whether a workload or a grant is written somewhere inside a document, as data or as text, for some tool to apply.
func embedsPods(root *document.Node) (found bool) {
	root.Walk(func(node *document.Node) {
		switch kind := node.Text("kind"); {
		case found, node == root:
		case workload.KindNamed(kind).Name != "":
			found = hasKey(node, "containers")
		case kind == "SecurityContextConstraints":
			found = node.Get("metadata") != nil
		case node.Key == "roleRef":
			found = grantsSCC.MatchString(node.Text("name"))
		case strings.Contains(node.Value, "\n"):
			found = strings.Contains(node.Value, "apiVersion") && quotesPods.MatchString(node.Value)
		}
	})
	return found
}

var quotesPods = lazy.Regexp(`(?m)^\s*containers:|system:openshift:scc:`)

// changesPods reports whether an object tells a webhook or an operator to alter the security of other workloads.
func changesPods(o object) (found bool) {
	spec := o.node.Get("spec")
	if inGroups(o.group(), []string{"mutations.gatekeeper.sh"}) {
		return shapesPods.Match(spec.JSON()) || strings.Contains(spec.Text("location"), "securityContext")
	}
	spec.Walk(func(node *document.Node) {
		isMutation := slices.Contains([]string{"mutate", "mutations"}, node.Key) && shapesPods.Match(node.JSON())
		found = found || isMutation || node.Key == "scc" && !node.IsEmpty()
	})
	return found
}
