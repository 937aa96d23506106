package custom

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload/reference"
)

// variables are those that a controller fills in before it makes a pod.
type variables struct {
	pattern *lazy.Pattern             // whose group is a variable's name
	values  map[string]*document.Node // a list stands for several words
}

func newVariables(pattern *lazy.Pattern) variables {
	return variables{pattern, map[string]*document.Node{}}
}

func (v variables) clone() variables { return variables{v.pattern, maps.Clone(v.values)} }

// set gives a variable a value, and one to each of its members or items. Nil leaves it as it is.
func (v variables) set(name string, value *document.Node) {
	if value == nil || value.Kind == document.Null {
		return
	}
	v.values[name] = value
	for i, member := range value.All() {
		if value.Kind == document.List {
			v.values[name+"."+strings.TrimPrefix(document.IndexName(i), "#")] = member
		} else {
			v.values[name+"."+member.Key] = member
		}
	}
}

func (v variables) setText(name, value string) { v.set(name, document.NewString(value)) }

var subscripts = strings.NewReplacer("[*]", "", `["`, ".", `['`, ".", "[", ".", `"]`, "", `']`, "", "]", "", "inputs.params.", "params.")

func (v variables) nameOf(use string) string {
	return subscripts.Replace(strings.TrimSpace(v.pattern.FindStringSubmatch(use)[1]))
}

// longestText bounds what variables that name each other can grow to.
const longestText = 1 << 20

// expand fills in the variables that have a value. unknown says what stands for each other one.
func (v variables) expand(text string, unknown func(use string) string) string {
	left := longestText
	return v.pattern.ReplaceAllStringFunc(text, func(use string) string {
		value := v.values[v.nameOf(use)]
		if value == nil || !value.IsScalar() || len(value.Value) > left {
			return unknown(use)
		}
		left -= len(value.Value)
		return v.pattern.ReplaceAllStringFunc(value.Value, unknown)
	})
}

func asItIs(use string) string { return use }

// resolve returns a copy of a value with the variables filled in that have a value.
func (v variables) resolve(value *document.Node) *document.Node {
	value = value.Clone()
	value.Walk(func(node *document.Node) {
		v.splice(node)
		if whole := v.whole(node); whole != nil && !whole.IsScalar() && node == value {
			node.Set(whole)
		}
		node.Value = v.expand(node.Value, asItIs)
	})
	return value
}

// whole returns the value of the variable that is all of a string, if one is.
func (v variables) whole(node *document.Node) *document.Node {
	if node.Value == "" || v.pattern.FindString(node.Value) != node.Value {
		return nil
	}
	return v.values[v.nameOf(node.Value)]
}

// splice puts the words of each list variable in the place of the item that names it.
func (v variables) splice(list *document.Node) {
	if list.Kind != document.List {
		return
	}
	var items []document.Node
	for _, item := range list.All() {
		if words := v.whole(item); words != nil && words.Kind == document.List {
			items = append(items, words.Clone().Children...)
		} else {
			items = append(items, *item)
		}
	}
	list.Children = items
}

var notInName = lazy.Regexp(`\W+`)

// standIn is the variable of the environment that stands for one of the controller's whose value is not known.
func (v variables) standIn(use string) string {
	return "_" + notInName.ReplaceAllString(v.nameOf(use), "_")
}

func (v variables) inScript(use string) string { return "${" + v.standIn(use) + "}" }

// fill puts the variables' values in the pod. One that has none becomes a variable of the container's
// environment whose value is not known, so that start-up is followed as far as it does not depend on it.
func (p *Pod) fill(v variables) {
	p.references = reference.Syntax{Pattern: v.pattern, Expand: func(use string) string { return v.expand(use, v.inScript) }}
	p.Template = v.resolve(p.Template)
	images := map[*document.Node]bool{}
	for _, container := range p.containers() {
		v.fillContainer(container)
		images[container.Get("image")] = true
	}
	p.Template.Walk(func(node *document.Node) {
		if !images[node] { // the message about an image should have the author's words
			node.Value = v.pattern.ReplaceAllStringFunc(node.Value, v.inScript)
		}
	})
}

func (v variables) fillContainer(container *document.Node) {
	if dir := container.Get("workingDir"); dir != nil {
		if at := v.pattern.FindStringIndex(dir.Value); at != nil {
			dir.Value = path.Dir(dir.Value[:at[0]])
		}
	}
	var unknown []string
	for _, key := range []string{"command", "args", "env"} {
		container.Get(key).Walk(func(word *document.Node) {
			isScript := key != "env" && strings.ContainsAny(v.pattern.ReplaceAllString(word.Value, ""), " \n")
			word.Value = v.pattern.ReplaceAllStringFunc(word.Value, func(use string) string {
				if unknown = append(unknown, v.standIn(use)); isScript {
					return v.inScript(use)
				}
				return "$(" + v.standIn(use) + ")"
			})
		})
	}
	slices.Sort(unknown)
	env := document.NewList()
	for _, name := range slices.Compact(unknown) {
		env.Append(mapping("name", name).Set(mapping("fieldPath", "metadata.uid"), "valueFrom", "fieldRef"))
	}
	if len(unknown) > 0 {
		container.Set(document.NewList(append(env.All(), container.All("env")...)...), "env")
	}
}
