package edit

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// podTemplate is the data of a pod template, to which edits are applied.
type podTemplate struct {
	root       *document.Node
	parameters source.Parameters // for the names of items, in a Template
}

func (t podTemplate) apply(edits []result.FieldEdit) error {
	for _, edit := range edits {
		if t.root == nil || len(edit.Path) == 0 {
			return fmt.Errorf("the pod template has no place for %q", edit.Path)
		}
		if edit.Op == result.RemoveField {
			if err := t.remove(t.root, edit.Path); err != nil {
				return err
			}
		} else if err := t.put(edit); err != nil {
			return err
		}
	}
	return nil
}

func (t podTemplate) item(list *document.Node, name string) *document.Node {
	for _, item := range list.All() {
		if t.parameters.Expand(item.Text("name")) == name {
			return item
		}
	}
	return list.Named(name)
}

// checkWrittenOut refuses a mapping or list that a parameter or placeholder stands for.
func checkWrittenOut(node *document.Node) error {
	if node != nil && node.Kind == document.String {
		return fmt.Errorf("%s is filled in from %s, so change that value", node.Key, node.Value)
	}
	return nil
}

func (t podTemplate) put(edit result.FieldEdit) error {
	value, err := document.ParseJSON(edit.Value)
	if err != nil {
		return fmt.Errorf("the value for %s: %w", edit.Path, err)
	}
	at := t.root
	for i, segment := range edit.Path {
		if err := checkWrittenOut(at); err != nil {
			return err
		}
		if at.Get(segment.Key) == nil {
			at.Set(&document.Node{}, segment.Key)
		}
		if at = at.Get(segment.Key); segment.Name == "" {
			continue
		}
		if item := t.item(at, segment.Name); item != nil {
			at = item
			continue
		}
		if i < len(edit.Path)-1 {
			return fmt.Errorf("there is no %s", edit.Path[:i+1])
		}
		return appendOnce(at, value)
	}
	if edit.Op == result.AppendItem {
		return appendOnce(at, value)
	}
	if isCommand(edit.Path) {
		return t.setCommand(at, value)
	}
	at.Set(value)
	return nil
}

func isCommand(path result.Path) bool {
	return len(path) > 0 && (path[len(path)-1].Key == "command" || path[len(path)-1].Key == "args")
}

func textsOf(list *document.Node) (texts []string) {
	for _, item := range list.All() {
		texts = append(texts, item.Value)
	}
	return texts
}

// setCommand keeps a Template's parameters, whose values the edit was made with.
func (t podTemplate) setCommand(list, edited *document.Node) error {
	if err := checkWrittenOut(list); err != nil {
		return err
	}
	texts, ok := t.parameters.References().Restore(textsOf(list), textsOf(edited))
	if !ok {
		return fmt.Errorf("the edit to %s cannot keep its parameters, so make it by hand", list.Key)
	}
	var items []*document.Node
	for _, text := range texts {
		items = append(items, document.NewString(text))
	}
	list.Set(document.NewList(items...))
	return nil
}

func appendOnce(list, item *document.Node) error {
	err := checkWrittenOut(list)
	if err == nil && !slices.ContainsFunc(list.All(), item.Equal) {
		list.Append(item)
	}
	return err
}

// remove deletes what is at path below parent, and the mappings that this leaves empty.
func (t podTemplate) remove(parent *document.Node, path result.Path) error {
	member := parent.Get(path[0].Key)
	if member == nil {
		return checkWrittenOut(parent)
	}
	target := member
	if path[0].Name != "" {
		if target = t.item(member, path[0].Name); target == nil {
			return checkWrittenOut(member)
		}
	}
	if len(path) > 1 {
		had := len(target.Children)
		if err := t.remove(target, path[1:]); err != nil || had == 0 || len(target.Children) > 0 {
			return err
		}
	}
	if target != member {
		if member.Delete(target); len(member.Children) > 0 {
			return nil
		}
	}
	parent.Delete(member)
	return nil
}
