package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/scc"
)

// Loan is the policy of a unit that has no workload, such as an overlay of RBAC.
// It is deployed apart from the workloads that it counts for.
type Loan struct {
	From   string // the unit's name
	Policy scc.Objects
}

// Scopes divides the workloads into inventories that are each judged alone: one
// for those of plain files, and one for each unit. A scope has the objects of
// plain files, then those that are lent to it, then its unit's own. Every scope
// has all the Builds, and none has Problems or Notes. The last ones have no
// workloads: there is one for each unit that only lends.
func (inv *Inventory) Scopes() []*Inventory {
	var scopes []*Inventory
	byUnit, tree := map[*Unit]*Inventory{}, inv.layout()
	lending := slices.DeleteFunc(slices.Clone(inv.units), func(unit *Unit) bool { return !unit.onlyLends() })
	for _, w := range inv.Workloads {
		unit := UnitOf(w)
		if byUnit[unit] == nil {
			lenders := slices.DeleteFunc(slices.Clone(lending), func(lender *Unit) bool { return tree.apart(lender, unit) })
			byUnit[unit] = inv.scopeOf(unit, lenders)
			scopes = append(scopes, byUnit[unit])
		}
		byUnit[unit].Workloads = append(byUnit[unit].Workloads, w)
	}
	for _, lender := range lending {
		scopes = append(scopes, inv.scopeOf(lender, nil))
	}
	return scopes
}

func (inv *Inventory) scopeOf(unit *Unit, lenders []*Unit) *Inventory {
	scope := New()
	scope.Builds = inv.Builds
	scope.AddObjects(&inv.Scope)
	for _, lender := range lenders {
		scope.AddObjects(&lender.objects.Scope)
		scope.Loans = append(scope.Loans, Loan{lender.Name, lender.objects.Policy})
	}
	if len(lenders) > 0 {
		scope.Unborrowed.Append(inv.Policy)
	}
	if unit != nil {
		for _, inner := range unit.objects.units {
			scope.AddObjects(&inner.objects.Scope)
		}
		scope.AddObjects(&unit.objects.Scope)
		scope.Unborrowed.Append(unit.objects.Policy)
	}
	return scope
}

// layout is the directories of all units.
type layout map[string]bool

func (inv *Inventory) layout() layout {
	tree := layout{}
	for _, unit := range inv.units {
		tree[unit.dir] = true
	}
	return tree
}

// apart reports whether there is a sign that two units are for different clusters.
func (tree layout) apart(a, b *Unit) bool {
	switch {
	case a == nil || b == nil:
		return false
	case a.Application != nil && b.Application != nil && a.Application.cluster.comparable(b.Application.cluster):
		return a.Application.cluster != b.Application.cluster
	}
	return tree.hasVariant(a.dir, b.dir) || tree.hasVariant(b.dir, a.dir)
}

// hasVariant reports whether dir has a counterpart that is named more like other.
// With apps/dev in the tree, apps/prod has one for rbac/dev, which is therefore not meant for it.
func (tree layout) hasVariant(dir, other string) bool {
	own, theirs := strings.Split(dir, "/"), strings.Split(other, "/")
	for i, name := range own {
		for _, replacement := range theirs {
			if slices.Contains(theirs, name) || slices.Contains(own, replacement) {
				continue
			}
			variant := strings.Join(slices.Replace(slices.Clone(own), i, i+1, replacement), "/")
			if variant != other && tree[variant] {
				return true
			}
		}
	}
	return false
}
