package source

import (
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload/reference"
)

// Parameters are the values of an OpenShift Template's parameters, by name.
type Parameters map[string]string

var (
	textParameter = lazy.Regexp(`\$\{\w+\}`)
	dataParameter = lazy.Regexp(`^\$\{\{(\w+)\}\}$`)
)

// Expand replaces each ${NAME} that has a value.
func (p Parameters) Expand(text string) string {
	if len(p) == 0 || !strings.Contains(text, "${") {
		return text
	}
	return textParameter.ReplaceAllStringFunc(text, func(written string) string {
		if value, ok := p[strings.Trim(written, "${}")]; ok {
			return value
		}
		return written
	})
}

// References is the syntax of ${NAME}.
func (p Parameters) References() reference.Syntax {
	return reference.Syntax{Pattern: textParameter, Expand: p.Expand}
}

// substitute does to a node what oc process does: ${NAME} is text, and a whole
// ${{NAME}} is JSON if it parses as such.
func (p Parameters) substitute(node *document.Node) {
	node.Key = p.Expand(node.Key)
	for _, child := range node.All() {
		p.substitute(child)
	}
	match := dataParameter.FindStringSubmatch(node.Value)
	if match == nil {
		node.Value = p.Expand(node.Value)
		return
	}
	value, ok := p[match[1]]
	if !ok {
		return
	}
	node.Value = value
	if data, err := document.ParseJSON([]byte(value)); err == nil {
		data.Walk(func(n *document.Node) { n.Line = node.Line })
		node.Set(data)
	}
}

// largestObject is far more than an API server stores.
const largestObject = 16 << 20

// expandedSize is about how many bytes the parameters add to an object.
func (p Parameters) expandedSize(object *document.Node) (size int) {
	object.Walk(func(node *document.Node) {
		for _, after := range strings.Split(node.Key+node.Value, "${")[1:] {
			name, _, _ := strings.Cut(strings.TrimPrefix(after, "{"), "}")
			size += len(p[name])
		}
	})
	return size
}

// addTemplate adds the objects of an OpenShift Template, as oc process makes them.
func (inv *Inventory) addTemplate(template object) {
	parameters := inv.parametersOf(template)
	unit, from := &Unit{Name: "template " + template.key().Name}, template.place
	if file, ok := from.(inFile); ok {
		file.via, file.parameters = unit.Name, parameters
		from = file
	}
	rendered := &Inventory{}
	for i, written := range template.node.All("objects") {
		node := written.Clone()
		// A namespace that no parameter sets is dropped.
		if namespace := node.Get("metadata", "namespace"); !strings.Contains(namespace.Text(), "${") {
			node.Get("metadata").Delete(namespace)
		}
		if parameters.expandedSize(written) > largestObject {
			rendered.problem(template, written, "object %d would grow beyond %d MiB with its parameters", i+1, largestObject>>20)
			continue
		}
		parameters.substitute(node)
		o := newObject(node, template.setting, from)
		o.address = template.address.item("objects", i)
		if !rendered.addDocument(o) {
			rendered.problem(template, written, "object %d needs both apiVersion and kind", i+1)
		}
	}
	inv.addUnit(unit, rendered)
}

// parametersOf leaves out those that are generated, or required and not given.
// They stay in the objects as placeholders.
func (inv *Inventory) parametersOf(template object) Parameters {
	parameters := Parameters{}
	for _, declared := range template.node.All("parameters") {
		name, value := declared.Text("name"), declared.Text("value")
		for _, given := range template.params {
			if text, ok := strings.CutPrefix(given, name+"="); ok {
				value = text
			}
		}
		switch {
		case value == "" && declared.Text("generate") != "":
		case value == "" && declared.Text("required") == "true":
			inv.note(template, declared, "the parameter %s has no value; give it one with --param %s=VALUE", name, name)
		default:
			parameters[name] = value
		}
	}
	return parameters
}
