package source

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

const defaultNamespace = "project"

// Options say how targets are read.
type Options struct {
	Namespace string    // for objects that name none; "project" if empty
	Stdin     io.Reader // read for the target "-"

	OpenShift   string   // the release that charts are rendered for; "4.20" if empty
	Release     string   // the name of a chart's release; the chart's own if empty
	Values      []string // Helm values files, for every chart
	Set         []string // Helm's --set, for every chart
	Params      []string // NAME=VALUE, for every Template that has the parameter
	RemoteBases bool     // lets kustomize fetch a base with git or HTTP
}

// Load reads files, directories and, for "-", standard input. What it cannot
// read is among the Problems. The result depends only on the input.
func Load(paths []string, opts Options) *Inventory {
	opts.Namespace = cmp.Or(opts.Namespace, defaultNamespace)
	l := &loader{opts: opts, targets: paths, claimed: map[string]bool{}, followed: map[string]bool{}}
	tree := walk(paths)
	units := l.leaves(tree)
	files := slices.DeleteFunc(tree.files, l.isClaimed)

	pieces := l.readEach(files, l.readFile)
	deployed := l.follow(pieces)
	rendered := l.readEach(slices.DeleteFunc(units, l.isClaimed), l.readUnit)
	deployed = append(deployed, l.follow(rendered)...)

	inv := New()
	inv.Merge(&tree.remarks)
	for _, piece := range slices.Concat(pieces, rendered, deployed) {
		for _, name := range piece.uses {
			l.claimed[name] = true
		}
	}
	// What an Application deploys is judged as that Application, and not again alone.
	for _, piece := range append(slices.DeleteFunc(append(pieces, rendered...), func(p piece) bool { return l.isClaimed(p.found) }), deployed...) {
		if piece.unit == nil {
			inv.Merge(piece.objects)
		} else {
			inv.addUnit(piece.unit, piece.objects)
		}
	}
	l.link(inv)
	return inv
}

type loader struct {
	opts    Options
	targets []string
	// claimed has the real paths of the files and directories that are part of
	// something else, and so are not judged alone.
	claimed  map[string]bool
	followed map[string]bool // the sources of Applications
}

// piece is what came of one file or unit.
type piece struct {
	found
	unit    *Unit
	objects *Inventory
	uses    []string // the real paths of the files that it was rendered from
}

func (l *loader) isClaimed(f found) bool { return l.claimed[f.real] && !f.named }

func (l *loader) setting() setting {
	return setting{namespace: l.opts.Namespace, params: l.opts.Params}
}

func (l *loader) readEach(all []found, read func(found) piece) []piece {
	pieces := make([]piece, len(all))
	inParallel(len(all), func(i int) {
		pieces[i] = read(all[i])
		pieces[i].found = all[i]
	})
	return pieces
}

func (l *loader) readFile(file found) piece {
	objects, in := &Inventory{}, l.setting()
	if in.named = file.named; IsDockerfile(file.path) && exists(file.path) {
		objects.Builds = []Build{{Dockerfile: file.path, Context: path.Dir(file.path), Replaces: derivedFrom(file.path)}}
	} else {
		l.addPath(objects, file.path, in)
	}
	return piece{objects: objects}
}

func (l *loader) addPath(inv *Inventory, name string, in setting) {
	var content []byte
	err := errors.New("there is no standard input")
	if name != Stdin {
		content, err = document.Drafts(nil).Read(name)
	} else if l.opts.Stdin != nil {
		content, err = document.ReadAll(l.opts.Stdin)
	}
	if err != nil {
		inv.unreadable(name, err)
		return
	}
	inv.addFile(&File{Path: name, Content: content}, in)
}

func (l *loader) readUnit(dir found) piece {
	if !helm.IsPackage(dir.path) && !exists(path.Join(dir.path, helm.ChartFile)) {
		k := &kustomize.Kustomization{Dir: dir.path, Remote: l.opts.RemoteBases}
		return renderKustomization(&Unit{Name: "overlay " + dir.path, Kustomization: k, dir: dir.path}, l.setting())
	}
	unit := &Unit{Name: "chart " + dir.path, Release: l.release(dir.path), dir: dir.path}
	values := path.Join(unit.Release.Dir(), helm.OpenShiftValues)
	if len(l.opts.Values) > 0 || !exists(values) {
		return renderChart(unit, l.setting())
	}
	unit.Release.ValueFiles = []string{values}
	rendered := renderChart(unit, l.setting())
	rendered.objects.Notes = append(rendered.objects.Notes, result.Note{
		Source:  result.Source{File: values},
		Message: "the chart was rendered with these values, so install it with --values " + values,
	})
	return rendered
}

func (l *loader) release(chart string) *helm.Release {
	return &helm.Release{
		Chart: chart, Name: l.opts.Release, Namespace: l.opts.Namespace, OpenShift: l.opts.OpenShift,
		ValueFiles: l.opts.Values, Set: l.opts.Set,
	}
}

// link resolves what needs the whole inventory.
func (l *loader) link(inv *Inventory) {
	for _, o := range inv.builders {
		l.addBuildConfig(inv, o)
	}
	units, readers := slices.DeleteFunc(slices.Clone(inv.units), (*Unit).onlyLends), map[string]int{}
	for _, unit := range units {
		for _, name := range unit.valueFiles() {
			readers[document.RealPath(name)]++
		}
	}
	for _, unit := range units {
		unit.SharedValues = slices.DeleteFunc(unit.valueFiles(), func(name string) bool { return readers[document.RealPath(name)] == 1 })
		if unit.Application != nil {
			unit.Application.findProject(inv.argo)
		}
	}
	inv.builders, inv.argo = nil, nil
	// Overlays of one base repeat its faults.
	inv.Problems = distinct(inv.Problems, func(p result.Problem) [2]string { return [2]string{p.Source.String(), p.Message} })
	inv.Notes = distinct(inv.Notes, func(n result.Note) [2]string { return [2]string{n.Source.String(), n.Message} })
}

func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[key(item)]
		seen[key(item)] = true
		return again
	})
}
