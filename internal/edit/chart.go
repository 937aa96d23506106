package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/gotemplate"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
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
	if err := c.openReleases(choices); err != nil {
		return err
	}
	for _, r := range c.releases {
		r.search()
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
		r := &release{chart: c, Release: *same[0].Release, unit: same[0], tolerated: map[string]bool{}}
		r.choices, _ = divide(choices, func(choice *Choice) bool { return choice.rendered().Unit == r.unit })
		r.chooseValuesFile()
		if err := cmp.Or(r.render(), r.want()); err != nil {
			return err
		}
		c.releases = append(c.releases, r)
	}
	return nil
}

// release is a chart with one set of values.
type release struct {
	*chart
	helm.Release
	unit       *source.Unit
	choices    []*Choice
	valuesFile string // gets the edits; empty if there is none that only OpenShift reads

	state
	wanted    rendering
	tolerated map[string]bool // differences from wanted that an accepted edit brought with it
	obstacle  error           // why an edit that might have worked was not made
}

// state is what a release renders to, with the drafts so far.
type state struct {
	output helm.Output
	now    rendering
}

// ownValuesFile is the one that fix makes.
func (r *release) ownValuesFile() string {
	if app := r.unit.Application; app != nil {
		return path.Join(r.Chart, "values-openshift-"+safeName(app.Name)+".yaml")
	}
	return path.Join(r.Dir(), helm.OpenShiftValues)
}

// mayEdit reports whether a values file can take the edits without harm to another cluster.
func (r *release) mayEdit(file string) bool {
	return !r.shared || isOpenShiftValues(file) || deploysToOpenShift(r.unit) && !r.isDefaults(file) && !slices.Contains(r.unit.SharedValues, file)
}

func (r *release) isDefaults(file string) bool {
	return sameFile(file, path.Join(r.Chart, "values.yaml"))
}

// chooseValuesFile takes the release's last values file, unless others read that too.
func (r *release) chooseValuesFile() {
	if len(r.ValueFiles) > 0 {
		last := r.ValueFiles[len(r.ValueFiles)-1]
		file, err := r.read(last)
		if err == nil && r.tree.permit(file.FileChange) == nil && r.mayEdit(last) && !r.isDefaults(last) && !slices.Contains(r.unit.SharedValues, last) {
			r.valuesFile = last
			return
		}
	}
	if app := r.unit.Application; app != nil && r.shared && !deploysToOpenShift(r.unit) && !slices.ContainsFunc(r.ValueFiles, isOpenShiftValues) {
		r.obstacle = errSharedApplication(app)
		return
	}
	r.valuesFile = r.ownValuesFile()
}

func (r *release) lists(file string) bool {
	return slices.ContainsFunc(r.ValueFiles, func(name string) bool { return sameFile(name, file) })
}

// files returns the release's values files, with its own if the plan has made that.
func (r *release) files() []string {
	own := r.ownValuesFile()
	if file := r.drafts[document.RealPath(own)]; file == nil || file.After == nil || r.lists(own) {
		return r.ValueFiles
	}
	return append(slices.Clip(r.ValueFiles), own)
}

func (r *release) render() error {
	settings := r.Release
	settings.ValueFiles = r.files()
	output, err := settings.Render(r.changed())
	if err == nil {
		r.state = state{output, renderingOf(output)}
	}
	return err
}

// want works out what the release should render to.
func (r *release) want() (err error) {
	if r.wanted, err = r.now.with(slices.Concat(r.choices, r.inherited())...); err != nil {
		return err
	}
	for _, c := range r.choices {
		for _, edit := range c.Remedy.ConfigMaps {
			name, found := r.wanted.find("ConfigMap", edit.Name, c.Workload)
			if !found {
				r.fail(r.editScript(c, edit), c)
			} else if after, ok := edit.Apply(r.wanted[name].Text("data", edit.Key)); ok {
				r.wanted[name] = r.wanted[name].Clone().Set(document.NewString(after), "data", edit.Key)
			} else {
				r.fail(byHand(edit, errNotWrittenOut), c)
			}
		}
	}
	return nil
}

// inherited returns the first release's choices for the workloads that this one renders
// alike. The scan judges those once, and so they have no choice of their own.
func (r *release) inherited() []*Choice {
	if len(r.releases) == 0 || r.unit.Application != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.releases[0].choices), func(c *Choice) bool {
		return r.now[c.objectName()] == nil || slices.ContainsFunc(r.tree.Inventory.Workloads, func(w *workload.Workload) bool {
			return source.UnitOf(w) == r.unit && w.String() == c.Workload.String()
		})
	})
}

