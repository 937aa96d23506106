package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/workload"
)

// release is a chart with one set of values.
type release struct {
	*chart
	helm.Release
	unit       *source.Unit
	choices    []*Choice
	valuesFile string // gets the edits; empty if there is none that only OpenShift reads

	state
	wanted      rendering
	tolerated   map[string]bool // differences from wanted that an accepted edit brought with it
	variants    func() []variant
	expressions map[objectName][]expression
	inValues    map[string]bool // the texts that edits have put in values files
	obstacle    error           // why an edit that might have worked was not made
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
	return !r.shared || isOpenShiftValues(file) || r.tree.deploysToOpenShift(r.unit) && !r.isDefaults(file) && !slices.Contains(r.unit.SharedValues, file)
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
	switch d := r.unit.Deployer; {
	case d != nil && r.shared && !r.tree.deploysToOpenShift(r.unit) && !slices.ContainsFunc(r.ValueFiles, isOpenShiftValues):
		r.obstacle = errSharedDeployer(d)
	case d == nil || r.unit.Application != nil: // a HelmRelease reads no file of fix's making
		r.valuesFile = r.ownValuesFile()
	}
}

func (r *release) lists(file string) bool {
	return slices.ContainsFunc(r.ValueFiles, func(name string) bool { return sameFile(name, file) })
}

// files returns the release's values files, with its own if the plan has made that.
func (r *release) files() []string {
	own := r.ownValuesFile()
	if file := r.drafts[document.RealPath(own)]; file == nil || file.After == nil || r.lists(own) || r.unit.Deployer != nil && r.unit.Application == nil {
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
	if len(r.releases) == 0 || r.unit.Deployer != nil {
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
			if f.object.kind == "ConfigMap" && f.object.name == edit.Name && f.path[len(f.path)-1].Key == edit.Key {
				return byHand(edit, cmp.Or(r.obstacle, errors.New("a chart renders it")))
			}
		}
		if f.object != c.objectName() {
			continue
		}
		field := f.path[min(len(c.Workload.TemplateKeys()), len(f.path)):]
		wish := "remove " + field.String()
		switch {
		case f.want == nil:
		case holdsSecret(f.want), isCommand(f.path) && f.have != nil:
			wish = "change " + field.String()
		case f.have == nil:
			wish = fmt.Sprintf("add %s to the chart as %s", field, f.want.JSON())
		default:
			wish = fmt.Sprintf("change %s to %s", field, f.want.JSON())
		}
		why := cmp.Or(r.obstacle, errors.New("no value or edit to the template that was tried changes that alone"))
		return fmt.Errorf("%s by hand (%s): %w", wish, c.Workload.Origin.Locate(field), why)
	}
	return nil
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
	settings := sourceOf(object, app)
	if settings == nil {
		return fmt.Errorf("%s does not write out Application/%s, which must list %s", app.File.Path, app.Name, own)
	}
	files := append(settings.All("helm", "valueFiles"), document.NewString(path.Base(own)))
	settings.Set(document.NewList(files...), "helm", "valueFiles")
	return m.save()
}
