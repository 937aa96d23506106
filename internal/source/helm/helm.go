// Package helm renders a chart in process, as it would be installed on
// OpenShift. It reaches no cluster or repository, and always gives the same output.
package helm

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Release is a chart with its settings. Later values win, in the order of the fields.
type Release struct {
	Chart        string // its directory, or its package
	Name         string // the chart's own if empty
	Namespace    string
	OpenShift    string       // "4.20" if empty
	Kubernetes   bool         // render for a cluster of the same version without OpenShift's APIs
	Upgrade      bool         // render as helm upgrade does, and not as helm install
	APIVersions  []string     // that the cluster serves besides its own, as "GROUP/VERSION" or "GROUP/VERSION/KIND"
	Helm         int          // the major release of Helm that installs it; if 0 it is not known, and 4 is rendered
	Dependencies []Dependency // see FindDependencies

	DefaultValues []string // files that stand for the chart's values.yaml, if there are any
	// A file of these may be inside a package, as in shop-1.0.0.tgz/values-prod.yaml.
	ValueFiles     []string
	Values         string // YAML
	Set, SetString []string
}

// Output is what a release renders to.
type Output struct {
	Objects []Object
	Gaps    []string           // what is broken, each as the rest of a sentence about the chart
	Omitted []result.NotJudged // what is missing: each has only a Reason and a Settle
	Partial bool               // Helm would have rendered nothing
	Off     []SwitchedOff
	// DisputedNulls names the values that Helm 3 removes and Helm 4 keeps, and LateNulls those that only Helm before 3.17 keeps.
	DisputedNulls, LateNulls string

	prepared func() prepared
}

// Flaws counts what keeps the output from being the whole of the chart.
func (o Output) Flaws() int { return len(o.Gaps) + len(o.Omitted) }

// prepared is a chart with all that its templates see.
type prepared struct {
	chart *chart.Chart
	scope common.Values

	off            []SwitchedOff
	disputed, late [][]string
}

func (p prepared) values() common.Values {
	values, _ := p.scope["Values"].(common.Values)
	return values
}

// Object is a rendered object.
type Object struct {
	Node *document.Node
	// File is its template and Template is that file's text. For a template
	// in an archive they are the release's File and "".
	File, Template string
	Name           string // of its template, as Helm has it
}

func (r *Release) prepare(drafts document.Drafts) (ready prepared, err error) {
	loaded, err := assembly{r.Dependencies, drafts}.load(r.Chart, nil)
	if ready.chart = loaded; err != nil || loaded.Metadata.Type == "library" {
		return ready, err
	}
	if len(r.DefaultValues) > 0 {
		if loaded.Values, err = mergeFiles(r.DefaultValues, drafts); err != nil {
			return ready, err
		}
	}
	values, err := r.givenValues(drafts)
	if err != nil {
		return ready, err
	}
	declared := subcharts(loaded, "")
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return ready, err
	}
	capabilities, err := capabilitiesOf(cmp.Or(r.OpenShift, "4.20"), r.Kubernetes)
	if err != nil {
		return ready, err
	}
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.APIVersions)
	release := common.ReleaseOptions{Name: cmp.Or(r.Name, loaded.Name()), Namespace: r.Namespace, Revision: 1, IsInstall: !r.Upgrade, IsUpgrade: r.Upgrade}
	// Helm's own check of values.schema.json would fetch the schema's references.
	if ready.scope, err = commonutil.ToRenderValuesWithSchemaValidation(loaded, values, release, capabilities, true); err != nil {
		return ready, err
	}
	ready.off, ready.disputed, ready.late = subchartsOff(declared, loaded), disputedNulls(loaded, values, ready.values()), lateNulls(loaded, values)
	if r.Helm == 3 {
		for _, keys := range ready.disputed {
			delete(tableOf(ready.values(), keys), keys[len(keys)-1])
		}
	}
	return ready, nil
}

func (r *Release) render(ready prepared) (output Output, err error) {
	loaded := ready.chart
	if loaded.Metadata.Type == "library" {
		return output, nil
	}
	output.Omitted = r.missingDependencies(loaded)
	text, err := renderTemplates(ready)
	switch lacksDependency := len(output.Omitted) > 0; {
	case lacksDependency && len(text.failures) > 0: // its partials are missing with it
		output.Omitted[0].Reason += "; some of the chart's own templates cannot be rendered either"
	case err != nil:
		return output, err
	default:
		for _, failed := range text.failures {
			_, relative, _ := strings.Cut(failed.template, "/")
			output.Gaps = append(output.Gaps, fmt.Sprintf("cannot render %s, which was not judged: %v", relative, failed.err))
		}
	}
	if output.Partial = len(text.failures)+len(text.required) > 0; err != nil {
		return output, nil //nolint:nilerr // Omitted has the cause
	}
	for _, required := range text.required {
		output.Omitted = append(output.Omitted, required.omission())
	}
	// Helm installs whatever is in crds/ as it stands, be it a definition or not.
	for _, crd := range loaded.CRDObjects() {
		text.files[filepath.ToSlash(crd.Filename)] = string(crd.File.Data)
	}
	for _, name := range slices.Sorted(maps.Keys(text.files)) {
		if path.Base(name) != "NOTES.txt" && strings.TrimSpace(text.files[name]) != "" {
			r.addObjects(&output, name, text.files[name])
		}
	}
	output.Off = append(workloadsOff(ready, output.Objects), ready.off...)
	output.DisputedNulls, output.LateNulls = spell(ready.disputed), spell(ready.late)
	return output, nil
}

// tightSeparator ends a document for Helm, though not in YAML. A template leaves one when it trims the line end after "---".
var tightSeparator = lazy.Regexp(`(?m)^---(\S)`)

func (r *Release) addObjects(output *Output, name, text string) {
	_, relative, _ := strings.Cut(name, "/")
	made := Object{File: templateFile(r.Chart, relative), Name: name}
	_, err := os.Stat(made.File)
	if err != nil {
		made.File = r.File()
	}
	for _, doc := range document.Split(tightSeparator.ReplaceAllString(text, "---\n$1")) {
		if made.Node, err = doc.Parse(); err != nil {
			output.Gaps = append(output.Gaps, fmt.Sprintf("renders %s to something that was not judged: at its output's %v", relative, err))
		} else if made.Node != nil {
			output.Objects = append(output.Objects, made)
		}
	}
}
