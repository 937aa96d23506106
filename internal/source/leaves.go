package source

import (
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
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
func (l *loader) leaves(units []entry) []entry {
	graph, byPath := includes{}, map[string]entry{}
	for _, unit := range units {
		byPath[unit.real] = unit
		for _, name := range unit.kind.(composite).includes(unit) {
			graph[unit.real] = append(graph[unit.real], document.RealPath(name))
		}
	}
	alsoAlone := map[string]bool{}
	for _, unit := range units {
		reached := map[string]bool{}
		graph.reach(unit.real, reached)
		// A component may be unused, so what can be rendered without it still is.
		_, component := kustomize.References(unit.path)
		for name := range reached {
			if !component || graph[name] == nil {
				l.claim(name, unit.real)
			}
		}
		// A cycle has no leaf, and rendering it is what reports it.
		alsoAlone[unit.real] = alsoAlone[unit.real] || reached[unit.real]
		for _, name := range graph[unit.real] {
			alsoAlone[name] = alsoAlone[name] || isDeployedItself(byPath[name], unit, graph[name])
		}
	}
	for i := range units {
		units[i].named = units[i].named || alsoAlone[units[i].real]
	}
	return slices.DeleteFunc(units, l.isClaimed)
}

// claim makes a path part of what is rendered at another. A folder with a config file of
// its own is not given up to one outside it, whose terms may be milder.
func (l *loader) claim(name, by string) {
	if l.mayClaim(name, by) {
		l.claimed[name] = true
	}
}

func (l *loader) mayClaim(name, by string) bool {
	terms := l.termsAt(name)
	return terms == 0 || within(l.folders[terms-1].Dir, by)
}

func (l *loader) isClaimed(at entry) bool {
	return l.claimed[at.real] && !at.named || l.forms.replaced[at.real]
}
