package source

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
)

// chart is a Helm chart, as a directory or a package.
type chart struct{}

func (chart) detect(at entry) bool {
	if at.isDir {
		return exists(path.Join(at.path, helm.ChartFile))
	}
	return helm.IsPackage(at.path) && (at.named || !helm.IsOtherArchive(at.path))
}

func (chart) includes(at entry) []string { return helm.LocalDependencies(at.path) }

// read renders the chart with the values that the flags give, or else with its own and with each environment's.
func (chart) read(l *loader, at entry) []piece {
	given := l.optionsAt(at.real).Values
	first := l.renderWith(at, "chart "+at.path, given)
	pieces := append([]piece{first}, l.conditional(first)...)
	if len(given) > 0 {
		return pieces
	}
	for _, values := range helm.Environments(at.path) {
		environment := l.renderWith(at, "chart "+at.path+" with "+strings.TrimPrefix(values, at.path+"/"), []string{values})
		if first.failed() && !environment.failed() { // the chart needs an environment's values
			pieces[0].objects = &Inventory{}
		}
		pieces = append(pieces, environment.without(first))
	}
	return pieces
}

// conditional accounts for the workloads and grants that a first installation with no cluster does not show.
func (l *loader) conditional(installed piece) []piece {
	onUpgrade, onLookup := helm.Conditional(installed.unit.dir)
	for _, file := range slices.Sorted(maps.Keys(onLookup)) {
		if templatesPods(onLookup[file]) && !slices.Contains(installed.uses, document.RealPath(file)) && !installed.failed() {
			installed.objects.notRendered(file, "it renders only if `lookup` finds something in the cluster", "scan what `helm template --dry-run=server` prints")
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(onUpgrade)), templatesPods) {
		return nil
	}
	unit := &Unit{Name: installed.unit.Name + " on an upgrade", Release: new(*installed.unit.Release), dir: installed.unit.dir}
	unit.Release.Upgrade = true
	// Many a chart refuses to upgrade a release that it cannot look up.
	if upgraded := renderChart(unit, l.settingAt(document.RealPath(unit.dir))); !upgraded.failed() {
		return []piece{upgraded.without(installed)}
	}
	return nil
}

// renderWith lays the values for OpenShift, if the chart has them, over all the others.
func (l *loader) renderWith(at entry, name string, values []string) piece {
	unit := &Unit{Name: name, Release: l.release(at.path), dir: at.path}
	forOpenShift := path.Join(unit.Release.Dir(), helm.OpenShiftValues)
	isGiven := func(given string) bool { return document.RealPath(given) == document.RealPath(forOpenShift) }
	if unit.Release.ValueFiles = values; !exists(forOpenShift) || slices.ContainsFunc(values, isGiven) {
		return renderChart(unit, l.settingAt(at.real))
	}
	unit.Release.ValueFiles = append(slices.Clip(values), forOpenShift)
	rendered := renderChart(unit, l.settingAt(at.real))
	rendered.objects.Notes = append(rendered.objects.Notes, result.Note{
		Source:  result.Source{File: forOpenShift},
		Message: "the chart was rendered with these values, so install it with --values " + forOpenShift,
	})
	return rendered
}

func (l *loader) release(chart string) *helm.Release {
	opts := l.optionsAt(document.RealPath(chart))
	return &helm.Release{Chart: chart, Name: opts.Release, Namespace: opts.Namespace, OpenShift: opts.OpenShift, Set: opts.Set, APIVersions: opts.APIVersions}
}

func renderChart(unit *Unit, in setting) piece {
	output, err := unit.Release.Render(nil)
	rendered, objects := chartObjects(unit, in, output, err)
	return rendered.with(objects)
}

// chartObjects returns the objects of a rendering, and a piece with all else of it.
func chartObjects(unit *Unit, in setting, output helm.Output, err error) (rendered piece, objects []object) {
	rendered = piece{unit: unit, objects: &Inventory{}}
	rendered.report(unit.Release.File(), output.Gaps, err)
	for _, name := range append(unit.valueFiles(), path.Join(unit.dir, "values.yaml")) {
		rendered.uses = append(rendered.uses, document.RealPath(name))
	}
	for _, made := range output.Objects {
		if made.File != unit.Release.File() {
			rendered.uses = append(rendered.uses, document.RealPath(made.File))
		}
		objects = append(objects, newObject(made.Node, in, inUnit{unit, templateLocator(made)}))
	}
	return rendered, objects
}

func (p piece) failed() bool { return len(p.objects.Problems) > 0 && len(p.objects.Workloads) == 0 }

// without leaves out what an environment merely repeats of the chart's own rendering.
func (p piece) without(own piece) piece {
	objects := p.objects
	objects.Problems = slices.DeleteFunc(objects.Problems, func(problem result.Problem) bool {
		return !own.failed() && slices.ContainsFunc(own.objects.Problems, func(other result.Problem) bool {
			return strings.TrimPrefix(other.Message, own.unit.Name) == strings.TrimPrefix(problem.Message, p.unit.Name)
		})
	})
	sameText := func(a, b *workload.ConfigMap) bool { return maps.Equal(a.Data, b.Data) }
	if !reflect.DeepEqual(objects.Policy, own.objects.Policy) || !maps.EqualFunc(objects.ConfigMaps, own.objects.ConfigMaps, sameText) {
		return p
	}
	objects.Workloads = slices.DeleteFunc(objects.Workloads, func(w *workload.Workload) bool {
		return slices.ContainsFunc(own.objects.Workloads, func(other *workload.Workload) bool {
			return identify(w) == identify(other) && reflect.DeepEqual(w.Template, other.Template) && reflect.DeepEqual(w.ClaimTemplates, other.ClaimTemplates)
		})
	})
	if len(objects.Workloads) == 0 {
		objects.Scope, objects.definitions = workload.Scope{}, nil
	}
	return p
}
