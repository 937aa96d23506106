package source

import (
	"path"
	"slices"
	"strings"
)

// placeRelease puts a chart's unit where its deployer is. The chart itself may serve any cluster, or lie in a cache.
func (d deployment) placeRelease(rendered piece) {
	if rendered.unit.dir = path.Dir(d.file()); d.parent != nil && d.parent.dir != "" {
		rendered.unit.dir = d.parent.dir
	}
	for i, problem := range rendered.objects.Problems {
		if problem.Source.File == rendered.unit.Release.File() && !d.in.all.withinTargets(problem.Source.File) {
			rendered.objects.Problems[i].Source = d.place.source(d.object, d.node)
		}
	}
}

// testEvents are those of the hooks that only helm test runs.
var testEvents = []string{"test", "test-success", "test-failure"}

// withoutHooks leaves out the hooks that run only at events which the deployer never has, and names the workloads among them.
func (d deployment) withoutHooks(rendered piece, objects []object, events []string) []object {
	var left []string
	objects = slices.DeleteFunc(objects, func(o object) bool {
		annotations := o.node.Get("metadata", "annotations")
		runs := annotations.Get("argocd.argoproj.io/hook") != nil || slices.ContainsFunc(strings.Split(annotations.Text("helm.sh/hook"), ","),
			func(event string) bool { return !slices.Contains(events, strings.TrimSpace(event)) })
		if !runs && o.isWorkload() {
			left = append(left, o.String())
		}
		return !runs
	})
	if len(left) > 0 {
		rendered.objects.note(d.object, d.node, "it never runs these hooks of its chart, so they were not judged: %s", strings.Join(left, ", "))
	}
	return objects
}
