package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/argocd"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/flux"
	"github.com/sccfit/sccfit/internal/source/repository"
)

// The limits on what one entry point leads to.
const (
	deepestDeployer = 16
	mostDeployers   = 20_000
	mostPasses      = 6
)

// hierarchy is all that the deployers at one entry point lead to.
type hierarchy struct {
	all     *deployers
	entry   string
	holders []piece // that have the first deployers

	pieces []piece
	// claims has the real paths of what went into the pieces. It is true for a directory that a deployer names.
	claims map[string]bool

	mutex   sync.Mutex
	objects map[flux.Reference]*document.Node // that the cluster gets, and that deployers read
	// outdated has a test for each answer that a deployer was given: would it be another now?
	outdated []func() bool
}

func (all *deployers) newHierarchy(holders []piece) *hierarchy {
	h := &hierarchy{all: all, entry: all.entryOf(holders[0]), holders: holders, objects: map[flux.Reference]*document.Node{}}
	h.register(holders)
	return h
}

// forDeployers returns the objects that deployers may read.
func (inv *Inventory) forDeployers() []object {
	objects := slices.Clone(inv.deployers)
	for _, d := range inv.definitions {
		if d.Kind == "ConfigMap" || d.Kind == "Secret" {
			objects = append(objects, d.object)
		}
	}
	return objects
}

// references returns the names by which deployers find an object.
func (o object) references() []flux.Reference {
	names := []flux.Reference{o.reference()}
	if o.is("ArtifactGenerator", flux.ArtifactGroup) {
		for _, artifact := range o.node.All("spec", "artifacts") {
			names = append(names, flux.Reference{Kind: "ExternalArtifact", Namespace: o.key().Namespace, Name: artifact.Text("name")})
		}
	}
	return names
}

func (h *hierarchy) register(pieces []piece) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, p := range pieces {
		for _, o := range p.objects.forDeployers() {
			for _, name := range o.references() {
				h.objects[name] = o.node
			}
		}
	}
}

// answer calls look, and remembers to do so again once more has been rendered.
func (h *hierarchy) answer(look func() *document.Node) *document.Node {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	given := look()
	h.outdated = append(h.outdated, func() bool { return !look().Equal(given) })
	return given
}

// find is the hierarchy as a flux.Cluster.
func (h *hierarchy) find(wanted flux.Reference) *document.Node {
	return h.answer(func() *document.Node {
		if found := h.objects[wanted]; found != nil {
			return found
		}
		return h.all.elsewhere(wanted, h.entry)
	})
}

// clusterSecrets returns those that register a cluster with Argo CD, wherever in the scan they are.
func (h *hierarchy) clusterSecrets() []*document.Node {
	return h.answer(func() *document.Node {
		secrets := map[string]*document.Node{}
		add := func(object *document.Node) {
			if secret := argocd.ClusterSecret(object); secret != nil {
				secrets[secret.Text("metadata", "name")] = secret
			}
		}
		for _, p := range h.all.read {
			for _, o := range p.objects.forDeployers() {
				add(o.node)
			}
		}
		for _, object := range h.objects {
			add(object)
		}
		list := document.NewList()
		for _, name := range slices.Sorted(maps.Keys(secrets)) {
			list.Append(secrets[name])
		}
		return list
	}).All()
}

func (h *hierarchy) isOutdated() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.ContainsFunc(h.outdated, func(test func() bool) bool { return test() })
}

func (h *hierarchy) renders(p piece) bool {
	_, claimed := h.claims[p.real]
	return claimed
}

// render follows the deployers. One may read a ConfigMap or a source that another renders later, and
// on a cluster it would try again. So does this, until no deployer would be told anything new.
func (h *hierarchy) render(ctx context.Context) {
	h.register(slices.Concat(h.all.byEntry[h.entry], h.holders))
	for pass, settled := 1, false; !settled; pass++ {
		settled = h.pass(ctx, pass == mostPasses)
	}
	h.claims = map[string]bool{}
	var unknown []string
	for _, p := range h.pieces {
		for _, name := range p.uses {
			h.claim(name, p, false)
		}
		if p.unit != nil {
			h.claim(p.unit.Deployer.dir, p, true)
			unknown = append(unknown, p.unit.Deployer.unknown...)
		}
	}
	if len(unknown) > 0 {
		h.pieces[0].objects.Notes = append(h.pieces[0].objects.Notes, result.Note{
			Source: result.Source{File: h.entry},
			Message: "the files do not give Flux's variables " + strings.Join(slices.Compact(slices.Sorted(slices.Values(unknown))), ", ") +
				", so they were left as they stand, and no workload passes whose admission depends on one",
		})
	}
}

func (h *hierarchy) claim(name string, by piece, whole bool) {
	if name != "" && h.all.mayClaim(name, by.real) {
		h.claims[name] = h.claims[name] || whole
	}
}

