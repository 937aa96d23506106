package argocd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// What one generator may come to.
const (
	mostParameterSets = 10_000
	deepestGenerator  = 2
)

const settleGenerator = "scan what `argocd appset generate -o yaml` prints, beside these files"

// parameters returns a generator's sets of parameters. For plain templates each is a mapping of dotted keys to strings.
func (g *generation) parameters(generator *document.Node, depth int) (all []*document.Node, err error) {
	for _, settings := range generator.All() {
		var more []*document.Node
		switch kind := settings.Key; {
		case kind == "selector", settings.Kind == document.Null:
		case kind == "list":
			more, err = g.list(settings)
		case kind == "git":
			more, err = g.git(settings)
		case kind == "clusters":
			more, err = g.clusters(settings)
		case (kind == "matrix" || kind == "merge") && depth >= deepestGenerator:
			err = errors.New("matrix and merge generators may be nested only once")
		case kind == "matrix":
			more, err = g.matrix(settings.All("generators"), depth+1)
		case kind == "merge":
			more, err = g.merge(settings, depth+1)
		default:
			err = unanswered{&repository.Missing{Reason: "its " + kind + " generator asks a server, so its Applications were not generated", Settle: settleGenerator}}
		}
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return slices.DeleteFunc(all, func(parameters *document.Node) bool { return !selects(generator.Get("selector"), flatten(parameters)) }), nil
}

// flatten returns a mapping with a dotted key for each scalar in a tree.
func flatten(tree *document.Node) *document.Node {
	flat := document.NewMapping()
	var add func(prefix string, node *document.Node)
	add = func(prefix string, node *document.Node) {
		for i, child := range node.All() {
			key := prefix + child.Key
			if node.Kind == document.List {
				key = prefix + strconv.Itoa(i)
			}
			if add(key+".", child); child.IsScalar() {
				flat.Set(document.NewString(child.Value), key)
			}
		}
	}
	add("", tree)
	return flat
}

// inSyntax gives parameters the form that the templates take.
func (g *generation) inSyntax(parameters *document.Node) *document.Node {
	if g.Go {
		return parameters.Clone()
	}
	return flatten(parameters)
}

// selects is a label selector. Argo CD's takes any text as a value, and Kubernetes' own does not.
func selects(selector, labels *document.Node) bool {
	for _, wanted := range selector.All("matchLabels") {
		if label := labels.Get(wanted.Key); label == nil || label.Value != wanted.Value {
			return false
		}
	}
	return !slices.ContainsFunc(selector.All("matchExpressions"), func(test *document.Node) bool {
		label := labels.Get(test.Text("key"))
		listed := label != nil && slices.ContainsFunc(test.All("values"), func(value *document.Node) bool { return value.Value == label.Value })
		return !map[string]bool{"In": listed, "NotIn": !listed, "Exists": label != nil, "DoesNotExist": label == nil}[test.Text("operator")]
	})
}

func (g *generation) list(settings *document.Node) (all []*document.Node, err error) {
	more, err := document.Parse(settings.Text("elementsYaml"))
	if err != nil || !more.IsEmpty() && more.Kind != document.List {
		return nil, errors.New("elementsYaml is not a YAML list")
	}
	for _, element := range append(settings.All("elements"), more.All()...) {
		if element.Kind != document.Mapping {
			return nil, errors.New("an element of its list is not a mapping")
		}
		all = append(all, g.inSyntax(element))
	}
	return all, nil
}

// withValues adds a generator's values, which are templates themselves, to a set of its parameters.
func (g *generation) withValues(parameters, settings *document.Node) (*document.Node, error) {
	if settings.Get("values").IsEmpty() {
		return parameters, nil
	}
	values, err := g.fill(settings.Only("values"), parameters)
	if err != nil {
		return nil, err
	}
	return mergePatch(parameters, g.inSyntax(values)), nil
}

func (g *generation) matrix(children []*document.Node, depth int) (all []*document.Node, err error) {
	if len(children) != 2 {
		return nil, errors.New("a matrix takes exactly two generators")
	}
	firsts, err := g.parameters(children[0], depth)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		second, err := g.fillGenerator(children[1], first)
		if err != nil {
			return nil, err
		}
		seconds, err := g.parameters(second, depth)
		if err != nil {
			return nil, err
		}
		for _, parameters := range seconds {
			all = append(all, mergePatch(parameters, first))
		}
		if len(all) > mostParameterSets {
			return nil, fmt.Errorf("it makes more than the limit of %d Applications", mostParameterSets)
		}
	}
	return all, nil
}

// fillGenerator fills the first generator's parameters into the second of a matrix. Its values may use its own as well, and those wait.
func (g *generation) fillGenerator(generator, parameters *document.Node) (*document.Node, error) {
	generator, waiting := generator.Clone(), map[string]*document.Node{}
	for _, settings := range generator.All() {
		if values := settings.Get("values"); values != nil {
			waiting[settings.Key] = values.Clone()
			settings.Delete(values)
		}
	}
	filled, err := g.fill(generator, parameters)
	if err != nil {
		return nil, err
	}
	strict := syntax{Go: g.Go, Options: []string{"missingkey=error"}}
	for kind, values := range waiting {
		for _, value := range values.All() {
			if early, err := strict.fill(value, parameters); err == nil {
				value = early
			}
			filled.Set(value, kind, "values", value.Key)
		}
	}
	return filled, nil
}

func (g *generation) merge(settings *document.Node, depth int) (merged []*document.Node, err error) {
	keyOf := func(parameters *document.Node) string {
		var key strings.Builder
		for _, name := range settings.All("mergeKeys") {
			key.Write(append(parameters.Get(name.Value).JSON(), ','))
		}
		return key.String()
	}
	places := map[string]int{}
	for i, child := range settings.All("generators") {
		all, err := g.parameters(child, depth)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, parameters := range all {
			key := keyOf(parameters)
			switch place, known := places[key]; {
			case seen[key]:
				return nil, errors.New("two sets of parameters have the same mergeKeys")
			case i == 0:
				places[key], merged = len(merged), append(merged, parameters)
			case known:
				merged[place] = mergePatch(merged[place], parameters)
			}
			seen[key] = true
		}
	}
	return merged, nil
}
