package source

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
	"github.com/sccfit/sccfit/internal/workload"
)

// Options say how targets are read.
type Options struct {
	Namespace string    // for objects that name none; "project" if empty
	Stdin     io.Reader // read for the target "-"

	OpenShift    string   // the release that charts are rendered for; "4.20" if empty
	Release      string   // the name of a chart's release; the chart's own if empty
	Values       []string // Helm values files, each for the chart that it belongs to, or else for every chart
	Set          []string // Helm's --set, for every chart
	Params       []string // NAME=VALUE, for every Template that has the parameter
	APIVersions  []string // that charts see, besides the release's own
	Helm         int      // the major release of Helm that installs charts; 0 if it is not known
	Unrestricted bool     // a kustomization may load files from outside its directory

	Repositories repository.Options

	MeshCNI bool // the cluster's service meshes have their CNI plugins

	Exclude []Exclusion
	Folders []Folder
}

// Folder is a directory whose config file says how what is under it is read. All
// that comes from the first Folder has Terms 1, and so on; the rest has Terms 0.
type Folder struct {
	Dir     string
	Options Options

	// Snapshot, a real path, and Release tell its cluster from others. Each is empty unless it was given.
	Snapshot, Release string
}

// Load reads files, directories and, for "-", standard input. What it cannot read is among
// the Problems, and what it does not judge is in the Coverage. The result depends only on the input.
func Load(ctx context.Context, paths []string, opts Options) *Inventory {
	l := &loader{opts: opts, targets: paths, claimed: map[string]bool{}}
	for _, folder := range opts.Folders {
		folder.Dir = document.RealPath(folder.Dir)
		l.folders = append(l.folders, &folder)
	}
	tree := walk(paths, opts.Exclude)
	l.addOpenShiftForms(tree)
	l.openRepositories(ctx, tree.units)
	units := l.leaves(tree.units)

	alone, deployed := l.readAll(ctx, tree.files, units)

	inv := New()
	inv.Merge(&tree.remarks)
	l.addPieces(inv, append(alone, deployed...))
	l.link(inv)
	inv.noteIncluded()
	return inv
}

// readAll returns what is judged as it stands, and what deployers render. What a deployer
// renders is not judged again alone, so a chart waits until it is known that none names it.
func (l *loader) readAll(ctx context.Context, files, units []entry) (alone, deployed []piece) {
	isChart := func(at entry) bool { return at.kind == chart{} }
	all := &deployers{loader: l}
	next, waiting := slices.Concat(files, slices.DeleteFunc(slices.Clone(units), isChart)), slices.DeleteFunc(slices.Clone(units), not(isChart))
	for {
		pieces := l.readEach(ctx, slices.DeleteFunc(next, l.isClaimed))
		for _, piece := range pieces {
			for _, name := range piece.uses {
				l.claim(name, piece.real)
			}
		}
		all.follow(ctx, slices.DeleteFunc(pieces, func(p piece) bool { return l.isClaimed(p.entry) }))
		if next = slices.DeleteFunc(slices.Clone(waiting), all.takes); len(next) == 0 {
			break
		}
		waiting = slices.DeleteFunc(waiting, not(all.takes))
	}
	for _, h := range all.hierarchies {
		deployed = append(deployed, h.pieces...)
	}
	return slices.DeleteFunc(slices.Clone(all.read), func(p piece) bool { return l.isClaimed(p.entry) || all.takes(p.entry) }), deployed
}

type loader struct {
	opts    Options
	targets []string
	folders []*Folder // those of opts, each with its real path
	// claimed has the real paths of the files and directories that are part of
	// something else. They are not judged by themselves, unless they are named.
	claimed      map[string]bool
	forms        openShiftForms
	repositories repositories
}

// termsAt returns the number of the innermost Folder that a real path is in, or 0.
func (l *loader) termsAt(name string) (terms int) {
	for i, folder := range l.folders {
		if within(folder.Dir, name) && (terms == 0 || len(folder.Dir) > len(l.folders[terms-1].Dir)) {
			terms = i + 1
		}
	}
	return terms
}

