package source

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
	"github.com/sccfit/sccfit/internal/workload"
)

// valuesFor returns those of the flags' values files that reach a chart, and notes on the ones whose chart is not plain.
func (l *loader) valuesFor(at entry) (files []string, notes []result.Note) {
	for _, file := range l.optionsAt(at.real).Values {
		charts, message := l.repositories.installable(), ""
		owner := chartHolding(file, charts)
		if owner == "" && len(charts) > 1 {
			message = "these values are in no chart's folder, so every chart was rendered with them"
			if owner = chartNamedBy(file, charts); owner != "" {
				message = fmt.Sprintf("these values are named for %s, so no other chart was rendered with them", owner)
			}
		}
		if owner != "" && owner != at.path {
			continue
		}
		if files = append(files, file); message != "" {
			notes = append(notes, result.Note{Source: result.Source{File: file}, Message: message})
		}
	}
	return files, notes
}

// installable returns those of some charts that are no library, and no other's local dependency.
func installable(charts []string) []string {
	included := map[string]bool{}
	for _, chart := range charts {
		for _, dir := range helm.LocalDependencies(chart) {
			included[document.RealPath(dir)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(charts), func(chart string) bool {
		return included[document.RealPath(chart)] || repository.Metadata(chart).Text("type") == "library"
	})
}

// chartHolding returns the innermost of the charts whose folder a file is in, or "".
func chartHolding(file string, charts []string) (holder string) {
	innermost := ""
	for _, chart := range charts {
		if dir := document.RealPath((&helm.Release{Chart: chart}).Dir()); within(dir, document.RealPath(file)) && len(dir) > len(innermost) {
			holder, innermost = chart, dir
		}
	}
	return holder
}

// chartNamedBy returns the one chart that a file is named for, as shop is by prod/shop.yaml, values-shop-prod.yaml and shop/prod.yaml.
func chartNamedBy(file string, charts []string) string {
	file = document.RealPath(file)
	words := strings.FieldsFunc(strings.TrimSuffix(filepath.Base(file), path.Ext(file)), func(r rune) bool { return strings.ContainsRune("-_.", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return word == "values" || len(workload.Environments(word)) > 0 })
	named := slices.DeleteFunc(slices.Clone(charts), func(chart string) bool {
		name, dir := filepath.Base(document.RealPath(chart)), filepath.Dir(file)
		return name != strings.Join(words, "-") && (name != filepath.Base(dir) || within(dir, document.RealPath(chart)))
	})
	if len(named) != 1 {
		return ""
	}
	return named[0]
}
