package source

import (
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// layer is an object or a patch that went into a kustomization.
type layer struct {
	file string
	node *document.Node
}

// kustomizeSources finds where a kustomization's output was written.
type kustomizeSources struct {
	root   string
	layers func() []layer // bases first
}

func newKustomizeSources(dir string, files []kustomize.File) kustomizeSources {
	return kustomizeSources{kustomize.FileIn(dir), sync.OnceValue(func() (layers []layer) {
		for _, file := range files {
			roots, _ := document.ParseAll(file.Text) // generators read all sorts of files
			for _, root := range roots {
				for _, node := range append(root.All("items"), root) {
					layers = append(layers, layer{file.Path, node})
				}
				layers = append(layers, inlinePatches(file.Path, root)...)
			}
		}
		return layers
	})}
}

func inlinePatches(file string, kustomization *document.Node) (layers []layer) {
	for _, entry := range slices.Concat(kustomization.All("patches"), kustomization.All("patchesJson6902")) {
		if text := entry.Get("patch"); text != nil {
			patch, _ := document.Document{Text: text.Value, Line: int(text.Line) + 1}.Parse() // kustomize has parsed it
			layers = append(layers, layer{file, patch})
		}
	}
	return layers
}

func (s kustomizeSources) locator(made kustomize.Object) locator {
	return func(field result.Path) (string, int) {
		base := s.base(made)
		if base.node == nil {
			return s.root, 0
		}
		written, exact := nearest(base.node, nil, field)
		final, rendered := nearest(made.Node, nil, field)
		if len(field) == 0 || !rendered || exact && (written.Equal(final) || !final.IsScalar()) {
			return base.file, int(written.Line)
		}
		for _, patch := range slices.Backward(s.layers()) {
			if at := patch.sets(made.Node, base.node, field, final); at != nil {
				return patch.file, int(at.Line)
			}
		}
		return base.file, int(written.Line)
	}
}

// base returns the resource that an object started as. Prefixes and suffixes only add to its name.
func (s kustomizeSources) base(made kustomize.Object) (best layer) {
	for _, candidate := range s.layers() {
		name := candidate.node.Text("metadata", "name")
		if candidate.file == made.File && candidate.node.Text("kind") == made.Node.Text("kind") &&
			strings.Contains(made.Node.Text("metadata", "name"), name) && len(name) > len(best.node.Text("metadata", "name")) {
			best = candidate
		}
	}
	return best
}

// sets returns the part of a patch that gives a field of an object its final value, or nil.
func (l layer) sets(object, base *document.Node, field result.Path, final *document.Node) *document.Node {
	if l.node == nil {
		return nil
	}
	if l.node.Kind == document.List { // a JSON patch
		key := field[len(field)-1].Key
		for _, operation := range slices.Backward(l.node.All()) {
			value := operation.Get("value")
			if strings.HasSuffix(operation.Text("path"), "/"+key) && value.Equal(final) || value.Get(key).Equal(final) {
				return operation
			}
		}
		return nil
	}
	name := l.node.Text("metadata", "name")
	if l.node.Text("kind") != object.Text("kind") || !strings.Contains(object.Text("metadata", "name"), name) ||
		!strings.Contains(name, base.Text("metadata", "name")) {
		return nil
	}
	if at, exact := nearest(l.node, nil, field); exact && (at.Equal(final) || !final.IsScalar()) {
		return at
	}
	return nil
}

// templateLocator finds a field in a chart's template, which is not YAML yet,
// by looking for each of its keys in turn, each indented more than the last.
func templateLocator(made helm.Object) locator {
	return func(field result.Path) (string, int) {
		lines := strings.Split(made.Template, "\n")
		at := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "kind: "+made.Node.Text("kind") })
		if made.Template == "" {
			return made.File, 0
		}
		at, indent := max(at, 0), -1
		for _, segment := range field {
			next, nextIndent := findKey(lines, at, indent, segment.Key)
			if next < 0 {
				break
			}
			at, indent = next, nextIndent
			for i := at; segment.Name != "" && i < len(lines); i++ {
				if strings.TrimSpace(lines[i]) == "- name: "+segment.Name {
					at = i
					break
				}
			}
		}
		return made.File, at + 1
	}
}

// findKey returns the line of a key directly inside the block that starts at a line, or -1.
func findKey(lines []string, start, outer int, key string) (line, indent int) {
	inner := -1
	for i := start; i < len(lines); i++ {
		text := strings.TrimLeft(lines[i], " -")
		indent := len(lines[i]) - len(text)
		if strings.TrimSpace(text) == "" || text[0] == '{' || text[0] == '#' || i == start && indent <= outer {
			continue
		}
		if indent <= outer {
			break
		}
		if inner < 0 {
			inner = indent
		}
		if indent <= inner && strings.HasPrefix(text, key+":") {
			return i, indent
		}
	}
	return -1, 0
}
