package edit

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

// difference is a value that is not yet as it should be. Either side is nil
// where there is no value.
type difference struct {
	path       result.Path // from the object; a Name is the value of its list's merge key
	have, want *document.Node
}

// mergeKeys identify the items of the lists that a strategic merge patch merges.
var mergeKeys = map[string]string{
	"containers": "name", "initContainers": "name", "env": "name", "volumes": "name", "volumeMounts": "mountPath",
	"steps": "name", "sidecars": "name", "tasks": "name", "templates": "name", "deployments": "name", // in custom resources
}

func holdsContainers(key string) bool {
	return mergeKeys[key] == "name" && key != "env" && key != "volumes"
}

func itemOf(list *document.Node, key, name string) *document.Node {
	for _, item := range list.All() {
		if item.Text(mergeKeys[key]) == name {
			return item
		}
	}
	return nil
}

// differences compares two objects by what they mean: null and empty are the
// same as absent, and order counts only where it does in a pod.
func differences(path result.Path, have, want *document.Node) (found []difference) {
	isMapping := func(node *document.Node) bool { return node.IsEmpty() || node.Kind == document.Mapping }
	if !isMapping(have) || !isMapping(want) {
		return differenceOf(path, have, want)
	}
	for _, key := range keysOf(have, want) {
		switch {
		case mergeKeys[key] != "" && !isMapping(have.Get(key)), mergeKeys[key] != "" && !isMapping(want.Get(key)):
			found = append(found, itemDifferences(path, key, have.Get(key), want.Get(key))...)
		case key == "seLinuxOptions" && isSet(have.Get(key)) && !isSet(want.Get(key)):
			// Admission fills in a missing one, and refuses an empty one.
			found = append(found, difference{path: path.Child(key), have: have.Get(key)})
		case strings.Contains(key, "checksum") && len(path) > 0 && path[len(path)-1].Key == "annotations":
			// It is a hash of a chart's values or files, and follows any change to them.
		default:
			found = append(found, differences(path.Child(key), have.Get(key), want.Get(key))...)
		}
	}
	return found
}

func isSet(node *document.Node) bool { return node != nil && node.Kind != document.Null }

// holdsSecret reports whether a value may not be written to a file other than the one that has it now.
func holdsSecret(value *document.Node) (found bool) {
	value.Walk(func(node *document.Node) {
		found = found || node.Kind == document.String && secret.Mask(node.Value) != node.Value ||
			node.Text("value") != "" && secret.Is(node.Text("name"), node.Text("value"))
	})
	return found
}

var errCopiesSecret = errors.New("the change would copy what looks like a secret into another file; move that to a Secret first, or pass --in-place")

func differenceOf(path result.Path, have, want *document.Node) []difference {
	if have.Equal(want) {
		return nil
	}
	d := difference{path, have, want}
	if have.IsEmpty() {
		d.have = nil
	}
	if want.IsEmpty() {
		d.want = nil
	}
	return []difference{d}
}

func itemDifferences(path result.Path, key string, have, want *document.Node) (found []difference) {
	namesIn := func(list *document.Node) (names []string) {
		for _, item := range list.All() {
			names = append(names, item.Text(mergeKeys[key]))
		}
		return names
	}
	had, wanted := namesIn(have), namesIn(want)
	all := slices.Concat(had, without(wanted, had))
	ordered := holdsContainers(key) || bytes.Contains(want.JSON(), []byte("$(")) // a variable sees only those before it
	if ordered && !slices.Equal(without(had, without(had, wanted)), without(wanted, without(wanted, had))) ||
		slices.Contains(all, "") || len(slices.Compact(slices.Sorted(slices.Values(had)))) < len(had) {
		return differenceOf(path.Child(key), have, want)
	}
	for _, name := range all {
		from, to := itemOf(have, key, name), itemOf(want, key, name)
		inside := differences(path.Item(key, name), from, to)
		if len(inside) > 0 && (from == nil || to == nil || !holdsContainers(key)) {
			inside = differenceOf(path.Item(key, name), from, to)
		}
		found = append(found, inside...)
	}
	return found
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
