package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// layout tells from the directories of all units which of them are bound for different clusters.
type layout struct {
	dirs   map[string]bool
	places map[*Unit]*unitPlace
}

type unitPlace struct {
	real       string
	parts      []string // of the unit's directory
	repository string   // the real path of its git checkout, if it is in one
	namesOne   bool     // they name an environment
	// hasTwin is true for plain files with a workload that another directory has too, as dev/ and prod/ do.
	hasTwin bool
}

func newLayout(units []*Unit) layout {
	tree, holders := layout{map[string]bool{}, map[*Unit]*unitPlace{}}, map[ID]*Unit{}
	var checkouts Checkouts
	for _, unit := range units {
		if unit.dir == "" {
			continue
		}
		tree.places[unit] = &unitPlace{real: document.RealPath(unit.dir), parts: strings.Split(unit.dir, "/"), namesOne: len(workload.Environments(unit.dir)) > 0}
		if known := checkouts.of(tree.places[unit].real); known != nil {
			tree.places[unit].repository = known.root
		}
		if len(unit.objects.Workloads)+len(unit.objects.definitions) > 0 {
			tree.dirs[unit.dir] = true
		}
		if !unit.plain {
			continue
		}
		for _, w := range unit.objects.Workloads {
			if other := holders[identify(w)]; other != nil && other != unit {
				tree.places[unit].hasTwin, tree.places[other].hasTwin = true, true
			}
			holders[identify(w)] = unit
		}
	}
	return tree
}

// countsFor reports whether one unit's objects are taken to reach the cluster that another is deployed to.
func (tree layout) countsFor(provider, unit *Unit) bool {
	from, to := tree.places[provider], tree.places[unit]
	switch {
	case from == nil || to == nil: // one of them is in no file
		return provider.terms == 0 || provider.terms == unit.terms
	case provider.folder.isForOtherCluster(unit.folder):
		return false
	case (from.repository != to.repository || provider.folder != nil && !within(provider.folder.Dir, to.real)) &&
		slices.ContainsFunc(provider.objects.definitions, namesNoProject): // each repository, and each Folder, has a project of its own
		return false
	case provider.Application != nil && unit.Application != nil && provider.Application.cluster.comparable(unit.Application.cluster):
		return provider.Application.cluster == unit.Application.cluster
	case from.hasTwin:
		return within(from.real, to.real)
	case from.namesOne && to.namesOne && workload.OtherEnvironments(provider.dir, unit.dir):
		return false
	case !provider.onlyLends(), (provider.plain || unit.plain) && len(from.parts) != len(to.parts):
		return true
	}
	exact := provider.plain || unit.plain
	return !tree.hasVariant(from.parts, to.parts, exact) && !tree.hasVariant(to.parts, from.parts, exact)
}

// isForOtherCluster reports whether two config files each name a cluster, and not the same one. Either folder may be nil.
func (f *Folder) isForOtherCluster(other *Folder) bool {
	if f == nil || other == nil {
		return false
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(f.Snapshot, other.Snapshot) || differ(f.Release, other.Release)
}

func namesNoProject(d *Definition) bool {
	return d.NamespaceAssumed && d.Namespace == workload.DefaultNamespace
}

// hasVariant reports whether a directory has a counterpart that is named more like another. With apps/east in the tree,
// apps/west has one for rbac/east, which is therefore not meant for it. If exact, the names must be at the same depth.
func (tree layout) hasVariant(own, theirs []string, exact bool) bool {
	for i, name := range own {
		for j, replacement := range theirs {
			if exact && i != j || slices.Contains(theirs, name) || slices.Contains(own, replacement) {
				continue
			}
			if variant := slices.Replace(slices.Clone(own), i, i+1, replacement); !slices.Equal(variant, theirs) && tree.dirs[strings.Join(variant, "/")] {
				return true
			}
		}
	}
	return false
}
