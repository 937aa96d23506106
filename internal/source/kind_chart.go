package source

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// chart is a Helm chart, as a directory or a package.
type chart struct{}

func (chart) detect(at entry) bool {
	if at.isDir {
		return exists(path.Join(at.path, helm.ChartFile))
	}
	return at.named && helm.IsPackage(at.path) || helm.MayBePackage(at.path)
}

func (chart) includes(at entry) []string { return helm.LocalDependencies(at.path) }

// read renders the chart with the values that the flags give it, or else with its own and with each environment's.
func (chart) read(l *loader, at entry) []piece {
	base := l.release(at.path)
	given, notes := l.valuesFor(at)
	installs := []installation{install("chart "+at.path, *base, given)}
	if len(given) == 0 {
		for _, values := range helm.Environments(at.path) {
			installs = append(installs, install("chart "+at.path+" with "+strings.TrimPrefix(values, at.path+"/"), *base, []string{values}))
		}
	}
	if !installs[0].renders() && slices.ContainsFunc(installs[1:], installation.renders) { // the chart needs an environment's values
		installs = installs[1:]
	}
	for i := range installs[1:] { // what one environment deploys is not switched off
		other := &installs[i+1]
		if other.renders() {
			installs[0].output.Off = slices.DeleteFunc(installs[0].output.Off, func(off helm.SwitchedOff) bool {
				return !slices.ContainsFunc(other.output.Off, func(also helm.SwitchedOff) bool { return also.What == off.What })
			})
		}
		other.output.Off = nil
	}
	var pieces []piece
	for i, each := range installs {
		own := each.piece(l)
		l.checkAssumedValues(each, own)
		variants := l.underHelm3(each, own)
		if i == 0 {
			own.objects.Notes = append(own.objects.Notes, notes...)
			variants = append(variants, l.conditional(each, own)...)
		} else if len(installs[0].named) == 0 {
			own = own.without(pieces[0])
		}
		pieces = append(append(pieces, own), variants...)
	}
	return pieces
}

// release returns a chart to render as the options say, with its dependencies found.
func (l *loader) release(chart string) *helm.Release {
	opts := l.optionsAt(document.RealPath(chart))
	release := &helm.Release{
		Chart: chart, Name: opts.Release, Namespace: opts.Namespace, OpenShift: opts.OpenShift, Set: opts.Set, APIVersions: slices.Clip(opts.APIVersions), Helm: opts.Helm,
	}
	release.FindDependencies(l.finderAt(chart))
	return release
}

// chartObjects returns the objects of a rendering, and a piece with all else of it.
func chartObjects(unit *Unit, in setting, output helm.Output, err error) (rendered piece, objects []object) {
	rendered, release := piece{unit: unit, objects: &Inventory{}}, unit.Release
	rendered.report(release.File(), output.Gaps, err)
	rendered.omit(release.File(), output.Omitted)
	for _, note := range release.Notes(output) {
		rendered.note(release.File(), note)
	}
	rendered.use(slices.Concat(unit.valueFiles(), release.DefaultValues, []string{path.Join(unit.dir, "values.yaml")})...)
	for _, made := range output.Objects {
		if made.File != release.File() {
			rendered.use(made.File)
		}
		objects = append(objects, newObject(made.Node, in, inUnit{unit, templateLocator(made)}))
	}
	return rendered, objects
}
