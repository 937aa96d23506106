package source

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

const (
	argoGroup  = "argoproj.io"
	settleArgo = "scan what `argocd app manifests` prints"
)

// Application is an Argo CD Application.
type Application struct {
	Name   string
	File   *File // that it stands in; nil if it was rendered
	Source int   // the index of the unit's among its spec.sources; -1 for spec.source

	cluster     destination
	projectName string
	project     *document.Node // its AppProject's spec, if that was among the targets
}

// destination is a cluster, which an Application gives by its URL or by its name.
type destination struct{ server, name string }

func (d destination) comparable(other destination) bool {
	return d.server != "" && other.server != "" || d.name != "" && other.name != ""
}

// follow renders the sources of the Applications in the pieces, and of those that they lead to.
func (l *loader) follow(ctx context.Context, pieces []piece) []piece {
	var deployed []piece
	for _, holder := range pieces {
		for _, app := range holder.objects.argo {
			if app.kind != "Application" {
				continue
			}
			sources, first := app.node.All("spec", "sources"), 0
			if len(sources) == 0 {
				sources, first = []*document.Node{app.node.Get("spec", "source")}, -1
			}
			for i, source := range sources {
				id := fmt.Sprintf("%s %s %s", app, source.JSON(), app.node.Get("spec", "destination").JSON())
				if !l.followed[id] && (source.Text("ref") == "" || source.Text("path") != "") {
					l.followed[id] = true
					deployed = append(deployed, guarded(ctx, app.entry(), func() []piece { return []piece{l.deploy(app, source, first+i)} })...)
				}
			}
		}
	}
	if len(deployed) == 0 {
		return nil
	}
	for _, p := range deployed {
		if p.unit != nil {
			l.claimed[p.real], l.alone[p.real] = true, true
		}
	}
	return append(deployed, l.follow(ctx, deployed)...)
}

// deploy renders one source of an Application, choosing the tool as Argo CD does.
func (l *loader) deploy(app object, source *document.Node, index int) piece {
	remarks := &Inventory{}
	file, wanted := app.place.source(app, app.node).File, path.Clean(source.Text("path"))
	root, ok := l.repositoryWith(file, source.Text("repoURL"), wanted)
	if !ok || source.Text("chart") != "" || source == nil {
		remarks.notJudged(app, result.CheckUnrendered, "its source "+cmp.Or(source.Text("chart"), wanted)+" is not in this tree", settleArgo)
		return piece{entry: app.entry(), objects: remarks}
	}
	if source.Get("plugin") != nil {
		remarks.notJudged(app, result.CheckUnrendered, "its plugin was not run, so "+wanted+" was judged only as it stands", settleArgo)
	}
	application := &Application{Name: app.key().Name, Source: index, projectName: app.node.Text("spec", "project")}
	application.cluster = destination{app.node.Text("spec", "destination", "server"), app.node.Text("spec", "destination", "name")}
	if written, ok := app.place.(inFile); ok {
		application.File = written.file
	}
	dir := path.Join(root, wanted)
	at := entry{path: dir, real: document.RealPath(dir), isDir: true}
	in := l.settingAt(at.real)
	unit := &Unit{Name: "application " + application.Name, Application: application, dir: dir}
	in.namespace = cmp.Or(app.node.Text("spec", "destination", "namespace"), in.namespace)

	var rendered piece
	switch {
	case exists(path.Join(dir, helm.ChartFile)):
		unit.Release = l.argoRelease(root, dir, source.Get("helm"))
		unit.Release.Name, unit.Release.Namespace = cmp.Or(source.Text("helm", "releaseName"), application.Name), in.namespace
		rendered = renderChart(unit, in)
	case kustomize.FileIn(dir) != "":
		unit.Kustomization = l.kustomization(dir)
		unit.Kustomization.Overrides = source.Get("kustomize")
		rendered = renderKustomization(unit, in)
	default:
		rendered = l.readDirectory(unit, dir, source.Get("directory"), in)
	}
	rendered.entry = at
	rendered.objects.Merge(remarks)
	return rendered
}

