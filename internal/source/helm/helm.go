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
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// Release is a chart with its settings. Later values win, in the order of the fields.
type Release struct {
	Chart       string // its directory, or its package
	Name        string // the chart's own if empty
	Namespace   string
	OpenShift   string   // "4.20" if empty
	Kubernetes  bool     // render for a cluster of the same version without OpenShift's APIs
	Upgrade     bool     // render as helm upgrade does, and not as helm install
	APIVersions []string // that the cluster serves besides its own, as "GROUP/VERSION" or "GROUP/VERSION/KIND"

	ValueFiles     []string
	Values         string // YAML
	Set, SetString []string
}

// Output is what a release renders to.
type Output struct {
	Objects []Object
	Gaps    []string // what was left out, each as the rest of a sentence about the chart

	prepared func() prepared
}

// prepared is a chart with all that its templates see.
type prepared struct {
	chart *chart.Chart
	scope common.Values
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
	loaded, err := load(r.Chart, drafts, nil)
	if ready.chart = loaded; err != nil || loaded.Metadata.Type == "library" {
		return ready, err
	}
	values, err := r.givenValues(drafts)
	if err != nil {
		return ready, err
	}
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
	ready.scope, err = commonutil.ToRenderValuesWithSchemaValidation(loaded, values, release, capabilities, true)
	return ready, err
}

func (r *Release) render(ready prepared) (output Output, err error) {
	loaded := ready.chart
	if loaded.Metadata.Type == "library" {
		return output, nil
	}
	output.Gaps = missingDependencies(loaded)
	files, err := engine.Engine{CustomTemplateFuncs: RepeatableFunctions()}.Render(loaded, ready.scope)
	if err != nil {
		return output, err
	}
	// Helm installs whatever is in crds/ as it stands, be it a definition or not.
	for _, crd := range loaded.CRDObjects() {
		files[filepath.ToSlash(crd.Filename)] = string(crd.File.Data)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) != "NOTES.txt" && strings.TrimSpace(files[name]) != "" {
			r.addObjects(&output, name, files[name])
		}
	}
	return output, nil
}

func (r *Release) addObjects(output *Output, name, text string) {
	_, relative, _ := strings.Cut(name, "/")
	made := Object{File: templateFile(r.Chart, relative), Name: name}
	_, err := os.Stat(made.File)
	if err != nil {
		made.File = r.File()
	}
	for _, doc := range document.Split(text) {
		if made.Node, err = doc.Parse(); err != nil {
			output.Gaps = append(output.Gaps, fmt.Sprintf("renders %s to something that was not judged: at its output's %v", relative, err))
		} else if made.Node != nil {
			output.Objects = append(output.Objects, made)
		}
	}
}

// templateFile returns the path of a template, which Helm names by its subchart's alias.
func templateFile(dir, relative string) string {
	parts := strings.SplitN(relative, "/", 3)
	if len(parts) < 3 || parts[0] != "charts" {
		return path.Join(dir, relative)
	}
	below := path.Join(dir, "charts", parts[1])
	for _, dependency := range declaredDependencies(dir) {
		if cmp.Or(dependency.Text("alias"), dependency.Text("name")) != parts[1] {
			continue
		}
		below = path.Join(dir, "charts", dependency.Text("name"))
		if local, ok := strings.CutPrefix(dependency.Text("repository"), "file://"); ok {
			below = path.Join(dir, local)
		}
	}
	return templateFile(below, parts[2])
}

func declaredDependencies(dir string) []*document.Node {
	metadata, _ := document.Drafts(nil).Parse(path.Join(dir, ChartFile)) // rendering reports a broken one
	return metadata.All("dependencies")
}

// load reads a chart, and does helm dependency build's work for the file:// dependencies.
func load(dir string, drafts document.Drafts, parents []string) (*chart.Chart, error) {
	if slices.Contains(parents, document.RealPath(dir)) {
		return nil, fmt.Errorf("%s depends on itself", dir)
	}
	if IsPackage(dir) {
		input.Record(dir)
		return loader.LoadFile(dir)
	}
	loaded, err := loadDir(dir, drafts)
	if err != nil {
		return nil, err
	}
	for _, file := range loaded.Raw {
		input.Record(path.Join(dir, file.Name))
	}
	for _, dependency := range loaded.Metadata.Dependencies {
		local, ok := strings.CutPrefix(dependency.Repository, "file://")
		if !ok || subchart(loaded, dependency.Name) != nil {
			continue
		}
		added, err := load(path.Join(dir, local), drafts, append(parents, document.RealPath(dir)))
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(added)
	}
	return loaded, nil
}

func subchart(parent *chart.Chart, name string) *chart.Chart {
	for _, dependency := range parent.Dependencies() {
		if dependency.Name() == name {
			return dependency
		}
	}
	return nil
}

// missingDependencies goes by the dependencies that are left once the disabled ones are dropped.
func missingDependencies(parent *chart.Chart) (gaps []string) {
	for _, dependency := range parent.Metadata.Dependencies {
		if found := subchart(parent, dependency.Name); found != nil {
			gaps = append(gaps, missingDependencies(found)...)
		} else {
			gaps = append(gaps, fmt.Sprintf("depends on %s, which is not in charts/ and was not judged; run helm dependency build", dependency.Name))
		}
	}
	return gaps
}

// LocalDependencies returns the directories of the charts that a chart includes by file://.
func LocalDependencies(dir string) (dirs []string) {
	for _, dependency := range declaredDependencies(dir) {
		if local, ok := strings.CutPrefix(dependency.Text("repository"), "file://"); ok {
			dirs = append(dirs, path.Join(dir, local))
		}
	}
	return dirs
}
