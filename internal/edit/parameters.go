package edit

import (
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// parameterUses are the names, paths and images that a Template's workload takes from parameters. A remedy
// is made with their values, and what it adds must follow the parameters as the workload does.
type parameterUses []expression

func parameterUsesIn(workload *document.Node, parameters source.Parameters) (uses parameterUses) {
	add := func(node *document.Node) {
		if written := node.Text(); parameters.Expand(written) != written && parameters.Expand(written) != "" {
			uses = append(uses, expression{parameters.Expand(written), written, node.Key == "serviceAccountName"})
		}
	}
	add(workload.Get("metadata", "name"))
	workload.Walk(func(node *document.Node) {
		if slices.Contains([]string{"serviceAccountName", "mountPath", "image"}, node.Key) {
			add(node)
		}
	})
	slices.SortStableFunc(uses, mostExact)
	return uses
}

// restore puts the parameters into a value. In a pod, a plain name is a container's or a volume's.
func (uses parameterUses) restore(value *document.Node, inPod bool) {
	value.Walk(func(node *document.Node) {
		for _, use := range uses {
			switch {
			case node.Kind != document.String:
			case node.Key == "image" && node.Value == use.rendered:
				node.Value = use.written
			case referredKinds[node.Key] != "", node.Key == "name" && !inPod:
				node.Value = use.replaceName(node.Value)
			default:
				node.Value = use.replacePath(node.Value)
			}
		}
	})
}

// restoreIn returns edits with the parameters in their values. A command's are kept as it is set.
func (uses parameterUses) restoreIn(edits []result.FieldEdit) []result.FieldEdit {
	edits = slices.Clone(edits)
	for i, edit := range edits {
		if value, err := document.ParseJSON(edit.Value); err == nil && len(uses) > 0 && len(edit.Path) > 0 && !isCommand(edit.Path) {
			value.Key = edit.Path[len(edit.Path)-1].Key
			uses.restore(value, true)
			edits[i].Value = value.JSON()
		}
	}
	return edits
}
