package source

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Scope is a set of workloads that are judged together, with what is deployed beside them.
type Scope struct {
	workload.Scope
	Terms int

	// Common has the objects of the units that count for it, which many scopes may share. It has no Common itself.
	Common *Scope

	Definitions []*Definition // its own; Common has the others
	// Conflicts are the objects that it defines in more than one way. The last of each set counts.
	Conflicts [][]*Definition

	// Shared is the part of a Common's Policy that comes from overlays and charts with no workload. If there is any, Together is the rest.
	Shared   []SharedPolicy
	Together scc.Objects

	byID    map[ID][]*Definition // of a Common
	ordered *bool                // whether any of Definitions is a hook or in a wave, once that has been asked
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

// EachLayer yields every scope, after its Common if no earlier scope has that. The number is the scope's index.
func EachLayer(scopes []*Scope) iter.Seq2[int, *Scope] {
	return func(yield func(int, *Scope) bool) {
		seen := map[*Scope]bool{}
		for i, scope := range scopes {
			if !seen[scope.Common] && !yield(i, scope.Common) || !yield(i, scope) {
				return
			}
			seen[scope.Common] = true
		}
	}
}

// scoper makes one scope for all the directories of plain files that see the same objects.
type scoper struct {
	layout
	providers []*Unit // the units whose objects may count for others
	colliding map[*Unit]bool

	scopes []*Scope
	byUnit map[*Unit]*Scope
	byKey  map[string]*Scope

	common map[string]*Scope
}

func newScoper(units []*Unit) *scoper {
	s := &scoper{layout: newLayout(units), colliding: map[*Unit]bool{}, byUnit: map[*Unit]*Scope{}, byKey: map[string]*Scope{}, common: map[string]*Scope{}}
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

// How a provider counts for a unit.
const (
	notAtAll = iota
	together // the two are known to reach one cluster
	apart
)

func (s *scoper) scopeOf(unit *Unit) *Scope {
	if scope := s.byUnit[unit]; scope != nil {
		return scope
	}
	own, shares := unit, unit.plain && !s.colliding[unit]
	if shares {
		own = &Unit{plain: true, terms: unit.terms, objects: &Inventory{}}
	}
	counts := make([]byte, len(s.providers))
	for i, provider := range s.providers {
		counts[i] = s.howItCounts(provider, unit, own)
	}
	key := fmt.Sprint(unit.terms, " ") + string(counts)
	if s.common[key] == nil {
		s.common[key] = s.newCommon(unit.terms, counts)
	}
	scope := s.byKey[key]
	if !shares || scope == nil {
		scope = s.newScope(own, s.common[key])
	}
	if s.byUnit[unit] = scope; shares {
		s.byKey[key] = scope
	}
	return scope
}

// howItCounts takes a unit that provides for others as its own provider too, so that they all have one Common.
// own is the unit, or what stands for it and the others that share its scope.
func (s *scoper) howItCounts(provider, unit, own *Unit) byte {
	switch {
	case provider == own && s.places[own] != nil && s.places[own].hasTwin, provider != unit && !s.reaches(provider, unit):
		return notAtAll
	case provider.plain, provider == own && !own.onlyLends():
		return together
	}
	if reaches, _ := provider.reachesClusterOf(own); reaches {
		return together
	}
	return apart
}

// reaches goes by the deployers where they show the cluster, and otherwise by the layout.
func (s *scoper) reaches(provider, unit *Unit) bool {
	if reaches, known := provider.reachesClusterOf(unit); known {
		return reaches
	}
	return (provider.plain || provider.onlyLends()) && s.countsFor(provider, unit)
}

func (s *scoper) newCommon(terms int, counts []byte) *Scope {
	common := &Scope{Scope: New().Scope, Terms: terms, byID: map[ID][]*Definition{}}
	anyApart := slices.Contains(counts, apart)
	for i, unit := range s.providers {
		if counts[i] == notAtAll {
			continue
		}
		common.add(unit)
		if counts[i] == apart {
			common.Shared = append(common.Shared, SharedPolicy{unit.Name, unit.objects.Policy})
		} else if anyApart {
			common.Together.Append(unit.objects.Policy)
		}
	}
	for _, d := range common.Definitions {
		common.byID[d.ID] = append(common.byID[d.ID], d)
	}
	common.Conflicts = conflicts(common.Definitions)
	for _, set := range common.Conflicts {
		common.AddObjects(set[len(set)-1].holds)
	}
	return common
}

func (s *Scope) add(unit *Unit) {
	s.AddObjects(&unit.objects.Scope)
	s.Definitions = append(s.Definitions, unit.objects.definitions...)
}

func (s *scoper) newScope(own *Unit, common *Scope) *Scope {
	scope := &Scope{Terms: own.terms, Common: common}
	for _, unit := range append(slices.Clip(own.objects.units), own) {
		scope.add(unit)
	}
	scope.settleConflicts(own)
	scope.LayOver(&common.Scope)
	s.scopes = append(s.scopes, scope)
	return scope
}

// settleConflicts lets a unit's own definition of an object count before any other.
func (s *Scope) settleConflicts(own *Unit) {
	var rivals []*Definition
	here, defined := map[*Definition]bool{}, map[ID]bool{}
	for _, d := range s.Definitions {
		if here[d] = true; !defined[d.ID] {
			defined[d.ID], rivals = true, append(rivals, s.Common.byID[d.ID]...)
		}
	}
	sets := conflicts(append(slices.DeleteFunc(rivals, func(d *Definition) bool { return here[d] }), s.Definitions...))
	isOwn := func(d *Definition) bool {
		return slices.ContainsFunc(own.objects.definitions, func(other *Definition) bool { return other.ID == d.ID && other.content() == d.content() })
	}
	for _, set := range sets {
		others := slices.DeleteFunc(slices.Clone(set), isOwn)
		copy(set, append(others, slices.DeleteFunc(slices.Clone(set), func(d *Definition) bool { return !isOwn(d) })...))
		s.AddObjects(set[len(set)-1].holds)
	}
	s.Conflicts = append(slices.DeleteFunc(slices.Clone(s.Common.Conflicts), func(set []*Definition) bool { return defined[set[0].ID] }), sets...)
}
