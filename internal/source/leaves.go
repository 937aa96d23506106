package source

import (
	"path/filepath"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// includes maps the real path of a kustomization or chart to those of what it refers to.
type includes map[string][]string

// reach marks all that a directory refers to, however indirectly.
func (graph includes) reach(dir string, reached map[string]bool) {
	for _, name := range graph[dir] {
		if !reached[name] {
			reached[name] = true
			graph.reach(name, reached)
		}
	}
}

// leaves returns the kustomizations and charts to render, and claims all that they include.
func (l *loader) leaves(tree *walker) []found {
	graph := includes{}
	var units, components []found
	refer := func(dir found, names []string) {
		for _, name := range names {
			graph[dir.real] = append(graph[dir.real], document.RealPath(name))
		}
	}
	for _, dir := range tree.kustomizations {
		references, component := kustomize.References(dir.path)
		if refer(dir, references); component && !dir.named {
			components = append(components, dir)
		} else {
			units = append(units, dir)
		}
	}
	for _, dir := range tree.charts {
		refer(dir, helm.LocalDependencies(dir.path))
	}
	units = append(units, tree.charts...)
	for _, dir := range units {
		graph.reach(dir.real, l.claimed)
	}
	for i, dir := range units {
		own := map[string]bool{}
		if graph.reach(dir.real, own); own[dir.real] {
			units[i].named = true // a cycle has no leaf, and rendering it is what reports it
		}
	}
	for _, dir := range slices.DeleteFunc(components, l.isClaimed) {
		tree.remarks.Notes = append(tree.remarks.Notes, result.Note{
			Source:  result.Source{File: kustomize.FileIn(dir.path)},
			Message: "no kustomization among the targets uses this component, so it is not judged",
		})
		for _, name := range graph[dir.real] {
			l.claimed[name] = l.claimed[name] || graph[name] == nil
		}
	}
	leaves := slices.DeleteFunc(slices.Clone(units), l.isClaimed)
	for _, dir := range tree.kustomizations {
		if user := graph.siblingOn(dir, leaves); user != nil && l.isClaimed(dir) {
			tree.remarks.Notes = append(tree.remarks.Notes, result.Note{
				Source:  result.Source{File: kustomize.FileIn(dir.path)},
				Message: "this overlay is judged only as a part of " + user.path + "; if it is deployed by itself too, name it as a target",
			})
		}
	}
	return leaves
}

// siblingOn returns a leaf that is built on the overlay beside it, as prod may be on stage.
func (graph includes) siblingOn(overlay found, leaves []found) *found {
	hasBase := slices.ContainsFunc(graph[overlay.real], func(name string) bool { return kustomize.FileIn(name) != "" })
	for i, leaf := range leaves {
		if hasBase && filepath.Dir(leaf.real) == filepath.Dir(overlay.real) && slices.Contains(graph[leaf.real], overlay.real) {
			return &leaves[i]
		}
	}
	return nil
}
