package edit

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit/inplace"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
)

// release is a chart whose values are being edited.
type release struct {
	*planner
	helm.Release
	unit       *source.Unit
	valuesFile string // the last of ValueFiles, which gets the edits
	newFile    bool   // the release did not read it before

	output helm.Output
	now    rendering
}

// editValues carries out the choices for the workloads of one release.
func (p *planner) editValues(choices []*Choice) {
	unit := choices[0].rendered().Unit
	r := &release{planner: p, Release: *unit.Release, unit: unit}
	r.chooseValuesFile()
	err := r.render()
	if err == nil {
		err = r.edit(choices)
	}
	p.fail(err, choices...)
}

// chooseValuesFile takes the release's last values file, unless others read that too.
func (r *release) chooseValuesFile() {
	if len(r.ValueFiles) > 0 {
		r.valuesFile = r.ValueFiles[len(r.ValueFiles)-1]
		defaults := document.RealPath(r.valuesFile) == document.RealPath(path.Join(r.Chart, "values.yaml"))
		if !defaults && !slices.Contains(r.unit.SharedValues, r.valuesFile) {
			return
		}
	}
	r.valuesFile, r.newFile = path.Join(r.Dir(), helm.OpenShiftValues), true
	if app := r.unit.Application; app != nil {
		r.valuesFile = path.Join(r.Chart, "values-openshift-"+safeName(app.Name)+".yaml")
	}
}

func (r *release) render() error {
	draft, err := r.read(r.valuesFile)
	if err != nil {
		return err
	}
	settings := r.Release
	if r.newFile && draft.After != nil {
		settings.ValueFiles = append(slices.Clip(settings.ValueFiles), r.valuesFile)
	}
	output, err := settings.Render(r.changed())
	if err != nil {
		return err
	}
	r.output, r.now = output, rendering{}
	for _, object := range output.Objects {
		r.now.add(object.Node)
	}
	return nil
}

// edit fixes each workload wholly through values or wholly by a patch: half a
// remedy, such as a mount without its volume, is worse than none.
func (r *release) edit(choices []*Choice) error {
	byValues, stuck := slices.Clone(choices), map[*Choice][]difference{}
	for done := false; !done; {
		wanted, err := r.now.with(byValues...)
		if err != nil {
			return err
		}
		output, now := r.output, r.now
		done = r.try(func() error {
			r.search(wanted)
			count := len(byValues)
			byValues = slices.DeleteFunc(byValues, func(c *Choice) bool {
				stuck[c] = differences(nil, r.now[c.objectName()], wanted[c.objectName()])
				return len(stuck[c]) > 0
			})
			if len(byValues) == count {
				return nil
			}
			r.output, r.now = output, now
			return errors.New("the values found may have served the others too")
		}) == nil
	}
	for _, c := range choices {
		if len(stuck[c]) > 0 {
			r.fail(r.addPostRenderPatch(c, stuck[c]), c)
		}
		if c.Remedy.Grant != nil {
			r.fail(r.addGrant(c), c)
		}
	}
	return r.announceValuesFile()
}

func (r *release) addPostRenderPatch(c *Choice, stuck []difference) error {
	wanted, err := r.now.with(c)
	if err != nil {
		return err
	}
	if err := r.checkCommands(c, stuck); err != nil {
		return err
	}
	patch := jsonPatch(nil, r.now[c.objectName()], wanted[c.objectName()])
	header := comment([]string{fmt.Sprintf("A JSON patch for %s, to apply after the chart is rendered.", c), c.Remedy.Summary})
	name, err := r.create(path.Join(r.Dir(), "post-render"), fileStem(c.Workload), ".yaml", header+inplace.Format(patch))
	field := stuck[0].path[min(len(c.Workload.TemplateKeys()), len(stuck[0].path)):]
	r.note(c.Workload.Origin.Locate(field), "%s: the chart hard-codes %s, or takes it from a value that is shared, required or set elsewhere; "+
		"change the template, or have a kustomize post-renderer apply %s (a scan does not see that patch)", c, field, name)
	return err
}

var word = regexp.MustCompile(`\w+`)

