package source

import (
	"cmp"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/custom"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Definition is one object that pods depend on, such as a RoleBinding or a ConfigMap, as one file gives it.
type Definition struct {
	ID
	NamespaceAssumed bool
	Terms            int

	object object
	holds  *workload.Scope
}

// ID tells one object from another on a cluster.
type ID struct{ Kind, Namespace, Name string }

func identify(w *workload.Workload) ID {
	if w.Kind == custom.OperatorKind { // its own name has its version, and a cluster runs only one
		return ID{w.Kind, w.Namespace, path.Base(w.Name)}
	}
	return ID{w.Kind, w.Namespace, w.Name}
}

// Source is where it is written.
func (d *Definition) Source() result.Source { return d.object.place.source(d.object, d.object.node) }

// Policy holds the object, if admission consults it.
func (d *Definition) Policy() scc.Objects { return d.holds.Policy }

func (d *Definition) content() string { return string(d.object.node.JSON()) }

var clusterScoped = []string{"SecurityContextConstraints", "ClusterRole", "ClusterRoleBinding", "Namespace", "Project", "Group"}

// define adds an object with add, and remembers that it came from there.
func (inv *Inventory) define(o object, add func(*Inventory, object)) {
	part := &Inventory{}
	add(part, o)
	d := &Definition{ID: ID{Kind: o.kind, Name: o.key().Name}, Terms: o.terms, object: o, holds: new(part.Scope)}
	if !slices.Contains(clusterScoped, o.kind) && !isStorage(o) {
		d.Namespace, d.NamespaceAssumed = o.key().Namespace, o.node.Text("metadata", "namespace") == ""
	}
	part.definitions = []*Definition{d}
	inv.Merge(part)
}

// conflicts returns the definitions that differ though they are of one object, each set
// in the order of their content. The order of files must never decide which one counts.
func conflicts(all []*Definition) (sets [][]*Definition) {
	byID := map[ID][]*Definition{}
	for _, d := range all {
		byID[d.ID] = append(byID[d.ID], d)
	}
	for _, d := range all {
		if set := byID[d.ID]; len(set) > 1 && set[0] == d {
			set = slices.SortedStableFunc(slices.Values(set), func(a, b *Definition) int { return cmp.Compare(a.content(), b.content()) })
			if set = slices.CompactFunc(set, func(a, b *Definition) bool { return a.object.node.Equal(b.object.node) }); len(set) > 1 {
				sets = append(sets, set)
			}
		}
	}
	return sets
}
