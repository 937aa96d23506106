package source

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/flux"
	"github.com/sccfit/sccfit/internal/workload"
)

// deployers finds the files at which a cluster's deployers start, and follows them.
//
// A deployer's object in a file is no entry point if another deployer renders that
// file, since that one may patch it, move it to a namespace or fill in its variables.
type deployers struct {
	*loader
	hierarchies []*hierarchy

	read    []piece                // as they stand by themselves
	byEntry map[string][]piece     // those of them that have something for deployers
	objects map[[2]string][]object // that those give deployers, by kind and name
	paths   map[string][]string    // for each directory that a deployer names, the real paths of the pieces that do
}

// follow renders what the deployers in some more pieces lead to.
func (all *deployers) follow(ctx context.Context, pieces []piece) {
	waiting := all.add(pieces)
	for len(waiting) > 0 {
		first, later := slices.DeleteFunc(slices.Clone(waiting), all.seemsDeployed), slices.DeleteFunc(slices.Clone(waiting), not(all.seemsDeployed))
		if len(first) == 0 { // they deploy each other, or do not after all
			first, later = all.outermost(later)
		}
		for _, group := range groupsOf(first, all.entryOf) {
			if holders := slices.DeleteFunc(group, all.isDeployed); len(holders) > 0 {
				all.start(ctx, holders)
			}
		}
		waiting = slices.DeleteFunc(later, all.isDeployed)
	}
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }

// groupsOf keeps the order in which keys first appear.
func groupsOf(pieces []piece, key func(piece) string) (groups [][]piece) {
	places := map[string]int{}
	for _, p := range pieces {
		name := key(p)
		if _, ok := places[name]; !ok {
			places[name], groups = len(groups), append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], p)
	}
	return groups
}

// add takes note of what pieces have for deployers, and returns those that have a deployer that nothing is known to render.
func (all *deployers) add(pieces []piece) (holders []piece) {
	if all.objects == nil {
		all.objects, all.paths, all.byEntry = map[[2]string][]object{}, map[string][]string{}, map[string][]piece{}
	}
	all.read = append(all.read, pieces...)
	for _, p := range pieces {
		for _, o := range p.objects.forDeployers() {
			for _, name := range o.references() {
				all.objects[[2]string{name.Kind, name.Name}] = append(all.objects[[2]string{name.Kind, name.Name}], o)
			}
		}
		if slices.ContainsFunc(p.objects.deployers, object.isDeployer) && !all.isDeployed(p) {
			holders = append(holders, p)
		}
	}
	for _, p := range holders {
		for _, o := range p.objects.deployers {
			for _, dir := range (deployment{object: o, in: all.newHierarchy([]piece{p})}).directories() {
				all.paths[dir] = append(all.paths[dir], p.real)
			}
		}
	}
	for _, p := range pieces {
		if len(p.objects.forDeployers()) > 0 {
			all.byEntry[all.entryOf(p)] = append(all.byEntry[all.entryOf(p)], p)
		}
	}
	return holders
}

// namers returns the real paths of the pieces whose deployers name a directory that a path is in.
func (all *deployers) namers(name string) (namers []string) {
	for dir, below := name, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		namers = append(namers, all.paths[dir]...)
	}
	return namers
}

func (all *deployers) seemsDeployed(p piece) bool {
	return slices.ContainsFunc(all.namers(p.real), func(namer string) bool { return namer != p.real })
}

// outermost parts from the others the holders that the fewest deployers seem to render.
func (all *deployers) outermost(holders []piece) (first, others []piece) {
	counts := make([]int, len(holders))
	for i, p := range holders {
		counts[i] = len(all.namers(p.real))
	}
	for i, p := range holders {
		if counts[i] == slices.Min(counts) {
			first = append(first, p)
		} else {
			others = append(others, p)
		}
	}
	return first, others
}

func (all *deployers) isDeployed(p piece) bool {
	return slices.ContainsFunc(all.hierarchies, func(h *hierarchy) bool { return h.renders(p) })
}

// entryOf returns what stands for the cluster that a piece is meant for: the directory that it
// has Flux sync it from, its directory under clusters/, or else its own.
func (all *deployers) entryOf(p piece) string {
	dir := p.path
	if !p.isDir {
		dir = path.Dir(p.path)
	}
	for at, below := dir, ""; at != below && path.Base(below) != ".."; at, below = path.Dir(at), at {
		if slices.Contains(all.paths[document.RealPath(at)], p.real) || path.Base(path.Dir(at)) == "clusters" {
			return at
		}
	}
	if !p.isDir && (path.Base(dir) == "clusters" || len(workload.Environments(path.Base(p.path))) > 0) {
		return p.path
	}
	return dir
}

// start follows the deployers in some pieces. An earlier start that they turn out to render is taken back.
func (all *deployers) start(ctx context.Context, holders []piece) {
	h := all.newHierarchy(holders)
	h.render(ctx)
	var kept []*hierarchy
	for _, earlier := range all.hierarchies {
		if left := slices.DeleteFunc(slices.Clone(earlier.holders), h.renders); len(left) == 0 {
			continue
		} else if len(left) < len(earlier.holders) {
			earlier = all.newHierarchy(left)
			earlier.render(ctx)
		}
		kept = append(kept, earlier)
	}
	all.hierarchies = slices.Concat(kept, []*hierarchy{h})
}

// takes reports whether something is judged only as deployers render it. What the user names is judged by itself too,
// unless a deployer names it as well, or it has the very deployer that renders it, as flux-system does.
func (all *deployers) takes(at entry) bool {
	return slices.ContainsFunc(all.hierarchies, func(h *hierarchy) bool {
		named, claimed := h.claims[at.real]
		return named || claimed && (!at.named || slices.ContainsFunc(h.holders, func(p piece) bool { return p.real == at.real }))
	})
}

// elsewhere returns an object that no deployer of a cluster renders, if the scan has one that can be meant and no other.
func (all *deployers) elsewhere(wanted flux.Reference, entry string) (found *document.Node) {
	holdsData := wanted.Kind == "ConfigMap" || wanted.Kind == "Secret"
	for _, o := range all.objects[[2]string{wanted.Kind, wanted.Name}] {
		at := o.entry()
		switch namespace := o.node.Text("metadata", "namespace"); {
		case holdsData && namespace != "" && namespace != wanted.Namespace:
		case holdsData && (len(all.namers(at.real)) > 0 || isForAnotherCluster(at.path, entry)):
		case found == nil:
			found = o.node
		case !found.Only("spec", "data", "stringData").Equal(o.node.Only("spec", "data", "stringData")):
			return nil
		}
	}
	return found
}

func isForAnotherCluster(file, entry string) bool {
	return strings.Contains("/"+file, "/clusters/") && !strings.HasPrefix(file, entry+"/") && path.Base(path.Dir(file)) != "clusters" ||
		workload.OtherEnvironments(file, entry)
}
