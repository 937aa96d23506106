package source

import (
	"slices"

	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// Unit is something that renders to a set of objects which are deployed
// together: an overlay, a chart, a Template or an Argo CD Application.
//
// Two units often yield the same workload for different clusters, so a unit
// that has workloads keeps its other objects to itself: a grant in overlays/dev
// does not admit overlays/prod. One that has none lends its objects to the others.
type Unit struct {
	Name string // as in Source.Via: "overlay deploy/prod"

	// At most one of these is set: neither, for a Template or a directory of manifests.
	Kustomization *kustomize.Kustomization
	Release       *helm.Release
	// SharedValues are those of the release's values files that other releases read too.
	SharedValues []string

	Application *Application // that deploys it, if one does

	dir     string // empty for a Template
	objects *Inventory
}

// addUnit adds what a unit rendered to.
func (inv *Inventory) addUnit(unit *Unit, rendered *Inventory) {
	switch unit.objects = rendered; {
	case len(rendered.Workloads) > 0:
	case unit.dir == "":
		inv.Merge(rendered)
		return
	default:
		inv.lenders = append(inv.lenders, unit)
	}
	for _, workload := range rendered.Workloads {
		if workload.Unit == nil {
			workload.Unit = unit
		}
	}
	inv.mergeRest(rendered)
}

func (u *Unit) valueFiles() []string {
	if u.Release == nil {
		return nil
	}
	return slices.Clone(u.Release.ValueFiles)
}
