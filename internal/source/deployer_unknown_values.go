package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
)

// checkUnknownValues names the values that the files do not give, if the chart's pods depend on them.
//
// One that the chart passes on shows as a placeholder in the pod. One that it tests or converts
// does not, so the chart is rendered again with each truth value in its place.
func (d deployment) checkUnknownValues(rendered piece, values *document.Node, output helm.Output) {
	var unknown []string
	values.Walk(func(node *document.Node) {
		if node.Value != "" && placeholder.FindString(node.Value) == node.Value {
			unknown = append(unknown, node.Value)
		}
	})
	if len(unknown) == 0 {
		return
	}
	unknown, judged := slices.Compact(slices.Sorted(slices.Values(unknown))), podShapes(output)
	// matter reports whether the pods change with some of the values. It cannot tell if the chart then fails, as one that requires a value does.
	matter := func(names ...string) (changes, told bool) {
		told = true
		for _, truth := range []string{"false", "true"} {
			tried, release := values.Clone(), *rendered.unit.Release
			tried.Walk(func(node *document.Node) {
				if slices.Contains(names, node.Value) {
					node.Kind, node.Value = document.Bool, truth
				}
			})
			release.Values = string(tried.JSON())
			other, err := d.install(release)
			changes, told = changes || err == nil && !judged.cover(podShapes(other)), told && err == nil
		}
		return changes, told
	}
	if changes, told := matter(unknown...); told && !changes {
		return
	}
	if unknown = slices.DeleteFunc(unknown, func(name string) bool { changes, _ := matter(name); return !changes }); len(unknown) > 0 {
		rendered.objects.notJudged(d.object, result.CheckUnrendered, "its pods depend on "+strings.Join(unknown, ", ")+", which the files do not give",
			"write that value in the files, or in a ConfigMap among the targets")
	}
}

// shapes has the fields that bear on admission, with their values, for each pod and each container of a rendering.
type shapes map[string]map[string]string

func podShapes(output helm.Output) shapes {
	all := shapes{}
	var visit func(owner string, path []*document.Node, parent *document.Node)
	visit = func(owner string, path []*document.Node, parent *document.Node) {
		if all[owner] == nil {
			all[owner] = map[string]string{}
		}
		for _, node := range parent.All() {
			switch path := append(path, node); {
			case parent.Key == "containers" || parent.Key == "initContainers":
				visit(owner+" "+node.Text("name"), path, node)
			case !node.IsScalar():
				visit(owner, path, node)
			case node.Kind != document.Null && (bearsOnAdmission(path) || parent.Key == "hostPath"):
				all[owner][fieldName(nil, path)] = node.Value
			}
		}
	}
	for _, made := range output.Objects {
		if kind := workload.KindNamed(made.Node.Text("kind")); kind.Name != "" {
			visit(titleOf(made.Node), nil, made.Node.Get(kind.Template...))
		}
	}
	return all
}

// cover reports whether judging some shapes does for others too. Those may lack a pod or a container, and differ where these have a placeholder.
func (s shapes) cover(others shapes) bool {
	for owner, theirs := range others {
		own, known := s[owner]
		if !known {
			return false
		}
		for _, fields := range []map[string]string{own, theirs} {
			for field := range fields {
				if own[field] != theirs[field] && !HasPlaceholder(own[field]) {
					return false
				}
			}
		}
	}
	return true
}
