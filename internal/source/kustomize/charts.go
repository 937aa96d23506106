package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// inflated is what a chart in a kustomization renders to.
type inflated struct {
	Manifests []byte
	Gaps      []string
	Omitted   []result.NotJudged
	Notes     []string
}

// inflateCharts puts, in place of a kustomization's helmCharts, resources that hold what they render to.
func (d *disk) inflateCharts(root *document.Node, file string) {
	charts := root.All("helmCharts")
	for _, generator := range slices.Backward(root.All("generators")) {
		name := filepath.Join(filepath.Dir(file), generator.Value)
		if settings, _ := d.drafts.Parse(name); settings.Text("kind") == "HelmChartInflationGenerator" && d.mayLoad(file, name) {
			charts, d.output.Uses = append(charts, settings), append(d.output.Uses, name)
			root.Get("generators").Delete(generator)
		}
	}
	var resources []*document.Node
	for i, item := range charts {
		settings := item.Clone()
		settings.Set(document.NewString(cmp.Or(item.Text("chartHome"), root.Text("helmGlobals", "chartHome"), "charts")), "chartHome")
		settings.Set(document.NewString(cmp.Or(item.Text("namespace"), root.Text("namespace"), d.namespace)), "namespace")
		if !d.findValues(settings, file) {
			continue
		}
		given, ok := d.ask(request{File: d.display(file), Chart: string(settings.JSON())})
		if !ok {
			continue
		}
		d.output.Uses, d.output.Gaps = append(d.output.Uses, given.Found.Path), append(d.output.Gaps, given.Inflated.Gaps...)
		for _, part := range given.Inflated.Omitted {
			d.omit(d.display(file), "the chart "+item.Text("name")+": "+part.Reason, part.Settle)
		}
		for _, note := range given.Inflated.Notes {
			d.note(d.display(file), "the chart "+item.Text("name")+": "+note)
		}
		name := fmt.Sprintf("%s/chart-%d.yaml", inMemory, i)
		d.drafts[filepath.Join(filepath.Dir(file), name)], resources = given.Inflated.Manifests, append(resources, document.NewString(name))
	}
	if root.Delete(root.Get("helmCharts")); len(charts) > 0 { // even an empty list, since kustomize refuses a file with no field
		root.Set(document.NewList(append(root.All("resources"), resources...)...), "resources")
	}
}

// findValues gives a chart's values files their real paths, and reports whether all of them are there.
func (d *disk) findValues(settings *document.Node, file string) bool {
	for _, values := range append(settings.All("additionalValuesFiles"), settings.Get("valuesFile")) {
		if values.IsEmpty() {
			continue
		}
		name, ok := d.find(values.Value, file, false)
		if !ok && !isRemote(values.Value) {
			d.omit(d.display(file), fmt.Sprintf("the chart %s needs %s, which is not there", settings.Text("name"), d.display(name)), settleAbsent)
		}
		if !ok {
			return false
		}
		values.Value, d.output.Uses = name, append(d.output.Uses, name)
	}
	return true
}

// inflate does what kustomize build --enable-helm has helm template do.
func (k *Kustomization) inflate(asked request, drafts document.Drafts) (given reply) {
	settings, _ := document.ParseJSON([]byte(asked.Chart)) // the worker wrote it
	if given.Found, given.Missing = k.findChart(asked.File, settings); given.Missing != nil {
		return given
	}
	release := k.outside.Release(given.Found.Path)
	release.Name, release.Namespace = cmp.Or(settings.Text("releaseName"), settings.Text("nameTemplate"), "release-name"), cmp.Or(settings.Text("namespace"), "default")
	release.Kubernetes, release.Set = !k.SeesCluster, nil
	for _, version := range settings.All("apiVersions") {
		release.APIVersions = append(release.APIVersions, version.Value)
	}
	values, err := mainValues(settings, given.Found.Path, drafts)
	name := document.RealPath(path.Join(path.Dir(asked.File), inMemory, "values.yaml"))
	drafts, release.ValueFiles = maps.Clone(drafts), []string{name}
	drafts[name] = values
	for _, more := range settings.All("additionalValuesFiles") {
		release.ValueFiles = append(release.ValueFiles, more.Value)
	}
	var output helm.Output
	if err == nil {
		output, err = release.Render(drafts)
	}
	if err != nil {
		output.Gaps = append(output.Gaps, "cannot be rendered: "+err.Error())
	}
	given.Inflated = inflated{Manifests: manifestsOf(output, settings), Omitted: output.Omitted, Notes: release.Notes(output)}
	for _, gap := range output.Gaps {
		given.Inflated.Gaps = append(given.Inflated.Gaps, "has the chart "+settings.Text("name")+", which "+gap)
	}
	return given
}

