package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// placeholder matches what is filled in at deployment: argocd-vault-plugin's
// <key> and <path:...#key>, and the ${NAME} of envsubst, Flux and Templates.
var placeholder = lazy.Regexp(`<[^<>\s][^<>]*>|\$\{\{?[A-Za-z_][^{}]*\}\}?`)

// HasPlaceholder reports whether a part of the text is filled in at deployment.
func HasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "<$") && placeholder.MatchString(text)
}

// withoutPlaceholders drops the faults that deployment will mend.
func withoutPlaceholders(faults []document.Fault) []document.Fault {
	return slices.DeleteFunc(faults, func(fault document.Fault) bool {
		return fault.Flaw == document.WrongType && HasPlaceholder(fault.Node().Value)
	})
}

// placeholdersIn returns the placeholders of a pod template that bear on admission.
func placeholdersIn(o object, template *document.Node) (found []workload.Placeholder) {
	var visit func(path []*document.Node, parent *document.Node)
	visit = func(path []*document.Node, parent *document.Node) {
		for i := range parent.Children {
			node := &parent.Children[i]
			path := append(path, node)
			if HasPlaceholder(node.Value) && bearsOnAdmission(path) {
				found = append(found, workload.Placeholder{Field: fieldName(nil, path), Text: node.Value, Source: o.place.source(o, node)})
			}
			visit(path, node)
		}
	}
	if template != nil {
		visit(make([]*document.Node, 0, 16), template)
	}
	return found
}

func bearsOnAdmission(path []*document.Node) bool {
	key := path[len(path)-1].Key
	if key == "" && len(path) > 1 { // a whole item of a list
		key = path[len(path)-2].Key
	}
	return securityFields[key] != "" || inSecurityContext(path) || key == "ports" || key == "openshift.io/required-scc"
}
