package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// tryValues sets a value that feeds a field.
func (r *release) tryValues(f flaw) {
	for _, g := range r.guessesFor(f) {
		if r.isSubchartNull(g) {
			r.noteOn(r.File(), "older releases of Helm 3 ignore a null that removes a subchart's default, so a subchart's template is edited where it can be")
		} else if r.mendWith(g, f) {
			return
		}
	}
}

// trySubchartNulls is the last resort, for a subchart whose template cannot be edited.
func (r *release) trySubchartNulls(f flaw) {
	for _, g := range r.guessesFor(f) {
		if r.isSubchartNull(g) && r.mendWith(g, f) {
			r.noteOn(r.valuesFile, "%s removes a subchart's default with a null, which Helm 3.15 ignores: install it with Helm 3.17.3 or later, or Helm 4", r.valuesFile)
			return
		}
	}
}

func (r *release) isSubchartNull(g guess) bool {
	return g.value.Kind == document.Null && r.output.HasSubchart(g.keys[0])
}

func (r *release) guessesFor(f flaw) []guess {
	return guessesFor(r.output.Values(), f.object.name, f.difference)
}

// mendWith tries a guess. One that holds a part of the value that it replaces goes where that is set: Helm replaces
// a list or a script whole, so anywhere else it would be a copy, which may hold a secret and hides later changes.
func (r *release) mendWith(g guess, f flaw) bool {
	old, file := r.output.Values().Get(g.keys...), r.valuesFile
	keepsItem := g.value.Kind == document.List && slices.ContainsFunc(old.All(), func(item *document.Node) bool {
		return !item.IsScalar() || !isSecuritySetting(f.path)
	})
	if keepsItem && len(g.value.Children) > 0 || f.have != nil && f.want != nil && (isCommand(f.path) || f.object.kind == "ConfigMap") {
		switch file = r.fileThatSets(g.keys, old); {
		case file == "":
			r.obstacle = fmt.Errorf("%s is set by a flag, inline or in a subchart, and fix copies no value from there", strings.Join(g.keys, "."))
			return false
		case !r.mayEdit(file):
			r.obstacle = fmt.Errorf("%s is set in %s, and fix copies no value from there; pass --in-place if that file serves only OpenShift", strings.Join(g.keys, "."), file)
			return false
		}
	} else if holdsSecret(g.value) {
		r.obstacle = errCopiesSecret
		return false
	} else if other := r.environmentThatSets(g.keys); other != "" && g.value.Kind == document.List && isOpenShiftValues(file) && !isSecuritySetting(f.path) {
		r.obstacle = fmt.Errorf("%s in %s would replace the list in %s", strings.Join(g.keys, "."), file, other)
		return false
	}
	return file != "" && r.setValue(file, g, followsFrom(f))
}

func isSecuritySetting(field result.Path) bool {
	return slices.ContainsFunc(field, func(segment result.Segment) bool { return segment.Key == "securityContext" })
}

// fileThatSets returns the values file that a value comes from, or "" if a flag or a package gives it.
func (r *release) fileThatSets(keys []string, value *document.Node) string {
	for _, name := range slices.Backward(slices.Concat([]string{path.Join(r.Chart, "values.yaml")}, r.files())) {
		root, _ := r.changed().Parse(name) // a chart need not have values.yaml
		if set := root.Get(keys...); set.Equal(value) {
			return name
		} else if set != nil {
			break
		}
	}
	return ""
}

// environmentThatSets returns a values file of the chart that has a value, whether or not the scan read it.
func (r *release) environmentThatSets(keys []string) string {
	for _, name := range helm.Environments(r.Chart) {
		if root, _ := r.changed().Parse(name); !root.Get(keys...).IsEmpty() { // a broken one sets nothing
			return name
		}
	}
	return ""
}

func (r *release) setValue(name string, g guess, tolerable func(flaw) bool) bool {
	file, err := r.read(name)
	if err != nil {
		r.obstacle = err
		return false
	}
	file.holdsValues = true
	return r.improves(file, func() (err error) {
		if file.After == nil {
			err = file.set([]byte("# Values for OpenShift. A null removes the chart's default.\n"))
		}
		return cmp.Or(err, editMapping(file, func(root *document.Node) { root.Set(g.value, g.keys...) }))
	}, tolerable)
}