// checkCommands refuses to patch a command that the chart builds from values. The
// patch would hold those values, secret or not, and no longer follow them.
func (r *release) checkCommands(c *Choice, stuck []difference) error {
	for _, d := range stuck {
		if !isCommand(d.path) {
			continue
		}
		file := c.source().File
		template, _ := os.ReadFile(file) // one in a package has no words
		written := word.FindAllString(string(template), -1)
		if len(without(word.FindAllString(strings.Join(textsOf(d.have), " "), -1), written)) > 0 {
			return fmt.Errorf("the chart builds its command from values, so edit %s by hand: %s", file, c.Remedy.Summary)
		}
	}
	return nil
}

// addGrant adds a template that renders only on OpenShift, and only for this release if Argo CD names it.
func (r *release) addGrant(c *Choice) error {
	g, err := r.prepareGrant(c, c.rendered().Object, path.Join(r.Dir(), helm.ChartFile))
	if err != nil {
		return err
	}
	g.objects = slices.DeleteFunc(g.objects, func(object *document.Node) bool {
		return r.now.has(object.Text("kind"), object.Text("metadata", "name"), c.Workload)
	})
	if len(g.objects) == 0 {
		return nil
	}
	if r.Name == "" {
		r.note(c.source(), "the grant names the account %s; if the chart derives that from the release's name, run fix with --release-name",
			c.Remedy.Grant.ServiceAccount)
	}
	if helm.IsPackage(r.Chart) {
		name, err := r.create(r.Dir(), fileStem(c.Workload)+"-grant", ".yaml", g.yaml())
		r.note(result.Source{File: name}, "a packaged chart cannot hold the grant, so apply it before you install, and scan it with the chart: oc apply -f %s", quote.Word(name))
		return err
	}
	condition := `.Capabilities.APIVersions.Has "security.openshift.io/v1"`
	if r.unit.Application != nil {
		condition = fmt.Sprintf("and (%s) (eq .Release.Name %q) (eq .Release.Namespace %q)", condition, r.Name, r.Namespace)
	}
	g.followNamespace(r.Namespace)
	text := "{{- if " + condition + " }}\n" + strings.ReplaceAll(g.yaml(), "{{", `{{ "{{" }}`) + "{{- end }}\n"
	if _, err := r.create(path.Join(r.Chart, "templates"), fileStem(c.Workload)+"-grant", ".yaml", text); err != nil {
		return err
	}
	before := r.now
	if err := r.render(); err != nil {
		return err
	}
	for _, object := range g.objects {
		if r.now[nameOf(object)] == nil {
			return fmt.Errorf("when it is rendered again, the chart has no %s/%s", object.Text("kind"), object.Text("metadata", "name"))
		}
	}
	return r.now.check(before)
}

// announceValuesFile makes the release read a new values file, or asks the user to.
func (r *release) announceValuesFile() error {
	draft, err := r.read(r.valuesFile)
	if err != nil || !r.newFile || draft.After == nil {
		return err
	}
	at, app := result.Source{File: r.valuesFile}, r.unit.Application
	if app == nil {
		r.note(at, "install the chart with --values %s, after any other values", quote.Word(r.valuesFile))
		return nil
	}
	if app.File == nil || app.File.Path == source.Stdin {
		r.note(at, "add %s to the end of the valueFiles of Application/%s", path.Base(r.valuesFile), app.Name)
		return nil
	}
	m, err := openManifest(r.open(app.File))
	if err != nil {
		return err
	}
	object := m.find(func(node *document.Node) bool {
		return node.Text("kind") == "Application" && node.Text("metadata", "name") == app.Name
	})
	settings := object.Get("spec", "source")
	if sources := object.All("spec", "sources"); app.Source >= 0 && app.Source < len(sources) {
		settings = sources[app.Source]
	}
	if settings == nil {
		return fmt.Errorf("%s does not write out Application/%s, which must list %s", app.File.Path, app.Name, r.valuesFile)
	}
	files := append(settings.All("helm", "valueFiles"), document.NewString(path.Base(r.valuesFile)))
	settings.Set(document.NewList(files...), "helm", "valueFiles")
	return m.save()
}
