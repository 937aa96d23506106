package helm

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// loadDir reads a chart's directory, with drafts in place of its files. Values files are read apart from it.
func loadDir(dir string, drafts document.Drafts) (*chart.Chart, error) {
	loaded, err := loader.LoadDir(dir)
	changed := map[string][]byte{}
	for name, content := range drafts {
		relative, err := filepath.Rel(document.RealPath(dir), name)
		if relative = filepath.ToSlash(relative); err == nil && filepath.IsLocal(relative) && !strings.HasPrefix(relative, "values-") {
			changed[relative] = []byte(input.Text(content))
		}
	}
	if err != nil || len(changed) == 0 {
		return loaded, err
	}
	var files []*archive.BufferedFile
	for _, file := range loaded.Raw {
		if changed[file.Name] == nil {
			files = append(files, &archive.BufferedFile{Name: file.Name, Data: file.Data})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		files = append(files, &archive.BufferedFile{Name: name, Data: changed[name]})
	}
	return loader.LoadFiles(files)
}

// Sources returns the texts that may render an object: its template, and the partials of every chart. They may be in a package.
func (o Output) Sources(object Object) (texts []string) {
	eachTemplate(o.prepared().chart, func(_ *chart.Chart, name string, template *common.File) {
		if isPartial(name) || name == object.Name {
			texts = append(texts, string(template.Data))
		}
	})
	return texts
}

// HasSubchart reports whether the values under a key are those of a subchart.
func (o Output) HasSubchart(key string) bool { return subchart(o.prepared().chart, key) != nil }