// findChart looks first where kustomize keeps a chart that it has pulled.
func (k *Kustomization) findChart(file string, settings *document.Node) (repository.Found, *repository.Missing) {
	wanted, home := repository.Chart{Repository: settings.Text("repo"), Name: settings.Text("name"), Version: settings.Text("version")}, settings.Text("chartHome")
	if !filepath.IsAbs(home) {
		home = path.Join(path.Dir(file), home)
	}
	if wanted.Repository != "" && wanted.Version != "" {
		home = path.Join(home, wanted.Name+"-"+wanted.Version)
	}
	local := path.Join(home, wanted.Name)
	if _, err := os.Stat(path.Join(local, helm.ChartFile)); err == nil {
		return repository.Found{Path: local}, nil
	}
	if wanted.Repository == "" {
		return repository.Found{}, &repository.Missing{Cause: repository.NotThere, Reason: "the chart " + local + " is not there", Settle: "put it there, or give it a repo"}
	}
	return k.outside.Chart(file, wanted)
}

// mainValues merges valuesInline with the values file as kustomize does, which takes a null away before Helm can see it.
func mainValues(settings *document.Node, chart string, drafts document.Drafts) ([]byte, error) {
	inline, name := settings.Get("valuesInline"), settings.Text("valuesFile")
	if !inline.IsEmpty() && settings.Text("valuesMerge") == "replace" {
		return inline.JSON(), nil
	}
	content, err := helm.ReadFile(cmp.Or(name, path.Join(chart, "values.yaml")), drafts)
	if err != nil && name != "" {
		return nil, err
	}
	if inline.IsEmpty() {
		return content, nil
	}
	file, err := document.Parse(input.Text(content))
	if err != nil || file.IsEmpty() {
		return inline.JSON(), err
	}
	over, under := kyaml.MustParse(string(inline.JSON())), kyaml.MustParse(string(file.JSON()))
	if settings.Text("valuesMerge") == "merge" {
		over, under = under, over
	}
	merged, err := merge2.Merge(over, under, kyaml.MergeOptions{})
	if err != nil {
		return nil, fmt.Errorf("valuesInline does not fit its values file: %s", document.WithoutValues(err.Error(), string(inline.JSON()), string(content)))
	}
	return merged.MarshalJSON()
}

func manifestsOf(output helm.Output, settings *document.Node) (text []byte) {
	for _, object := range output.Objects {
		hook := object.Node.Text("metadata", "annotations", "helm.sh/hook")
		switch {
		case hook != "" && settings.Text("skipHooks") == "true", strings.Contains(hook, "test") && settings.Text("skipTests") == "true":
		case strings.Contains(object.Name, "/crds/") && !strings.Contains(object.Name, "/templates/") && settings.Text("includeCRDs") != "true":
		default:
			if object.Node.Text("metadata", "namespace") != "" { // which the kustomization's namespace then leaves alone
				object.Node.Set(document.NewString("true"), "metadata", "annotations", konfig.HelmGeneratedAnnotation)
			}
			text = slices.Concat(text, []byte("---\n"), object.Node.JSON(), []byte("\n"))
		}
	}
	return text
}