// pass renders every deployer once, and reports whether that is final.
func (h *hierarchy) pass(ctx context.Context, last bool) bool {
	h.pieces, h.outdated = nil, nil
	var waiting []deployment
	seen := map[string]bool{}
	wait := func(holders []piece) {
		for _, d := range h.deploymentsIn(holders) {
			if id := d.identity(); !seen[id] {
				seen[id], waiting = true, append(waiting, d)
			}
		}
	}
	// Charts are slow, and they and ApplicationSets read much and give deployers little.
	comesLate := func(d deployment) bool { return d.kind == HelmRelease || d.kind == ApplicationSet }
	for wait(h.holders); len(waiting) > 0; {
		wave := slices.DeleteFunc(slices.Clone(waiting), comesLate)
		if len(wave) > 0 {
			waiting = slices.DeleteFunc(waiting, not(comesLate))
		} else if wave, waiting = waiting, nil; !last && h.isOutdated() {
			return false
		}
		rendered := make([][]piece, len(wave))
		parallel.Each(len(wave), func(i int) {
			rendered[i] = guarded(ctx, wave[i].entry(), func() []piece { return wave[i].renderWithin(len(seen)) })
		})
		for _, pieces := range rendered {
			for _, p := range pieces {
				if p.unit != nil { // it may be a later form of the one in the wave
					seen[p.unit.Deployer.from.identity()] = true
				}
			}
			h.register(pieces)
			h.pieces = append(h.pieces, pieces...)
		}
		wait(slices.Concat(rendered...))
	}
	return last || !h.isOutdated()
}

// identity is the same wherever a deployer is met again unchanged. kustomize sorts its keys.
func (d deployment) identity() string {
	spec := d.node.Get("spec").Clone()
	spec.Walk(func(node *document.Node) {
		slices.SortStableFunc(node.Children, func(a, b document.Node) int { return strings.Compare(a.Key, b.Key) })
	})
	return fmt.Sprint(d.reference(), d.remote, string(spec.JSON()))
}

func (h *hierarchy) deploymentsIn(holders []piece) (found []deployment) {
	for _, p := range holders {
		for _, o := range p.objects.deployers {
			if !o.isDeployer() {
				continue
			}
			d := deployment{object: o, in: h, parent: p.unit}
			if p.unit != nil && p.unit.Deployer != nil {
				d.depth, d.remote = p.unit.Deployer.from.depth+1, p.unit.Deployer.from.remote
			}
			if config := o.node.Get("spec", "kubeConfig"); config != nil {
				d.remote = string(config.JSON())
			}
			found = append(found, d)
		}
	}
	return found
}

// renderWithin is render, within the limits. A deployer that renders itself with changes, as Flux's first one may, is taken as it then is.
func (d deployment) renderWithin(count int) []piece {
	if d.depth >= deepestDeployer || count > mostDeployers {
		return []piece{d.missing(&repository.Missing{
			Reason: fmt.Sprintf("it is beyond the limit of %d deployers, or %d levels of them, from %s", mostDeployers, deepestDeployer, d.in.entry),
			Settle: "look for a deployer that makes new ones without end",
		})}
	}
	pieces := d.render()
	for _, again := range d.in.deploymentsIn(pieces) {
		if again.reference() == d.reference() && again.identity() != d.identity() && slices.Equal(again.directories(), d.directories()) {
			return again.render()
		}
	}
	return pieces
}

// directories returns the real paths of those that a deployer names in git repositories.
func (d deployment) directories() (dirs []string) {
	add := func(url, revision, wanted string) {
		if found, missing := d.in.all.findRepository(d.file(), url, revision, wanted); missing == nil {
			dirs = append(dirs, document.RealPath(found.Path+"/"+wanted))
		}
	}
	switch d.kind {
	case FluxKustomization:
		if at, missing := d.cluster().PathOf(d.node.Get("spec"), d.key().Namespace); missing == nil {
			add(at.URL, at.Revision, at.Path)
		}
	case ArgoApplication:
		for _, source := range argocd.Sources(d.node) {
			if source.Text("path") != "" && source.Text("chart") == "" {
				add(source.Text("repoURL"), source.Text("targetRevision"), pathOf(source))
			}
		}
	}
	return dirs
}

// knowsCluster reports whether the files show all that a unit's cluster gets, as they do where it was reached by a Kustomization of Flux.
func (u *Unit) knowsCluster() bool {
	for ; u != nil && u.Deployer != nil; u = u.Deployer.Parent {
		if u.Deployer.Kind == FluxKustomization {
			return true
		}
	}
	return false
}

// reachesClusterOf says whether a unit's objects reach the cluster that another is deployed to, where their deployers show that.
func (u *Unit) reachesClusterOf(other *Unit) (reaches, known bool) {
	own, theirs := u.Deployer, other.Deployer
	switch {
	case theirs == nil:
		return false, false
	case own == nil:
		reaches = theirs.Parent == u && other.Application == nil && theirs.from.remote == ""
		return reaches, reaches
	case u.Application != nil || other.Application != nil: // the sources of one Application
		return own.Object == theirs.Object, own.Object == theirs.Object
	case own.from.in == theirs.from.in:
		return own.from.remote == theirs.from.remote, true
	}
	return false, u.knowsCluster() && other.knowsCluster()
}

// Kustomized returns the objects that Flux's Kustomizations give the cluster that a unit is deployed to.
func (inv *Inventory) Kustomized(unit *Unit) (objects []*document.Node) {
	for _, other := range inv.units {
		if reaches, _ := other.reachesClusterOf(unit); reaches && other.Deployer != nil && other.Deployer.Kind == FluxKustomization {
			objects = append(objects, other.Deployer.rendered...)
		}
	}
	return objects
}
