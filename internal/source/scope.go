package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Scope is a set of workloads that are judged together, with what is deployed beside them.
type Scope struct {
	workload.Scope
	Terms int

	Definitions []*Definition
	// Conflicts are the objects that it defines in more than one way. The last of each set counts.
	Conflicts [][]*Definition

	// Shared is the part of Policy that comes from overlays and charts with no workload. If there is any, Own is the rest.
	Shared []SharedPolicy
	Own    scc.Objects

	ordered *bool // whether any of Definitions is a hook or in a wave, once that has been asked
}

// SharedPolicy is the policy of a unit that has no workload, such as an overlay of RBAC.
// It is deployed apart from the workloads that it counts for.
type SharedPolicy struct {
	From   string // the unit's name
	Policy scc.Objects
}

// Scopes divides the workloads into those that are judged together. A scope has the objects of
// every unit that counts for it, and then its own. The last scopes have no workloads: they are
// those of the units that only hold objects for others.
func (inv *Inventory) Scopes() []*Scope {
	s := newScoper(inv.units)
	owners := map[*workload.Workload]*Unit{}
	for _, unit := range inv.units {
		for _, w := range unit.objects.Workloads {
			owners[w] = unit
		}
	}
	elsewhere := map[int]*Unit{} // for the workloads that are in no file
	for _, w := range inv.Workloads {
		unit := cmp.Or(UnitOf(w), owners[w], elsewhere[w.Terms])
		if unit == nil {
			unit = &Unit{plain: true, terms: w.Terms, objects: &Inventory{}}
			elsewhere[w.Terms] = unit
		}
		scope := s.scopeOf(unit)
		scope.Workloads = append(scope.Workloads, w)
	}
	for _, unit := range s.providers {
		s.scopeOf(unit)
	}
	return s.scopes
}

// scoper makes one scope for all the directories of plain files that see the same objects.
type scoper struct {
	layout
	providers []*Unit // the units whose objects may count for others
	colliding map[*Unit]bool

	scopes []*Scope
	byUnit map[*Unit]*Scope
	byKey  map[string]*Scope
}

func newScoper(units []*Unit) *scoper {
	s := &scoper{layout: newLayout(units), colliding: map[*Unit]bool{}, byUnit: map[*Unit]*Scope{}, byKey: map[string]*Scope{}}
	definers := map[ID]*Unit{}
	for _, unit := range units {
		hasObjects := len(unit.objects.definitions) > 0 || unit.plain && len(unit.objects.Mentions) > 0
		if !unit.plain && !unit.onlyLends() && !unit.hasDeployer() || !hasObjects && unit.dir != "" {
			continue
		}
		s.providers = append(s.providers, unit)
		for _, d := range unit.objects.definitions {
			if other := definers[d.ID]; other != nil && other != unit {
				s.colliding[unit], s.colliding[other] = true, true
			}
			definers[d.ID] = unit
		}
	}
	return s
}

func (s *scoper) scopeOf(unit *Unit) *Scope {
	if scope := s.byUnit[unit]; scope != nil {
		return scope
	}
	var providers []*Unit
	key := fmt.Appendln(nil, unit.terms)
	for _, provider := range s.providers {
		counts := provider == unit || s.reaches(provider, unit)
		if key = append(key, '0'); counts {
			providers, key[len(key)-1] = append(providers, provider), '1'
		}
	}
	scope := s.byKey[string(key)]
	if shares := unit.plain && !s.colliding[unit]; !shares {
		scope = s.newScope(unit, providers)
	} else if scope == nil {
		scope = s.newScope(&Unit{plain: true, terms: unit.terms, objects: &Inventory{}}, providers)
		s.byKey[string(key)] = scope
	}
	s.byUnit[unit] = scope
	return scope
}

// reaches goes by the deployers where they show the cluster, and otherwise by the layout.
func (s *scoper) reaches(provider, unit *Unit) bool {
	if reaches, known := provider.reachesClusterOf(unit); known {
		return reaches
	}
	return (provider.plain || provider.onlyLends()) && s.countsFor(provider, unit)
}

func (s *scoper) newScope(own *Unit, providers []*Unit) *Scope {
	scope := &Scope{Scope: New().Scope, Terms: own.terms}
	providers = slices.DeleteFunc(providers, func(provider *Unit) bool { return provider == own })
	for _, unit := range slices.Concat(providers, own.objects.units, []*Unit{own}) {
		scope.AddObjects(&unit.objects.Scope)
		scope.Definitions = append(scope.Definitions, unit.objects.definitions...)
		if together, _ := unit.reachesClusterOf(own); together || unit.plain || !slices.Contains(providers, unit) {
			scope.Own.Append(unit.objects.Policy)
		} else {
			scope.Shared = append(scope.Shared, SharedPolicy{unit.Name, unit.objects.Policy})
		}
	}
	if len(scope.Shared) == 0 {
		scope.Own = scc.Objects{}
	}
	scope.Conflicts = conflicts(scope.Definitions)
	for _, set := range scope.Conflicts {
		isOwn := func(d *Definition) bool {
			return slices.ContainsFunc(own.objects.definitions, func(other *Definition) bool { return other.ID == d.ID && other.content() == d.content() })
		}
		others := slices.DeleteFunc(slices.Clone(set), isOwn)
		copy(set, append(others, slices.DeleteFunc(slices.Clone(set), func(d *Definition) bool { return !isOwn(d) })...))
		scope.AddObjects(set[len(set)-1].holds)
	}
	s.scopes = append(s.scopes, scope)
	return scope
}
