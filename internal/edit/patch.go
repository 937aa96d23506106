package edit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// jsonPatch returns the operations of RFC 6902 that turn have into want. It tests the name of
// each item that it reaches by index, so that it fails, and does no harm, once a list has moved.
func jsonPatch(have, want *document.Node) *document.Node {
	patch := jsonPatcher{document.NewList()}
	patch.change("", have, want)
	return patch.operations
}

type jsonPatcher struct{ operations *document.Node }

func (p jsonPatcher) add(op, pointer string, value *document.Node) {
	operation := document.NewMapping().Set(document.NewString(op), "op").Set(document.NewString(pointer), "path")
	if value != nil {
		operation.Set(value, "value")
	}
	p.operations.Append(operation)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (p jsonPatcher) change(pointer string, have, want *document.Node) {
	switch {
	case have.Equal(want):
	case have == nil:
		p.add("add", pointer, want)
	case want == nil:
		p.add("remove", pointer, nil)
	case have.Kind == document.Mapping && want.Kind == document.Mapping:
		for _, key := range keysOf(have, want) {
			p.change(pointer+"/"+pointerEscapes.Replace(key), have.Get(key), want.Get(key))
		}
	case extends(want, have):
		for i, item := range want.All() {
			p.changeItem(pointer, have, i, item)
		}
	case have.Kind == document.List && want.Kind == document.List && p.moveItem(pointer, have, want):
	default:
		p.add("replace", pointer, want)
	}
}

func (p jsonPatcher) changeItem(pointer string, list *document.Node, i int, want *document.Node) {
	if i >= len(list.Children) {
		p.add("add", pointer+"/-", want)
		return
	}
	have, pointer := &list.Children[i], pointer+"/"+strconv.Itoa(i)
	name := have.Get("name")
	if len(list.Children) > 1 { // an only item cannot move, and its image changes with each release
		name = cmp.Or(name, have.Get("image"))
	}
	if name != nil && !have.Equal(want) {
		p.add("test", pointer+"/"+name.Key, name)
	}
	p.change(pointer, have, want)
}

// moveItem adds or removes the first item that only one of two lists names, and then changes the rest.
// Replacing the list would copy all its items.
func (p jsonPatcher) moveItem(pointer string, have, want *document.Node) bool {
	onlyIn := func(list, other *document.Node) int {
		return slices.IndexFunc(list.All(), func(item *document.Node) bool {
			return item.Text("name") != "" && other.Named(item.Text("name")) == nil
		})
	}
	items := have.All()
	if i := onlyIn(have, want); i >= 0 {
		p.add("test", pointer+"/"+strconv.Itoa(i)+"/name", items[i].Get("name"))
		p.add("remove", pointer+"/"+strconv.Itoa(i), nil)
		items = slices.Delete(items, i, i+1)
	} else if i := onlyIn(want, have); i >= 0 && i <= len(items) {
		p.add("add", pointer+"/"+strconv.Itoa(i), want.All()[i])
		items = slices.Insert(items, i, want.All()[i])
	} else {
		return false
	}
	p.change(pointer, document.NewList(items...), want)
	return true
}

// extends reports whether the list long starts with the items of short, going by their names.
func extends(long, short *document.Node) bool {
	if long.Kind != document.List || short.Kind != document.List || len(long.Children) < len(short.Children) {
		return false
	}
	return slices.EqualFunc(short.All(), long.All()[:len(short.Children)], func(a, b *document.Node) bool {
		nameOf := func(item *document.Node) string { return cmp.Or(item.Text("name"), item.Text("image")) } // a step need not have a name
		return a.Equal(b) || nameOf(a) != "" && nameOf(a) == nameOf(b)
	})
}

// keysOf returns the keys of a, and then those that only b has.
func keysOf(a, b *document.Node) []string {
	var keys []string
	for _, member := range a.All() {
		keys = append(keys, member.Key)
	}
	for _, member := range b.All() {
		if a.Get(member.Key) == nil {
			keys = append(keys, member.Key)
		}
	}
	return keys
}

// addToMergePatch extends a strategic merge patch that leads to the object want.
func addToMergePatch(patch, want *document.Node, d difference) {
	for _, segment := range d.path {
		if patch.Get(segment.Key) == nil {
			patch.Set(&document.Node{}, segment.Key)
		}
		if patch, want = patch.Get(segment.Key), want.Get(segment.Key); segment.Name == "" {
			continue
		}
		mention := func(name string) {
			if itemOf(patch, segment.Key, name) == nil {
				patch.Append(document.NewMapping().Set(document.NewString(name), mergeKeys[segment.Key]))
			}
		}
		// kustomize moves the items that a patch mentions to the front of their list.
		for _, earlier := range want.All() {
			if !holdsContainers(segment.Key) || earlier.Text("name") == segment.Name {
				break
			}
			mention(earlier.Text("name"))
		}
		mention(segment.Name)
		patch, want = itemOf(patch, segment.Key, segment.Name), itemOf(want, segment.Key, segment.Name)
	}
	if d.want != nil {
		patch.Set(d.want)
	} else if d.path[len(d.path)-1].Name != "" {
		patch.Set(document.NewString("delete"), "$patch")
	}
}