// argoRelease ranks values as Argo CD does: files, then inline values, then parameters.
func (l *loader) argoRelease(root, chart string, settings *document.Node) *helm.Release {
	release := l.release(chart)
	release.Set = nil
	for _, item := range settings.All("valueFiles") {
		name := path.Join(chart, item.Value)
		if strings.HasPrefix(item.Value, "/") || strings.HasPrefix(item.Value, "$") { // "$ref/..." is from a repository's root
			_, fromRoot, _ := strings.Cut(item.Value, "/")
			name = path.Join(root, fromRoot)
		}
		if exists(name) || settings.Text("ignoreMissingValueFiles") != "true" {
			release.ValueFiles = append(release.ValueFiles, name)
		}
	}
	if release.Values = settings.Text("values"); !settings.Get("valuesObject").IsEmpty() {
		release.Values = string(settings.Get("valuesObject").JSON())
	}
	for _, parameter := range settings.All("parameters") {
		list, value := &release.Set, parameter.Text("value")
		if parameter.Text("forceString") == "true" {
			list = &release.SetString
		}
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		*list = append(*list, parameter.Text("name")+"="+value)
	}
	return release
}

// readDirectory reads an Application's plain manifests.
func (l *loader) readDirectory(unit *Unit, dir string, settings *document.Node, in setting) piece {
	tree := walk([]string{dir}, nil)
	read := piece{unit: unit, objects: &Inventory{Problems: tree.remarks.Problems}}
	in.via = unit.Name
	for _, file := range tree.files {
		relative := strings.TrimPrefix(file.path, dir+"/")
		switch {
		case !IsManifest(relative) && path.Ext(relative) != ".jsonnet", strings.Contains(relative, "/") && settings.Text("recurse") != "true":
		case !matchesGlob(cmp.Or(settings.Text("include"), "*"), relative), matchesGlob(settings.Text("exclude"), relative):
		case !IsManifest(relative):
			read.uses = append(read.uses, file.real)
			read.objects.notRendered(file.path, "its Jsonnet was not evaluated", settleArgo)
		default:
			read.uses = append(read.uses, file.real)
			l.addPath(read.objects, file.path, in)
		}
	}
	return read
}

func matchesGlob(pattern, text string) bool {
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(text)
}

func (a *Application) findProject(objects []object) {
	for _, o := range objects {
		if o.kind == "AppProject" && o.key().Name == a.projectName {
			a.project = o.node.Get("spec")
		}
	}
}

// Refusal returns why the Application's AppProject would not sync an object,
// or "" if it would or is not known. A cluster-scoped object has no namespace.
func (a *Application) Refusal(group, kind, namespace string) string {
	listed := func(list string) bool {
		return slices.ContainsFunc(a.project.All(list), func(item *document.Node) bool {
			return matchesGlob(item.Text("group"), group) && matchesGlob(item.Text("kind"), kind)
		})
	}
	scope := "namespace"
	if namespace == "" {
		scope = "cluster"
	}
	allowed, denied := scope+"ResourceWhitelist", scope+"ResourceBlacklist"
	switch prefix := "AppProject/" + a.projectName; {
	case a.project == nil:
	case listed(denied):
		return fmt.Sprintf("%s has %s in its %s", prefix, kind, denied)
	case !listed(allowed) && (namespace == "" || !a.project.Get(allowed).IsEmpty()):
		return fmt.Sprintf("%s does not have %s in its %s", prefix, kind, allowed)
	case namespace != "" && !a.mayWriteTo(namespace):
		return fmt.Sprintf("%s does not have the namespace %s among its destinations", prefix, namespace)
	}
	return ""
}

func (a *Application) mayWriteTo(namespace string) (allowed bool) {
	for _, destination := range a.project.All("destinations") {
		pattern, negated := strings.CutPrefix(destination.Text("namespace"), "!")
		matches := matchesGlob(pattern, namespace)
		if negated && matches {
			return false
		}
		allowed = allowed || matches || negated
	}
	return allowed
}