func (l *loader) optionsAt(name string) Options {
	opts := l.opts
	if terms := l.termsAt(name); terms > 0 {
		opts = opts.Folders[terms-1].Options
	}
	opts.Namespace = cmp.Or(opts.Namespace, workload.DefaultNamespace)
	return opts
}

func (l *loader) settingAt(name string) setting {
	opts := l.optionsAt(name)
	return setting{namespace: opts.Namespace, params: opts.Params, terms: l.termsAt(name), valuesGiven: len(opts.Values) > 0}
}

func (l *loader) readEach(ctx context.Context, all []entry) []piece {
	pieces := make([][]piece, len(all))
	parallel.Each(len(all), func(i int) { pieces[i] = l.read(ctx, all[i]) })
	return slices.Concat(pieces...)
}

func (l *loader) read(ctx context.Context, at entry) []piece {
	if at.kind == nil {
		other := piece{entry: at, objects: &Inventory{}}
		other.objects.Coverage.PassOver(result.OtherFile, at.path)
		return []piece{other}
	}
	pieces := guarded(ctx, at, func() []piece { return at.kind.read(l, at) })
	for i := range pieces {
		pieces[i].entry = at
	}
	return pieces
}

// guarded turns a reader that crashes, or outlasts the run, into a Problem.
func guarded(ctx context.Context, at entry, read func() []piece) []piece {
	pieces, err := guard.Call(ctx, read)
	if err != nil {
		pieces = []piece{{entry: at, objects: &Inventory{}}}
		pieces[0].objects.unreadable(at.path, err)
	}
	return pieces
}

// addPieces makes a unit of the plain files in each directory.
func (l *loader) addPieces(inv *Inventory, pieces []piece) {
	plain := map[string]*Unit{}
	for _, p := range pieces {
		terms := l.termsAt(p.real)
		var folder *Folder
		if terms > 0 {
			folder = l.folders[terms-1]
			p.objects.setTerms(terms)
		}
		dir := path.Dir(p.path)
		for _, template := range p.objects.units {
			template.dir, template.terms, template.folder = dir, terms, folder
		}
		if p.unit != nil {
			p.unit.terms, p.unit.folder, p.unit.uses = terms, folder, p.uses
			inv.addUnit(p.unit, p.objects)
			continue
		}
		if plain[dir] == nil {
			plain[dir] = &Unit{Name: dir, dir: dir, plain: true, terms: terms, folder: folder, objects: &Inventory{}}
			inv.units = append(inv.units, plain[dir])
		}
		plain[dir].objects.mergeDeployed(p.objects)
		inv.Merge(p.objects)
	}
}

// link resolves what needs the whole inventory.
func (l *loader) link(inv *Inventory) {
	l.readWaitingResources(inv)
	for _, o := range inv.builders {
		if o.kind == "BuildConfig" {
			l.addBuildConfig(inv, o)
		} else {
			inv.addSkaffold(o)
		}
	}
	l.addComposed(inv)
	l.checkGuesses(inv)
	inv.checkBorrowers()
	units, readers := slices.DeleteFunc(slices.Clone(inv.units), (*Unit).onlyLends), map[string]int{}
	for _, unit := range units {
		for _, name := range unit.valueFiles() {
			readers[document.RealPath(name)]++
		}
	}
	for _, unit := range units {
		unit.SharedValues = slices.DeleteFunc(unit.valueFiles(), func(name string) bool { return readers[document.RealPath(name)] == 1 })
		if unit.Application != nil {
			unit.Application.findProject(inv.deployers)
		}
	}
	inv.scaleWorkloads()
	inv.builders, inv.deployers, inv.borrowers, inv.autoscalers = nil, nil, nil, nil
	// Overlays of one base repeat its faults.
	inv.Problems = distinct(inv.Problems, func(p result.Problem) result.Problem { p.Source.Via = ""; return p })
	inv.Notes = distinct(inv.Notes, func(n result.Note) result.Note { n.Source.Via = ""; return n })
	inv.Coverage.NotJudged = distinct(oneForEachModule(inv.Coverage.NotJudged), func(n result.NotJudged) result.NotJudged { n.Source.Via = ""; return n })
}

func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[key(item)]
		seen[key(item)] = true
		return again
	})
}
