package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/sccfit/sccfit/internal/source/document"
)

// dependentFields are the lists whose items fail if an object that they name is missing.
var dependentFields = []string{"configMapGenerator", "secretGenerator", "patchesStrategicMerge", "patches", "patchesJson6902", "replicas", "replacements", "vars", "transformers"}

// step is an item of one of those lists.
type step struct {
	file, key string
	index     int
}

// skipSteps records the steps of a kustomization, and drops those that are not to be taken.
func (d *disk) skipSteps(root *document.Node, file string) {
	for _, key := range dependentFields {
		items := root.All(key)
		var kept []*document.Node
		for i, item := range items {
			s := step{file, key, i}
			if !slices.Contains(d.steps, s) {
				d.steps = append(d.steps, s)
			}
			if d.takes == nil || d.takes[s] {
				kept = append(kept, item)
			} else if key != "secretGenerator" && key != "configMapGenerator" { // what a pod reads of an absent one is unknown already
				what := cmp.Or(item.Text("path"), item.Text("name"), fmt.Sprintf("the item on line %d", item.Line))
				if item.IsScalar() && !isInline(item.Value) {
					what = item.Value
				}
				d.output.Uses = append(d.output.Uses, filepath.Join(filepath.Dir(file), what))
				d.omit(d.display(file), fmt.Sprintf("%s, under %s, cannot be applied while a part is missing", what, key), "supply that part")
			}
		}
		if len(kept) < len(items) {
			root.Set(document.NewList(kept...), key)
		}
	}
}

// buildWithoutDependents builds a kustomization that fails for want of a part, with all the steps that do not need that part.
// It returns nil if that is not why it fails.
func (j rendering) buildWithoutDependents() (*disk, resmap.ResMap) {
	best, resources, err := j.build(map[step]bool{})
	if err != nil {
		return nil, nil
	}
	var take func(steps []step)
	take = func(steps []step) {
		takes := maps.Clone(best.takes)
		for _, s := range steps {
			takes[s] = true
		}
		if attempt, built, err := j.build(takes); err == nil {
			best, resources = attempt, built
		} else if half := len(steps) / 2; half > 0 {
			take(steps[:half])
			take(steps[half:])
		}
	}
	// A kustomization is read before its bases, and its steps are taken after theirs.
	var inOrder []step
	for _, s := range best.steps {
		at := slices.IndexFunc(inOrder, func(other step) bool { return other.file == s.file })
		for at = max(at, 0); at < len(inOrder) && inOrder[at].file == s.file; {
			at++
		}
		inOrder = slices.Insert(inOrder, at, s)
	}
	take(inOrder)
	return best, resources
}
