package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// mergeFiles lays each values file over those before it.
func mergeFiles(names []string, drafts document.Drafts) (map[string]any, error) {
	values := map[string]any{}
	for _, name := range names {
		content, err := ReadFile(name, drafts)
		if err != nil {
			return nil, err
		}
		more, err := loader.LoadValues(strings.NewReader(input.Text(content)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values = loader.MergeMaps(values, more)
	}
	return values, nil
}

// givenValues returns the values that the release lays over the chart's own.
func (r *Release) givenValues(drafts document.Drafts) (map[string]any, error) {
	values, err := mergeFiles(r.ValueFiles, drafts)
	if err != nil {
		return nil, err
	}
	inline, err := loader.LoadValues(strings.NewReader(r.Values))
	if err != nil {
		return nil, fmt.Errorf("the inline values: %w", err)
	}
	values = loader.MergeMaps(values, inline)
	for i, setting := range append(r.Set[:len(r.Set):len(r.Set)], r.SetString...) {
		parse := strvals.ParseInto
		if i >= len(r.Set) {
			parse = strvals.ParseIntoString
		}
		if err := parse(setting, values); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	return values, nil
}

var valueReference = lazy.Regexp(`\.Values((?:\.\w+)+)`)

// Values returns all the values that the templates saw. Those that a template
// names and nothing sets are there as null.
func (o Output) Values() *document.Node {
	data, _ := json.Marshal(o.prepared().values()) // they came from JSON
	values, _ := document.ParseJSON(data)
	if values.IsEmpty() {
		values = document.NewMapping()
	}
	addReferences(values, o.prepared().chart)
	return values
}

func addReferences(values *document.Node, from *chart.Chart) {
	for _, template := range from.Templates {
		for _, match := range valueReference.FindAllSubmatch(template.Data, -1) {
			at := values
			for key := range strings.SplitSeq(string(match[1][1:]), ".") {
				if at != nil && at.Get(key) == nil && (at.Kind == document.Null || at.Kind == document.Mapping) {
					at.Set(&document.Node{}, key)
				}
				at = at.Get(key)
			}
		}
	}
	for _, dependency := range from.Dependencies() {
		addReferences(values.Get(dependency.Name()), dependency)
	}
}

// Valid reports whether the values meet each values.schema.json. A schema that
// refers to another file is passed over.
func (o Output) Valid() bool { return valid(o.prepared().chart, o.prepared().values()) }

func valid(of *chart.Chart, values map[string]any) bool {
	for _, dependency := range of.Dependencies() {
		if own, ok := values[dependency.Name()].(map[string]any); ok && !valid(dependency, own) {
			return false
		}
	}
	const name = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(of.Schema))
	if err != nil || compiler.AddResource(name, source) != nil {
		return true
	}
	schema, err := compiler.Compile(name)
	return err != nil || schema.Validate(values) == nil
}
