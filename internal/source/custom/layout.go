package custom

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload/reference"
)

// Layout says where the fields of a pod are written.
type Layout struct {
	Head *Resource   // that makes the pod
	At   result.Path // of the pod as a whole, in Head
	// Permissions is the list in Head that grants its pods' accounts what they may do, if it has one.
	Permissions result.Path

	places     []place // of two for one field, the later lies over the earlier
	references reference.Syntax
}

// place is where a field of the pod, with all that is below it, is written or would be.
type place struct {
	field result.Path
	part
	fixed    string // why it takes no edit, if it takes none
	scriptAt int    // where it is a script, its index in the command
}

// Edit is a change to a resource. Its path starts at the resource.
type Edit struct {
	In *Resource
	result.FieldEdit
}

// placesOf returns those that may hold a field, the uppermost first, each continued down to the field.
func (l *Layout) placesOf(field result.Path) (found []place) {
	for _, at := range slices.Backward(l.places) {
		if len(at.field) <= len(field) && slices.Equal(at.field, field[:len(at.field)]) {
			rest := field[len(at.field):]
			at.path, at.node = slices.Concat(at.path, rest), nodeAt(at.node, rest)
			found = append(found, at)
		}
	}
	return found
}

func nodeAt(node *document.Node, path result.Path) *document.Node {
	for _, segment := range path {
		if node = node.Get(segment.Key); segment.Name != "" {
			node = node.Named(segment.Name)
		}
	}
	return node
}

// Locate returns where a field of the pod is written, or else the nearest thing above it that is.
func (l *Layout) Locate(field result.Path) (*Resource, result.Path) {
	for ; len(field) > 0; field = field[:len(field)-1] {
		for _, at := range l.placesOf(field) {
			if at.node != nil {
				return at.in, at.path
			}
		}
	}
	return l.Head, l.At
}

// Translate returns the edits to resources that make an edit to their pod, whose template is given.
func (l *Layout) Translate(edit result.FieldEdit, template *document.Node) ([]Edit, error) {
	places := l.placesOf(edit.Path)
	if i := slices.IndexFunc(places, func(at place) bool { return at.fixed != "" && at.node != nil }); i >= 0 {
		return nil, errors.New(places[i].fixed)
	}
	if edit.Op == result.RemoveField {
		return l.removals(edit, places, template)
	}
	for _, at := range places {
		if at.fixed == "" && hasItemsOf(at) {
			value, err := l.asWritten(edit, at, template)
			return []Edit{{at.in, result.FieldEdit{Op: edit.Op, Path: at.path, Value: value}}}, err
		}
	}
	return nil, l.noPlace(edit)
}

func (l *Layout) noPlace(edit result.FieldEdit) error {
	return fmt.Errorf("%s has no place for %s", l.Head, edit.Path)
}

// removals take a field out of every layer, so that none shows through.
func (l *Layout) removals(edit result.FieldEdit, places []place, template *document.Node) (edits []Edit, err error) {
	for _, at := range places {
		if isWhole := len(at.field) == len(edit.Path) && (at.field[len(at.field)-1].Name != "" || at.scriptAt > 0); isWhole {
			return nil, fmt.Errorf("%s cannot do without %s", l.Head, edit.Path)
		}
		if at.node != nil && nodeAt(at.in.Node, at.path) != nil {
			edits = append(edits, Edit{at.in, result.FieldEdit{Op: result.RemoveField, Path: at.path}})
		}
	}
	if len(edits) == 0 && nodeAt(template, edit.Path) != nil {
		return nil, l.noPlace(edit)
	}
	return edits, nil
}

// hasItemsOf reports whether each item that lies on the way to a place is there. Mappings can be made, and so can a last item.
func hasItemsOf(at place) bool {
	for i := len(at.path) - 2; i >= 0; i-- {
		if at.path[i].Name != "" {
			return nodeAt(at.in.Node, at.path[:i+1]) != nil
		}
	}
	return true
}

// asWritten returns an edit's value with the resource's own variables back in it, and a script apart from its interpreter.
func (l *Layout) asWritten(edit result.FieldEdit, at place, template *document.Node) ([]byte, error) {
	if key := edit.Path[len(edit.Path)-1].Key; key != "command" && key != "args" {
		return edit.Value, nil
	}
	list, err := document.ParseJSON(edit.Value)
	if err != nil {
		return nil, err
	}
	written, edited, ok := textsOf(at.node), textsOf(list), edit.Op == result.SetField
	if i := at.scriptAt; i > 0 {
		was := textsOf(nodeAt(template, edit.Path))
		if !ok || len(was) != len(edited) || !slices.Equal(was[:i], edited[:i]) || !slices.Equal(was[i+1:], edited[i+1:]) {
			return nil, fmt.Errorf("%s gives a script, and no command", l.Head)
		}
		written, edited = []string{at.text()}, edited[i:i+1]
	}
	if l.references.Pattern != nil && ok {
		if edited, ok = l.references.Restore(written, edited); !ok {
			return nil, fmt.Errorf("the edit to %s cannot keep its parameters", at.path)
		}
	}
	switch {
	case at.scriptAt > 0:
		return document.NewString(edited[0]).JSON(), nil
	case ok:
		return listOf(edited...).JSON(), nil
	}
	return edit.Value, nil
}

func textsOf(list *document.Node) (texts []string) {
	for _, item := range list.All() {
		texts = append(texts, item.Value)
	}
	return texts
}
