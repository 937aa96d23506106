package source

import (
	"slices"

	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/workload"
)

// Unit is something that renders to a set of objects which are deployed
// together: an overlay, a chart, a Template, or what Flux or Argo CD deploys.
//
// Two units often yield the same workload for different clusters, so a unit
// that has workloads keeps its other objects to itself: a grant in overlays/dev
// does not admit overlays/prod. One that has none lends its objects to the others.
// What Flux deploys to one cluster counts for all else that it deploys there.
type Unit struct {
	Name string // as in Source.Via: "overlay deploy/prod"

	// At most one of these is set: neither, for a Template or a directory of manifests.
	Kustomization *kustomize.Kustomization
	Release       *helm.Release
	// SharedValues are those of the release's values files that other releases read too.
	SharedValues []string

	Deployer    *Deployer    // that deploys it, if one does
	Application *Application // if the Deployer is one

	dir     string
	plain   bool // it is only the plain files of one directory
	terms   int
	folder  *Folder // that it is in, if it is in one; its Dir is a real path
	objects *Inventory
	uses    []string // the real paths of the files that it was rendered from
}

// addUnit adds what a unit rendered to.
func (inv *Inventory) addUnit(unit *Unit, rendered *Inventory) {
	if unit.objects = rendered; len(rendered.Workloads) == 0 && unit.dir == "" {
		inv.Merge(rendered)
		return
	}
	for _, w := range rendered.Workloads {
		if written, ok := w.Origin.(*Written); ok {
			written.Unit = unit
		}
	}
	inv.Workloads = append(inv.Workloads, rendered.Workloads...)
	inv.mergeRemarks(rendered)
	inv.units = append(inv.units, unit)
}

// UnitOf returns what rendered a workload, or nil for a plain file or a live object.
func UnitOf(w *workload.Workload) *Unit {
	switch origin := HolderOf(w).(type) {
	case *Written:
		return origin.Unit
	case *Rendered:
		return origin.Unit
	}
	return nil
}

func (u *Unit) onlyLends() bool { return len(u.objects.Workloads) == 0 }

// hasDeployer reports whether a deployer renders the unit, or is among its objects.
func (u *Unit) hasDeployer() bool { return u.Deployer != nil || len(u.objects.deployers) > 0 }

func (u *Unit) valueFiles() []string {
	if u.Release == nil {
		return nil
	}
	return slices.Clone(u.Release.ValueFiles)
}
