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
	if r.itemsToTemplates && f.addsItem() {
		return
	}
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
	switch {
	case keepsItem && len(g.value.Children) > 0 || f.have != nil && f.want != nil && (isCommand(f.path) || f.object.kind == "ConfigMap"):
		switch file = r.fileThatSets(g.keys, old); {
		case file == "":
			r.obstacle = fmt.Errorf("%s is set by a flag, inline or in a subchart, and fix copies no value from there", strings.Join(g.keys, "."))
			return false
		case !r.mayEdit(file):
			r.obstacle = fmt.Errorf("%s is set in %s, and fix copies no value from there; pass --in-place if that file serves only OpenShift", strings.Join(g.keys, "."), file)
			return false
		}
	case holdsSecret(g.value):
		r.obstacle = errCopiesSecret
		return false
	case g.value.Kind == document.List && isOpenShiftValues(file) && !isSecuritySetting(f.path):
		// That file goes over all others, and so would replace the list of any environment, known or not.
		if other := r.environmentThatSets(g.keys); other != "" || r.objectOf(f.object).Template != "" {
			r.obstacle = fmt.Errorf("%s in %s would replace the list in %s", strings.Join(g.keys, "."), file, cmp.Or(other, "any other values file"))
			return false
		}
	}
	if file == "" || !r.setValue(file, g, followsFrom(f)) {
		return false
	}
	r.itemInValues = r.itemInValues || f.addsItem()
	g.value.Walk(func(node *document.Node) { r.inValues[node.Value] = true })
	return true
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

func (r *release) setValue(name string, g guess, tolerable func(flaw) bool, checks ...func() error) bool {
	file, err := r.read(name)
	if err != nil {
		r.obstacle = err
		return false
	}
	file.holdsValues = true
	return r.improves(file, func() error {
		return editValues(file, func(root *document.Node) { root.Set(g.value, g.keys...) })
	}, tolerable, checks...)
}

// editValues changes a values file, and makes it if it is not there.
func editValues(file *draft, change func(root *document.Node)) (err error) {
	if file.After == nil {
		err = file.set([]byte("# Values for OpenShift. A null removes the chart's default.\n"))
	}
	return cmp.Or(err, editMapping(file, change))
}
