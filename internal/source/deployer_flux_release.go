package source

import (
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/flux"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// findFluxChart returns a HelmRelease's chart, and the files that replace its values.yaml.
func (d deployment) findFluxChart() (found repository.Found, defaults []string, missing *repository.Missing) {
	chart, missing := d.cluster().ChartOf(d.node.Get("spec"), d.key().Namespace)
	var root string
	switch {
	case missing != nil:
	case chart.Published != nil:
		found, missing = d.in.all.findChart(d.file(), *chart.Published)
		root = found.Path
	default:
		found, missing = d.findSource(chart.Location)
		root, found.Path = path.Join(found.Path, chart.Root), path.Join(found.Path, chart.Path)
	}
	for _, name := range chart.ValuesFiles {
		if name = path.Join(root, name); !chart.IgnoreMissingFiles || d.hasFile(name) {
			defaults = append(defaults, name)
		}
	}
	return found, defaults, missing
}

func (d deployment) renderHelmRelease() piece {
	spec := d.node.Get("spec")
	found, defaults, missing := d.findFluxChart()
	if missing != nil {
		return d.missing(missing)
	}
	values, err := d.cluster().ValuesOf(spec, d.key().Namespace)
	if err != nil {
		return d.broken(err)
	}
	unit, in := d.newUnit(d.fluxName(), found.Path), d.in.all.settingAt(d.entry().real)
	in.namespace = cmp.Or(spec.Text("targetNamespace"), d.key().Namespace)
	release := d.in.all.release(found.Path)
	release.Name, release.Namespace = flux.ReleaseName(spec, d.key().Name), in.namespace
	release.DefaultValues, release.Values, release.Set = defaults, string(values.Node.JSON()), nil
	release.Helm, unit.Release = cmp.Or(release.Helm, 4), release

	output, err := d.install(*release)
	rendered, objects := d.chartObjects(unit, in, output, err)
	if spec.Text("test", "enable") != "true" {
		objects = d.withoutHooks(rendered, objects, testEvents)
	}
	for _, name := range values.Unseen {
		rendered.objects.notJudged(d.object, result.CheckUnrendered, "its values in "+name+" are not in the files, and may change its pods",
			"add a file with "+name+" to the targets; its keys are enough if each secret value is a placeholder such as <password>")
	}
	if err == nil {
		rendered.checkLookups(release.Chart)
		d.checkUnknownValues(rendered, values.Node, output)
	}
	for i, o := range objects {
		flux.AddCommonMetadata(o.node, spec)
		for _, renderer := range spec.All("postRenderers") {
			objects[i] = d.withPatches(objects[i], renderer.All("kustomize", "patches"))
		}
	}
	rendered.noteChoice(found)
	d.placeRelease(rendered)
	return rendered.deployed(objects)
}

// install renders a release as Flux installs it, with the objects that only an upgrade adds.
func (d deployment) install(release helm.Release) (helm.Output, error) {
	output, err := release.Render(d.drafts)
	if err != nil {
		return output, err
	}
	if differsOnUpgrade(release.Chart) {
		release.Upgrade = true
		upgraded, _ := release.Render(d.drafts) // many a chart refuses to upgrade a release that it cannot look up
		output.Objects = append(output.Objects, slices.DeleteFunc(upgraded.Objects, func(made helm.Object) bool {
			return slices.ContainsFunc(output.Objects, func(installed helm.Object) bool { return titleOf(installed.Node) == titleOf(made.Node) })
		})...)
	}
	output.Objects, err = flux.PostRender(d.node.Get("spec"), output.Objects)
	return output, err
}

func titleOf(object *document.Node) string {
	return object.Text("kind") + "/" + object.Text("metadata", "name")
}
