package argocd

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/worker"
)

// syntax is the kind of template that an ApplicationSet uses.
type syntax struct {
	Go      bool
	Options []string // of text/template
}

// filling is a tree whose keys and strings are templates.
type filling struct {
	Syntax           syntax
	Tree, Parameters *document.Node
}

// filler keeps Go templates within the limits that docs/limits.md states.
var filler = &worker.Job[filling, *document.Node]{Name: "applicationset", Do: filling.withGo, Memory: 512 << 20, Time: 30 * time.Second}

func init() { filler.Serve() }

var tag = lazy.Regexp(`(?s)\{\{(.*?)\}\}`)

// fill returns a copy of a tree with the parameters filled in, one string at a time.
func (s syntax) fill(tree, parameters *document.Node) (*document.Node, error) {
	if s.Go && strings.Contains(string(tree.JSON()), "{{") {
		return filler.Run(filling{s, tree, parameters})
	}
	return eachString(tree, func(text string) (string, error) {
		return tag.ReplaceAllStringFunc(text, func(whole string) string {
			if value := parameters.Get(strings.TrimSpace(whole[2 : len(whole)-2])); value != nil && value.Kind == document.String {
				return value.Value
			}
			return whole
		}), nil
	})
}

func eachString(tree *document.Node, change func(string) (string, error)) (changed *document.Node, err error) {
	changed = tree.Clone()
	changed.Walk(func(node *document.Node) {
		for _, text := range []*string{&node.Key, &node.Value} {
			if err == nil && strings.Contains(*text, "{{") {
				*text, err = change(*text)
			}
		}
	})
	return changed, err
}

func (f filling) withGo() (*document.Node, error) {
	known := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	if slices.ContainsFunc(f.Syntax.Options, func(option string) bool { return !slices.Contains(known, option) }) {
		return nil, errors.New("goTemplateOptions may hold only " + strings.Join(known, ", "))
	}
	data := templateData(f.Parameters)
	filled, err := eachString(f.Tree, func(text string) (string, error) {
		var out strings.Builder
		parsed, err := template.New("").Funcs(functions()).Option(f.Syntax.Options...).Parse(text)
		if err == nil {
			err = parsed.Execute(&out, data)
		}
		return out.String(), err
	})
	if err != nil {
		return nil, errors.New(document.WithoutValues(err.Error(), string(f.Parameters.JSON())))
	}
	return filled, nil
}

// templateData gives a cluster's labels and annotations the type that they have in Argo CD, where index finds "" for a missing one.
func templateData(parameters *document.Node) (data map[string]any) {
	_ = json.Unmarshal(parameters.JSON(), &data) // they are a mapping
	if metadata, ok := data["metadata"].(map[string]any); ok && data["nameNormalized"] != nil {
		for _, group := range parameters.All("metadata") {
			var texts map[string]string
			if json.Unmarshal(group.JSON(), &texts) == nil {
				metadata[group.Key] = texts
			}
		}
	}
	return data
}

var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, helm.RepeatableFunctions())
	maps.Copy(all, template.FuncMap{
		"normalize": normalize,
		"slugify":   slugify,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (value map[string]any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
		"fromYamlArray": func(text string) (value []any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
	})
	return all
})

var notInName = lazy.Regexp(`[^-a-z0-9.]`)

// normalize makes a DNS name of a text.
func normalize(text string) string {
	const longest = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a text, after a length and whether to cut at a word if they are given. The library's settings are globals.
func slugify(arguments ...any) (text string) {
	slug.MaxLength, slug.EnableSmartTruncate = 50, true
	for _, argument := range arguments {
		switch value := argument.(type) {
		case int:
			slug.MaxLength = value
		case bool:
			slug.EnableSmartTruncate = value
		case string:
			text = value
		}
	}
	return slug.Make(normalize(text))
}
