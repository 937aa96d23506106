package edit

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
)

// guess is a setting for a values file that may remove a difference.
type guess struct {
	keys       []string
	value      *document.Node
	likelihood int
}

// guesser looks through a chart's values for those that may feed a field.
type guesser struct {
	difference
	owners  []string // the names of the workload and container
	guesses []guess
}

func guessesFor(values *document.Node, workload string, d difference) []guess {
	g := guesser{difference: d, owners: []string{workload}}
	for _, segment := range d.path {
		if holdsContainers(segment.Key) {
			g.owners = append(g.owners, segment.Name)
		}
	}
	g.visit([]*document.Node{values})
	slices.SortStableFunc(g.guesses, func(a, b guess) int { return b.likelihood - a.likelihood })
	return g.guesses[:min(len(g.guesses), maxGuesses)]
}

// visit considers each value below the last of a trail that starts at the root.
func (g *guesser) visit(trail []*document.Node) {
	for _, value := range trail[len(trail)-1].All() {
		trail := append(slices.Clip(trail), value)
		g.consider(trail, value)
		g.visit(trail)
	}
}

// resembles takes podSecurityContext for securityContext, and extraEnvVars for env.
func resembles(value, field string) bool {
	return strings.Contains(strings.ToLower(value), strings.ToLower(strings.TrimSuffix(field, "Name")))
}

func (g *guesser) consider(trail []*document.Node, value *document.Node) {
	last := g.path[len(g.path)-1]
	if last.Name != "" {
		if resembles(value.Key, last.Key) {
			g.considerItem(trail, value)
		}
		return
	}
	if g.have != nil && (value.Equal(g.have) || value.IsScalar() && g.have.IsScalar() && value.Value == g.have.Value) {
		g.add(trail, nil, g.want, 8+2*score(value.Key == last.Key))
		return
	}
	if g.want == nil {
		return
	}
	if last.Key == "serviceAccountName" && resembles(value.Key, last.Key) && (value.IsEmpty() || !value.IsScalar()) {
		g.add(trail, []string{"name"}, g.want, 4)
	}
	// The value may stand for the field itself, or for a mapping above it.
	var below []string
	for _, segment := range slices.Backward(g.path) {
		if segment.Name != "" || segment.Key == "spec" || segment.Key == "metadata" {
			break
		}
		if resembles(value.Key, segment.Key) && (value.IsEmpty() || (value.Kind == document.Mapping) == (len(below) > 0)) {
			g.add(trail, below, g.want, 2*score(len(below) > 0))
		}
		below = slices.Concat([]string{segment.Key}, below)
	}
}

// considerItem guesses that a value holds the items of a list, or variables by name.
func (g *guesser) considerItem(trail []*document.Node, value *document.Node) {
	last := g.path[len(g.path)-1]
	if value.Kind == document.List || value.IsEmpty() {
		list := value.Clone()
		switch item := itemOf(list, last.Key, last.Name); {
		case g.want == nil:
			list.Delete(item)
		case item != nil:
			item.Set(g.want)
		default:
			list.Append(g.want)
		}
		g.add(trail, nil, list, 2*score(value.Kind == document.List))
	}
	if last.Key == "env" && (value.Kind == document.Mapping || value.Kind == document.Null) {
		g.add(trail, []string{last.Name}, g.want.Get("value"), 1)
	}
}

// add guesses that the keys below the end of a trail should have a value, or none.
func (g *guesser) add(trail []*document.Node, below []string, value *document.Node, likelihood int) {
	if value == nil {
		value = &document.Node{}
	}
	var keys []string
	for i, node := range trail[1:] {
		keys = append(keys, node.Key)
		for _, owner := range g.owners {
			likelihood += 3 * score(len(node.Key) > 1 && resembles(owner, node.Key))
		}
		likelihood += score(strings.HasPrefix(node.Key, "pod") && len(g.owners) == 1) - score(node.Key == "global")
		if inside := trail[i+2:]; node.Kind == document.List && len(inside) > 0 {
			// Helm replaces a list whole.
			list := node.Clone()
			at := list
			for j, step := range inside {
				at = at.All()[slices.Index(trail[i+1+j].All(), step)]
			}
			at.Set(value, below...)
			value, below = list, nil
			break
		}
	}
	g.guesses = append(g.guesses, guess{slices.Concat(keys, below), value, 4*likelihood - len(keys)})
}

func score(evidence bool) int {
	if evidence {
		return 1
	}
	return 0
}
