package source

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/argocd"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/flux"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// The kinds of deployer.
const (
	FluxKustomization = "Kustomization"
	HelmRelease       = "HelmRelease"
	ArgoApplication   = "Application"
	ApplicationSet    = "ApplicationSet"
)

// Deployer is the Flux or Argo CD object that deploys a unit.
type Deployer struct {
	Kind, Name string
	Object     *document.Node // as its cluster gets it
	Parent     *Unit          // that renders it; nil if it is only in a plain file
	File       string         // that it is written in, or whose template makes it
	Entry      string         // the directory or file from which its cluster was followed
	// Substitutes is true for a Kustomization that fills in variables.
	Substitutes bool
	// Partial is true for an ApplicationSet that has more Applications than the files show.
	Partial bool
	// Secrets are the values of Flux's variables that look secret.
	Secrets secret.Known

	from     deployment
	index    int              // of the unit among those that it deploys
	rendered []*document.Node // all of the unit's objects
	problems int              // that rendering met
	dir      string           // the real path of what it renders
	recent   recentRenderings
	unknown  []string // the variables that were left as they stand
}

func (d *Deployer) String() string { return d.Kind + "/" + d.Name }

func (o object) isDeployer() bool {
	return o.is(FluxKustomization, flux.KustomizeGroup) || o.is(HelmRelease, flux.HelmGroup) ||
		o.is(ArgoApplication, argocd.Group) || o.is(ApplicationSet, argocd.Group)
}

// isForDeployers reports whether an object is a deployer, or tells one what to do.
func (o object) isForDeployers() bool {
	return o.isDeployer() || o.is("AppProject", argocd.Group) || o.group() == flux.SourceGroup || o.group() == flux.ArtifactGroup ||
		(o.kind == "SealedSecret" || o.kind == "ExternalSecret") && argocd.ClusterSecret(o.node) != nil
}

func (o object) reference() flux.Reference {
	return flux.Reference{Kind: o.kind, Namespace: o.key().Namespace, Name: o.key().Name}
}

// deployment is a deployer's object on its way to being rendered.
type deployment struct {
	object
	in     *hierarchy
	parent *Unit
	depth  int
	// remote names the kubeConfig by which Flux reaches another cluster, if it does.
	remote string
	drafts document.Drafts
}

// render returns a piece for each thing that the deployer deploys, and for each that it cannot.
func (d deployment) render() []piece {
	var pieces []piece
	switch d.kind {
	case FluxKustomization:
		pieces = []piece{d.renderFluxKustomization()}
	case HelmRelease:
		pieces = []piece{d.renderHelmRelease()}
	case ApplicationSet:
		pieces = []piece{d.generateApplications()}
	default:
		pieces = d.renderApplication()
	}
	for i, p := range pieces {
		if p.entry == (entry{}) {
			pieces[i].entry = d.entry()
		}
		if p.unit != nil {
			p.unit.Deployer.index, p.unit.Deployer.problems, p.unit.uses = i, len(p.objects.Problems), p.uses
		}
	}
	return pieces
}

func (d deployment) file() string { return d.place.source(d.object, d.node).File }

// hasFile knows the drafts, and the files in a chart's package.
func (d deployment) hasFile(name string) bool {
	_, err := helm.ReadFile(name, d.drafts)
	return !errors.Is(err, fs.ErrNotExist)
}

// newUnit returns a unit for what the deployer makes of a directory, or of nothing on disk if that is "".
func (d deployment) newUnit(name, dir string) *Unit {
	deployer := &Deployer{Kind: d.kind, Name: d.key().Name, Object: d.node, Parent: d.parent, File: d.file(), Entry: d.in.entry, from: d}
	if dir != "" {
		deployer.dir = document.RealPath(dir)
	}
	if d.parent != nil && d.parent.Deployer != nil {
		deployer.Secrets = slices.Clip(d.parent.Deployer.Secrets)
	}
	return &Unit{Name: name, Deployer: deployer, dir: cmp.Or(dir, path.Dir(d.file()))}
}

// deployed is piece.with for a deployer's unit.
func (p piece) deployed(objects []object) piece {
	for _, o := range objects {
		p.unit.Deployer.rendered = append(p.unit.Deployer.rendered, o.node)
	}
	return p.with(objects)
}

func directoryEntry(dir string) entry {
	return entry{path: dir, real: document.RealPath(dir), isDir: true}
}

// missing is the piece for something that the deployer needs and the scan does not have.
func (d deployment) missing(why *repository.Missing) piece {
	p := piece{objects: &Inventory{}}
	p.objects.notJudged(d.object, result.CheckUnrendered, why.Reason, why.Settle)
	return p
}

// broken is the piece for a fault that the deployer would meet too.
func (d deployment) broken(err error) piece {
	p := piece{objects: &Inventory{}}
	p.objects.problem(d.object, d.node, "%v", err)
	return p
}

// noteChoice names no deployer, so that it is said once for all those that share a chart or a repository.
func (p piece) noteChoice(found repository.Found) {
	if found.Note != "" {
		p.note("", found.Note)
	}
}

// withPatches makes a field of a rendered object point at the deployer's own patch, if that is what sets it.
func (d deployment) withPatches(o object, patches []*document.Node) object {
	placed, ok := o.place.(inUnit)
	if !ok || len(patches) == 0 {
		return o
	}
	o.place = inUnit{placed.unit, func(field result.Path) (string, int) {
		final, exact := nearest(o.node, nil, field)
		for _, entry := range slices.Backward(patches) {
			target := entry.Get("target")
			patch, _ := document.Parse(entry.Text("patch")) // kustomize has parsed it
			aims := cmp.Or(target.Text("kind"), o.kind) == o.kind && cmp.Or(target.Text("name"), o.key().Name) == o.key().Name
			if len(field) > 0 && exact && final.IsScalar() && aims && (layer{node: patch}).sets(o.node, o.node, field, final) != nil {
				at := d.place.source(d.object, entry)
				return at.File, at.Line
			}
		}
		return placed.locate(field)
	}}
	return o
}