// checkMended says what is still to be done by hand, if anything is.
func (r *release) checkMended(c *Choice) error {
	for _, f := range r.flaws() {
		for _, edit := range c.Remedy.ConfigMaps {
			if f.object.kind == "ConfigMap" && f.object.name == edit.Name {
				return byHand(edit, cmp.Or(r.obstacle, errors.New("a chart renders it")))
			}
		}
		if f.object != c.objectName() {
			continue
		}
		field := f.path[min(len(c.Workload.TemplateKeys()), len(f.path)):]
		wish := "remove " + field.String()
		if f.want != nil && f.have == nil && !holdsSecret(f.want) {
			wish = fmt.Sprintf("add %s to the chart as %s", field, f.want.JSON())
		} else if f.want != nil {
			wish = "change " + field.String()
		}
		why := cmp.Or(r.obstacle, errors.New("no value or edit to the template that was tried changes that alone"))
		return fmt.Errorf("%s by hand (%s): %w", wish, c.Workload.Origin.Locate(field), why)
	}
	return nil
}

// addObjects adds a template for what goes beside a workload.
func (r *release) addObjects(c *Choice) error {
	additions, err := r.additions(c, r.now[c.objectName()], path.Join(r.Dir(), helm.ChartFile))
	if err != nil || len(additions) == 0 {
		return err
	}
	if err := r.render(); err != nil { // another release may have added the same
		return err
	}
	for _, added := range additions {
		added.objects = slices.DeleteFunc(added.objects, func(object *document.Node) bool {
			return r.now.has(object.Text("kind"), object.Text("metadata", "name"), c.Workload)
		})
		if len(added.objects) > 0 {
			err = cmp.Or(err, r.addTemplate(c, added))
		}
	}
	return err
}

func (r *release) addTemplate(c *Choice, added addition) error {
	if r.Name == "" && added.isGrant {
		r.noteOn(r.File(), "a grant names its account outright; if the chart derives that from the release's name, run fix with --release-name")
	}
	if helm.IsPackage(r.Chart) {
		name, err := r.create(r.Dir(), added.fileStem(c.Workload.Name), ".yaml", added.yaml())
		r.noteOn(name, "a packaged chart cannot hold %s, so apply it before you install, and scan it with the chart: oc apply -f %s", path.Base(name), quote.Word(name))
		return err
	}
	added.followNamespace(r.Namespace)
	text := r.templateFor(added.grant, added.isGrant || r.shared)
	if accounts, rest := divide(added.objects, func(o *document.Node) bool { return o.Text("kind") == "ServiceAccount" }); !r.shared && len(accounts) > 0 && len(rest) > 0 {
		// The pod names its account on every cluster.
		text = r.templateFor(grant{objects: accounts}, false) + "---\n" + r.templateFor(grant{rest, added.justification}, true)
	}
	before := r.now
	_, err := r.create(path.Join(r.Chart, "templates"), added.fileStem(c.Workload.Name), ".yaml", text)
	if err = cmp.Or(err, r.render()); err != nil {
		return err
	}
	for _, object := range added.objects {
		if r.now[nameOf(object)] == nil {
			return fmt.Errorf("when it is rendered again, the chart has no %s/%s", object.Text("kind"), object.Text("metadata", "name"))
		}
	}
	return r.now.check(before)
}

// templateFor makes objects render only for this release, if Argo CD names it.
func (r *release) templateFor(objects grant, onlyOnOpenShift bool) string {
	var conditions []string
	if onlyOnOpenShift {
		conditions = append(conditions, onOpenShift)
	}
	if r.unit.Application != nil {
		conditions = append(conditions, fmt.Sprintf("eq .Release.Name %q", r.Name), fmt.Sprintf("eq .Release.Namespace %q", r.Namespace))
	}
	text := strings.ReplaceAll(objects.yaml(), "{{", `{{ "{{" }}`)
	switch len(conditions) {
	case 0:
		return text
	case 1:
		return gotemplate.Conditional("", text, conditions[0])
	}
	return gotemplate.Conditional("", text, "and ("+strings.Join(conditions, ") (")+")")
}

// announceValuesFile makes the release read a new values file, or asks the user to.
func (r *release) announceValuesFile() error {
	if len(r.files()) == len(r.ValueFiles) {
		return nil
	}
	own, app := r.ownValuesFile(), r.unit.Application
	if app == nil {
		r.noteOn(own, "on OpenShift, install the chart with --values %s, after any other values", quote.Word(own))
		return nil
	}
	if app.File == nil || app.File.Path == source.Stdin {
		return fmt.Errorf("no file writes out Application/%s; add a values file of its own to the end of its valueFiles, for fix to edit", app.Name)
	}
	m := openManifest(r.open(app.File))
	object := m.find(func(node *document.Node) bool {
		return node.Text("kind") == "Application" && node.Text("metadata", "name") == app.Name
	})
	settings := object.Get("spec", "source")
	if sources := object.All("spec", "sources"); app.Source >= 0 && app.Source < len(sources) {
		settings = sources[app.Source]
	}
	if settings == nil {
		return fmt.Errorf("%s does not write out Application/%s, which must list %s", app.File.Path, app.Name, own)
	}
	files := append(settings.All("helm", "valueFiles"), document.NewString(path.Base(own)))
	settings.Set(document.NewList(files...), "helm", "valueFiles")
	return m.save()
}
