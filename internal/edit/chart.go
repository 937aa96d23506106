package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// onOpenShift is a template's test for OpenShift, after the scope that has Capabilities.
const onOpenShift = `.Capabilities.APIVersions.Has "security.openshift.io/v1"`

// chart is a chart that is being edited, with each way in which the scan rendered it.
type chart struct {
	*planner
	releases []*release
	// shared says that the edits suit only OpenShift, and that other clusters may install the chart too.
	shared    bool
	templates map[*draft]template
	// An item in a template reaches every installation, and one in a values file only some. A remedy's items must go one way.
	itemInValues, itemInTemplate, itemsToTemplates bool
}

// chartWriter is for workloads that Helm renders.
type chartWriter struct{}

func (chartWriter) directory(c *Choice) string {
	if origin, ok := c.origin().(*source.Rendered); ok && origin.Unit.Release != nil {
		return origin.Unit.Release.Dir()
	}
	return ""
}

func (chartWriter) write(p *planner, choices []*Choice) {
	for _, group := range groupBy(choices, func(c *Choice) string { return document.RealPath(c.rendered().Unit.Release.Chart) }) {
		c := &chart{planner: p, templates: map[*draft]template{}}
		p.fail(c.edit(group), group...)
	}
}

func (c *chart) edit(choices []*Choice) error {
	first := choices[0].rendered().Unit.Release
	var plain rendering
	if !c.opts.InPlace && slices.ContainsFunc(choices, (*Choice).suitsOnlyOpenShift) {
		plain = c.onKubernetes(*first, nil)
		c.shared = !plain.needsOpenShift() && c.tree.platformOf(first.Chart) != source.OpenShift
	}
	err := c.try(func() error { return c.search(choices) })
	if errors.Is(err, errSplitItems) {
		*c = chart{planner: c.planner, shared: c.shared, templates: map[*draft]template{}, itemsToTemplates: true}
		err = c.search(choices)
	}
	if err != nil {
		return err
	}
	for _, r := range c.releases {
		for _, choice := range r.choices {
			c.fail(r.checkMended(choice), choice)
		}
	}
	if c.anyFailed(choices) {
		return nil // half a remedy is worse than none
	}
	for _, r := range c.releases {
		for _, choice := range r.choices {
			c.fail(r.addObjects(choice), choice)
		}
		c.fail(r.announceValuesFile(), r.choices...)
	}
	if !c.shared || len(c.templates) == 0 {
		return nil
	}
	c.noteOn(first.File(), "the templates of %s now test for OpenShift's API, as helm install, Argo CD and Flux let them; helm template needs --api-versions security.openshift.io/v1", first.Chart)
	if err := c.onKubernetes(*first, c.changed()).check(plain); err != nil {
		return fmt.Errorf("the edit to its template would change the chart on plain Kubernetes: %w", err)
	}
	return nil
}

var errSplitItems = errors.New("some items went to values, and others to templates")

func (c *chart) search(choices []*Choice) error {
	if err := c.openReleases(choices); err != nil {
		return err
	}
	for _, r := range c.releases {
		r.search()
	}
	if c.itemInValues && c.itemInTemplate {
		return errSplitItems
	}
	return nil
}

// onKubernetes renders a release as the cluster being left gets it. It is empty if that fails.
func (c *chart) onKubernetes(settings helm.Release, drafts document.Drafts) rendering {
	settings.Kubernetes, settings.ValueFiles = true, slices.DeleteFunc(slices.Clone(settings.ValueFiles), isOpenShiftValues)
	output, _ := settings.Render(drafts)
	return renderingOf(output)
}

func isOpenShiftValues(file string) bool {
	return source.PlatformNamed(path.Base(file)) == source.OpenShift
}

func renderingOf(output helm.Output) rendering {
	objects := rendering{}
	for _, object := range output.Objects {
		objects.add(object.Node)
	}
	return objects
}

// openReleases renders the releases that have choices, and those that must stay as they are.
func (c *chart) openReleases(choices []*Choice) error {
	var units []*source.Unit
	for _, choice := range choices {
		units = append(units, choice.rendered().Unit)
	}
	for _, w := range c.tree.Inventory.Workloads {
		if unit := source.UnitOf(w); unit != nil && unit.Release != nil && !slices.Contains(units, unit) && sameFile(unit.Release.Chart, units[0].Release.Chart) {
			units = append(units, unit)
		}
	}
	for _, same := range groupBy(units, func(unit *source.Unit) *source.Unit { return unit }) {
		r := c.newRelease(same[0], *same[0].Release)
		r.choices, _ = divide(choices, func(choice *Choice) bool { return choice.rendered().Unit == r.unit })
		r.chooseValuesFile()
		if err := cmp.Or(r.render(), r.want()); err != nil {
			return err
		}
		c.releases = append(c.releases, r)
	}
	return nil
}

func (c *chart) newRelease(unit *source.Unit, settings helm.Release) *release {
	r := &release{chart: c, Release: settings, unit: unit, tolerated: map[string]bool{}, inValues: map[string]bool{}, expressions: map[objectName][]expression{}}
	r.variants = r.otherValues()
	return r
}