// guess is a setting for a values file that may remove a difference.
type guess struct {
	keys       []string
	value      *document.Node
	likelihood int
}

// guesser looks through a chart's values for those that may feed a field.
type guesser struct {
	difference
	owners  []string // the names of the workload and container
	guesses []guess
}

func guessesFor(values *document.Node, workload string, d difference) []guess {
	g := guesser{difference: d, owners: []string{workload}}
	for _, segment := range d.path {
		if holdsContainers(segment.Key) {
			g.owners = append(g.owners, segment.Name)
		}
	}
	g.visit([]*document.Node{values})
	slices.SortStableFunc(g.guesses, func(a, b guess) int { return b.likelihood - a.likelihood })
	return g.guesses[:min(len(g.guesses), maxGuesses)]
}

// visit considers each value below the last of a trail that starts at the root.
func (g *guesser) visit(trail []*document.Node) {
	for _, value := range trail[len(trail)-1].All() {
		trail := append(slices.Clip(trail), value)
		g.consider(trail, value)
		g.visit(trail)
	}
}

// resembles takes podSecurityContext for securityContext, and extraEnvVars for env.
func resembles(value, field string) bool {
	return strings.Contains(strings.ToLower(value), strings.ToLower(strings.TrimSuffix(field, "Name")))
}

func (g *guesser) consider(trail []*document.Node, value *document.Node) {
	last := g.path[len(g.path)-1]
	if last.Name != "" {
		if resembles(value.Key, last.Key) {
			g.considerItem(trail, value)
		}
		return
	}
	if g.have != nil && (value.Equal(g.have) || value.IsScalar() && g.have.IsScalar() && value.Value == g.have.Value) {
		g.add(trail, nil, g.want, 8+2*score(value.Key == last.Key))
		return
	}
	if g.want == nil {
		return
	}
	if last.Key == "serviceAccountName" && resembles(value.Key, last.Key) && (value.IsEmpty() || !value.IsScalar()) {
		g.add(trail, []string{"name"}, g.want, 4)
	}
	// The value may stand for the field itself, or for a mapping above it.
	var below []string
	for _, segment := range slices.Backward(g.path) {
		if segment.Name != "" || segment.Key == "spec" || segment.Key == "metadata" {
			break
		}
		if resembles(value.Key, segment.Key) && (value.IsEmpty() || (value.Kind == document.Mapping) == (len(below) > 0)) {
			g.add(trail, below, g.want, 2*score(len(below) > 0))
		}
		below = slices.Concat([]string{segment.Key}, below)
	}
}

// considerItem guesses that a value holds the items of a list, or variables by name.
func (g *guesser) considerItem(trail []*document.Node, value *document.Node) {
	last := g.path[len(g.path)-1]
	if value.Kind == document.List || value.IsEmpty() {
		list := value.Clone()
		switch item := itemOf(list, last.Key, last.Name); {
		case g.want == nil:
			list.Delete(item)
		case item != nil:
			item.Set(g.want)
		default:
			list.Append(g.want)
		}
		g.add(trail, nil, list, 2*score(value.Kind == document.List))
	}
	if last.Key == "env" && (value.Kind == document.Mapping || value.Kind == document.Null) {
		g.add(trail, []string{last.Name}, g.want.Get("value"), 1)
	}
}

// add guesses that the keys below the end of a trail should have a value, or none.
func (g *guesser) add(trail []*document.Node, below []string, value *document.Node, likelihood int) {
	if value == nil {
		value = &document.Node{}
	}
	var keys []string
	for i, node := range trail[1:] {
		keys = append(keys, node.Key)
		for _, owner := range g.owners {
			likelihood += 3 * score(len(node.Key) > 1 && resembles(owner, node.Key))
		}
		likelihood += score(strings.HasPrefix(node.Key, "pod") && len(g.owners) == 1) - score(node.Key == "global")
		if inside := trail[i+2:]; node.Kind == document.List && len(inside) > 0 {
			// Helm replaces a list whole.
			list := node.Clone()
			at := list
			for j, step := range inside {
				at = at.All()[slices.Index(trail[i+1+j].All(), step)]
			}
			at.Set(value, below...)
			value, below = list, nil
			break
		}
	}
	g.guesses = append(g.guesses, guess{slices.Concat(keys, below), value, 4*likelihood - len(keys)})
}

func score(evidence bool) int {
	if evidence {
		return 1
	}
	return 0
}
