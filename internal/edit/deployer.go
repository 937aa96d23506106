package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// deployerWriter is for workloads that Flux renders, and for those of Argo CD that its own objects can change.
// An Application's overlay or manifests in the targets are edited as any others are.
type deployerWriter struct{}

func (deployerWriter) directory(c *Choice) string {
	origin, ok := c.origin().(*source.Rendered)
	if !ok || origin.Unit.Deployer == nil {
		return ""
	}
	if unit := origin.Unit; unit.Application != nil && unit.Kustomization != nil && c.Tree != nil && c.Tree.holds(unit.Kustomization.Dir) {
		return ""
	}
	return path.Dir(origin.Unit.Deployer.File)
}

// deployed is the edits of one plan to what deployers render.
type deployed struct {
	*planner
	original *source.Rerendering
	// choices are those that may be carried out. An edit for one may carry out another too, and may change nothing else.
	choices   map[*source.Unit][]*Choice
	tolerated map[string]bool // differences that a chart's own switch brought with it
}

func (deployerWriter) write(p *planner, choices []*Choice) {
	all := &deployed{planner: p, original: source.NewRerendering(nil), choices: map[*source.Unit][]*Choice{}, tolerated: map[string]bool{}}
	var allowed, forChart []*Choice
	for _, group := range groupBy(choices, (*Choice).unit) {
		unit := group[0].unit()
		refusals := make([]error, len(group))
		for i, c := range group {
			refusals[i] = all.whyNotAllowed(c)
		}
		switch refused := cmp.Or(refusals...); {
		case p.hasOwnChart(unit) && (refused != nil || suitsChartWriter(unit, group)):
			forChart = append(forChart, group...)
		case refused != nil:
			for i, c := range group {
				p.fail(refusals[i], c)
			}
		default:
			allowed, all.choices[unit] = append(allowed, group...), group
		}
	}
	for _, group := range groupBy(allowed, (*Choice).unit) {
		unit := group[0].unit()
		err := p.try(func() error { return all.edit(unit) })
		if err != nil && unit.Application != nil && p.hasOwnChart(unit) {
			forChart = append(forChart, group...)
		} else {
			p.fail(err, group...)
		}
	}
	all.editCharts(forChart)
}

func (c *Choice) unit() *source.Unit { return c.rendered().Unit }

// hasOwnChart reports whether a unit's chart is among the files that may be changed.
func (p *planner) hasOwnChart(unit *source.Unit) bool {
	return unit.Release != nil && unit.Release.Dir() == unit.Release.Chart && p.tree.holds(unit.Release.Chart)
}

// suitsChartWriter is true where a chart gets new objects, and its Application has no values that would outrank a file's.
func suitsChartWriter(unit *source.Unit, choices []*Choice) bool {
	release := unit.Release
	return unit.Application != nil && unit.Application.File != nil && release.Values == "" && len(release.Set)+len(release.SetString) == 0 &&
		slices.ContainsFunc(choices, func(c *Choice) bool { return c.Remedy.Grant != nil || len(c.Remedy.Objects) > 0 })
}

// editCharts leaves choices to the charts themselves, which can tell OpenShift from other clusters.
func (all *deployed) editCharts(choices []*Choice) {
	chartWriter{}.write(all.planner, choices)
	after := source.NewRerendering(all.changed())
	for _, c := range choices {
		if c.unit().Deployer.Object.Get("spec", "postRenderers") == nil || all.failed[c] != nil {
			continue
		}
		all.choices[c.unit()] = append(all.choices[c.unit()], c)
		flaws, err := all.flaws(after, c.unit())
		if err == nil && slices.ContainsFunc(flaws, func(f flaw) bool { return f.object == c.objectName() }) {
			err = cmp.Or(all.whyNotAllowed(c), errors.New("a post-renderer undoes the change to its chart"))
		}
		all.fail(err, c)
	}
}

func (all *deployed) edit(unit *source.Unit) (err error) {
	switch {
	case unit.Release != nil:
		err = all.editRelease(unit)
	case unit.Kustomization != nil:
		err = all.editKustomized(unit)
	default:
		return fmt.Errorf("it is made by Jsonnet, so change %s by hand", all.choices[unit][0].source().File)
	}
	for _, c := range all.choices[unit] {
		if err == nil {
			err = all.addObjects(c)
		}
		if err == nil {
			err = all.editMountedScripts(c)
		}
	}
	return err
}

// editMountedScripts edits the scripts in ConfigMaps that no chart of the workload's renders, where they are written.
func (all *deployed) editMountedScripts(c *Choice) error {
	objects, err := objectsOf(all.original, c.unit())
	for _, script := range c.Remedy.ConfigMaps {
		after, _ := script.Apply(script.Script)
		switch {
		case err != nil, c.unit().Release != nil && objects.has("ConfigMap", script.Name, c.Workload):
		case !all.mayEdit(c.unit(), script.Source.File):
			err = byHand(script, errors.New("other clusters may read that file; --in-place edits it there"))
		case c.unit().Deployer.Substitutes && escapeVariables(document.NewString(after)).Value != after:
			err = byHand(script, errors.New("its Kustomization would take a part of it for a variable"))
		default:
			err = all.editScript(c, script)
		}
	}
	return err
}

// forOneCluster reports whether a choice would harm a cluster that is not OpenShift, which has no SCCs either.
func (c *Choice) forOneCluster() bool {
	return c.suitsOnlyOpenShift() || c.Remedy.Grant != nil && c.Remedy.Grant.Custom != nil && c.unit().Application == nil
}

func (all *deployed) whyNotAllowed(c *Choice) error {
	unit := c.unit()
	switch d := unit.Deployer; {
	case all.opts.Overlay != "":
		return fmt.Errorf("%s would not deploy a new overlay; leave out --overlay", d)
	case unit.Application == nil && all.tree.platformOf(d.Entry) == source.OtherPlatform && (!all.opts.InPlace || !all.tree.names(d.Entry)):
		return fmt.Errorf("%s is for another platform, and stays as it is; leave it out of the scan with --exclude", d.Entry)
	case c.forOneCluster() && !all.opts.InPlace && !all.tree.deploysToOpenShift(unit):
		return errSharedDeployer(d)
	}
	return nil
}

// mayEdit reports whether a unit's choices may go into a file. The proof knows only the clusters in the scan,
// so unless all of them are, a choice that suits only OpenShift stays in the files that are its cluster's own.
func (all *deployed) mayEdit(unit *source.Unit, file string) bool {
	d := unit.Deployer
	seesAllClusters := len(all.tree.Inventory.Coverage.Excluded) == 0 && all.tree.holds(path.Join(d.Entry, ".."))
	return all.opts.InPlace || seesAllClusters || !slices.ContainsFunc(all.choices[unit], (*Choice).suitsOnlyOpenShift) ||
		all.tree.platformOf(file) == source.OpenShift || within(document.RealPath(file), document.RealPath(d.Entry)) ||
		unit.Application != nil && (sameFile(file, d.File) || unit.Release != nil && !slices.Contains(unit.SharedValues, file))
}
