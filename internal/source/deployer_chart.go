package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// placeRelease puts a chart's unit where its deployer is. The chart itself may serve any cluster, or lie in a cache.
func (d deployment) placeRelease(rendered piece) {
	if rendered.unit.dir = path.Dir(d.file()); d.parent != nil && d.parent.dir != "" {
		rendered.unit.dir = d.parent.dir
	}
}

// chartObjects puts all that is said of a chart at its deployer, if the chart is a package or lies outside the targets.
// That is where the user can act, and one such chart may serve many deployers.
func (d deployment) chartObjects(unit *Unit, in setting, output helm.Output, err error) (piece, []object) {
	rendered, objects := chartObjects(unit, in, output, err)
	if chart := unit.Release.Chart; d.in.all.withinTargets(chart) && !helm.IsPackage(chart) {
		return rendered, objects
	}
	remarks := rendered.objects
	rendered.objects = &Inventory{}
	for _, problem := range remarks.Problems {
		problem.Source = d.place.source(d.object, d.node)
		rendered.objects.Problems = append(rendered.objects.Problems, problem)
	}
	for _, part := range remarks.Coverage.NotJudged {
		rendered.objects.notJudged(d.object, part.Check, part.Reason, part.Settle)
	}
	for _, note := range remarks.Notes {
		rendered.objects.note(d.object, d.node, "%s", note.Message)
	}
	for i, o := range objects {
		objects[i].place = inUnit{unit, func(field result.Path) (string, int) {
			at := d.place.source(d.object, cmp.Or(d.valueFor(o.node, field), d.node))
			return at.File, at.Line
		}}
	}
	return rendered, objects
}

// valueFor returns the deployer's own value that has the key and the content of a rendered field, or nil.
// Of several, it takes the one whose keys have most in common with the field's path.
func (d deployment) valueFor(object *document.Node, field result.Path) (best *document.Node) {
	final, exact := nearest(object, nil, field)
	if len(field) == 0 || !exact {
		return nil
	}
	var most int
	var visit func(parent *document.Node, above int)
	visit = func(parent *document.Node, above int) {
		for _, value := range parent.All() {
			score := above - 1
			if slices.ContainsFunc(field, func(s result.Segment) bool { return value.Key != "" && (s.Key == value.Key || s.Name == value.Key) }) {
				score = above + 1
			}
			if value.Key == final.Key && value.Equal(final) && (best == nil || score > most) {
				best, most = value, score
			}
			visit(value, score)
		}
	}
	visit(d.node.Get("spec"), 0)
	return best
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
