package listing

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
)

// Grouping is what rows are gathered by.
type Grouping int

// The groupings.
const (
	Ungrouped Grouping = iota
	ByImage
	ByCause
	ByProject
	groupings
)

func (g Grouping) String() string { return [groupings]string{"", "image", "cause", "project"}[g] }

// Next is the grouping after this one, and none after the last.
func (g Grouping) Next() Grouping { return (g + 1) % groupings }

// Group is the workloads that share an image, a cause or a project.
type Group struct {
	By     Grouping
	Name   string
	Items  []*Item
	Tally  Tally
	Clears int // the workloads that need only this image to change
	Helps  int // those whose best remedy changes this image, and more
	Folded bool
}

// Tally counts rows by their place in Verdicts.
type Tally [8]int

// Of returns the number of rows with a verdict.
func (t Tally) Of(verdict result.Verdict) int { return t[slices.Index(Verdicts, verdict)] }

// troubled is the number of rows that need attention.
func (t Tally) troubled() int {
	n := 0
	for _, count := range t[:result.Unknown.Rank()+1] {
		n += count
	}
	return n
}

// Remedy returns the plan that acting on the whole group means for one of its items, or nil.
func (g *Group) Remedy(item *Item) *result.Remedy {
	if g.By == ByImage {
		return cmp.Or(item.RemedyIn(g.Name), item.Best())
	}
	return item.Best()
}

// gather returns the groups, with the one whose repair would do most good first.
// A workload with two images is in the group of each.
func (g Grouping) gather(items []*Item) []*Group {
	var groups []*Group
	byName := map[string]*Group{}
	add := func(name string, item *Item) {
		group := byName[name]
		if group == nil {
			group = &Group{By: g, Name: name}
			byName[name], groups = group, append(groups, group)
		}
		group.Items = append(group.Items, item)
		group.Tally[item.rank]++
		switch best := item.Best(); {
		case g != ByImage || best == nil:
		case item.RemedyIn(name) != nil:
			group.Clears++
		case slices.ContainsFunc(best.Images, func(edit result.ImageEdit) bool { return edit.Image == name }):
			group.Helps++
		}
	}
	for _, item := range items {
		switch g {
		case ByImage:
			for _, image := range item.Images {
				add(image, item)
			}
		case ByCause:
			add(cmp.Or(item.Cause, string(item.Verdict)), item)
		default:
			add(item.Result.Namespace, item)
		}
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(b.Clears+b.Helps-a.Clears-a.Helps, b.Tally.troubled()-a.Tally.troubled(), cmp.Compare(a.Name, b.Name))
	})
	return groups
}
