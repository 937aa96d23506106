package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/argocd"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
)

const (
	argoGroup  = argocd.Group
	settleArgo = "scan what `argocd app manifests` prints"
)

// Application is an Argo CD Application.
type Application struct {
	Name   string
	File   *File // that it stands in; nil if it was rendered or generated
	Source int   // the index of the unit's among its spec.sources; -1 for spec.source
	// OptionalValues are the values files that it lists, and passes over since they are not there.
	OptionalValues []string

	cluster     destination
	projectName string
	project     *document.Node // its AppProject's spec, if that was among the targets
}

// destination is a cluster, which an Application gives by its URL or by its name.
type destination struct{ server, name string }

func (d destination) comparable(other destination) bool {
	return d.server != "" && other.server != "" || d.name != "" && other.name != ""
}

// InCluster reports whether it deploys to the cluster that it is on itself.
func (a *Application) InCluster() bool {
	return cmp.Or(a.cluster.server, argocd.InCluster) == argocd.InCluster && cmp.Or(a.cluster.name, "in-cluster") == "in-cluster"
}

func pathOf(source *document.Node) string { return path.Clean(source.Text("path")) }

// generateApplications renders an ApplicationSet.
func (d deployment) generateApplications() piece {
	generated := argocd.Generate(d.node, argocd.Inputs{Clusters: d.in.clusterSecrets(), Drafts: d.drafts, Repository: d.argoRepository})
	rendered := piece{unit: d.newUnit("ApplicationSet "+d.key().Name, ""), objects: &Inventory{}}
	rendered.unit.Deployer.Partial = len(generated.Unanswered)+len(generated.Faults) > 0
	for _, why := range generated.Unanswered {
		rendered.objects.Merge(d.missing(why).objects)
	}
	for _, err := range generated.Faults {
		rendered.objects.Merge(d.broken(err).objects)
	}
	if len(generated.Applications)+len(generated.Unanswered)+len(generated.Faults) == 0 {
		rendered.objects.note(d.object, d.node, "its generators match nothing in the files, so it has no Application")
	}
	rendered.use(generated.Files...)
	at := d.place.source(d.object, d.node)
	var objects []object
	for _, application := range generated.Applications {
		objects = append(objects, newObject(application, d.setting, inUnit{rendered.unit, func(result.Path) (string, int) { return at.File, at.Line }}))
	}
	return rendered.deployed(objects)
}

func (d deployment) argoRepository(url, revision, wanted string) (string, *repository.Missing) {
	if missing := unfilled(url); missing != nil {
		return "", missing
	}
	found, missing := d.in.all.findRepository(d.file(), url, revision, wanted)
	return found.Path, missing
}

// unfilled says why a URL is none, if an ApplicationSet left a tag in it.
func unfilled(url string) *repository.Missing {
	if !strings.Contains(url, "{{") && !strings.Contains(url, "<no value>") {
		return nil
	}
	return &repository.Missing{
		Cause: repository.Invalid, Reason: "its repoURL is " + url + ", since no generator gives that parameter",
		Settle: "add the parameter; a cluster's comes from the labels and annotations of its Secret",
	}
}

// renderApplication renders each source. Where several have one object, the last counts.
func (d deployment) renderApplication() (pieces []piece) {
	sources, later := argocd.Sources(d.node), map[ID]bool{}
	if len(sources) == 0 {
		return []piece{d.missing(&repository.Missing{Reason: "it has no source", Settle: "scan the kustomization that completes it"})}
	}
	for i, settings := range slices.Backward(sources) {
		if settings.Text("ref") != "" && settings.Text("path")+settings.Text("chart") == "" {
			continue
		}
		if d.node.Get("spec", "sources").IsEmpty() {
			i = -1
		}
		rendered, objects := argoSource{deployment: d, settings: settings, index: i, expand: argocd.Expander(d.node, settings)}.render()
		idOf := func(o object) ID { return ID{o.kind, o.key().Namespace, o.key().Name} }
		objects = slices.DeleteFunc(objects, func(o object) bool { return o.key().Name != "" && later[idOf(o)] })
		for _, o := range objects {
			later[idOf(o)] = true
		}
		if rendered.unit != nil {
			rendered = rendered.deployed(objects)
		}
		pieces = append(pieces, rendered)
	}
	slices.Reverse(pieces)
	return pieces
}

// argoSource is one source of an Application.
type argoSource struct {
	deployment
	settings *document.Node
	index    int
	expand   func(string) string
	// root is that of its repository, or its chart if that is from a chart repository.
	root, dir string
}

func (s argoSource) isPublishedChart() bool {
	return s.settings.Text("chart") != "" || strings.HasPrefix(s.settings.Text("repoURL"), "oci://") && pathOf(s.settings) == "."
}

func (s *argoSource) find() (found repository.Found, missing *repository.Missing) {
	url, revision, name := s.settings.Text("repoURL"), s.settings.Text("targetRevision"), s.settings.Text("chart")
	if missing := unfilled(url); missing != nil {
		return found, missing
	}
	if !s.isPublishedChart() {
		found, missing = s.in.all.findRepository(s.file(), url, revision, pathOf(s.settings))
		s.root, s.dir = found.Path, path.Join(found.Path, pathOf(s.settings))
		return found, missing
	}
	if name == "" {
		url, name = path.Split(strings.TrimSuffix(url, "/"))
	} else if url != "" && !strings.Contains(url, "://") && !HasPlaceholder(url) {
		url = "oci://" + url
	}
	found, missing = s.in.all.findChart(s.file(), repository.Chart{Repository: strings.TrimSuffix(url, "/"), Name: name, Version: strings.TrimSuffix(revision, "HEAD")})
	s.root, s.dir = found.Path, found.Path
	return found, missing
}

func (s argoSource) render() (rendered piece, objects []object) {
	found, missing := s.find()
	if missing != nil {
		rendered = s.missing(missing)
		rendered.uses = s.referredValues()
		return rendered, nil
	}
	tool, overrides, at := argocd.Helm, []string(nil), s.entry()
	if !s.isPublishedChart() {
		var err error
		overrides, at = argocd.OverrideFiles(s.dir, s.key().Name), directoryEntry(s.dir)
		if s.settings, err = argocd.WithOverrides(s.settings, overrides, s.drafts); err != nil {
			return s.broken(err), nil
		}
		tool = argocd.ToolOf(s.settings, s.dir)
	}
	in := s.in.all.settingAt(at.real)
	in.namespace = cmp.Or(strings.TrimPrefix(s.node.Text("spec", "destination", "namespace"), "*"), in.namespace)
	if rendered, objects = s.renderWith(tool, in); s.isPublishedChart() && rendered.unit != nil {
		s.placeRelease(rendered)
	}
	rendered.use(overrides...)
	rendered.entry = at
	rendered.noteChoice(found)
	return rendered, objects
}

func (s argoSource) renderWith(tool argocd.Tool, in setting) (rendered piece, objects []object) {
	spec := s.node.Get("spec")
	unit := s.newUnit("application "+s.key().Name, s.dir)
	unit.Application = &Application{
		Name: s.key().Name, Source: s.index, projectName: spec.Text("project"),
		cluster: destination{spec.Text("destination", "server"), spec.Text("destination", "name")},
	}
	if written, ok := s.place.(inFile); ok {
		unit.Application.File = written.file
	}
	switch tool {
	case argocd.Plugin:
		rendered, objects = s.renderWith(argocd.ToolOf(nil, s.dir), in)
		rendered.objects = &Inventory{} // the plugin may make what is missing
		rendered.objects.notJudged(s.object, result.CheckUnrendered, "its plugin was not run, so "+pathOf(s.settings)+" was judged only as it stands", settleArgo)
		return rendered, objects
	case argocd.Helm:
		return s.renderChart(unit, in)
	case argocd.Kustomize:
		unit.Kustomization = s.in.all.kustomization(s.dir)
		unit.Kustomization.Overrides, unit.Kustomization.SeesCluster = s.kustomizeSettings(), true
		rendered, objects = kustomizedObjects(unit, in, s.drafts)
		for i, o := range objects {
			objects[i] = s.withPatches(o, s.settings.All("kustomize", "patches"))
		}
		return rendered, objects
	}
	return s.readDirectory(unit, in)
}

func (s argoSource) kustomizeSettings() *document.Node {
	settings := s.settings.Get("kustomize").Clone()
	for _, image := range settings.All("images") {
		image.Value = s.expand(image.Value)
	}
	if components := settings.Get("components"); components != nil && settings.Text("ignoreMissingComponents") == "true" {
		components.Children = slices.DeleteFunc(components.Children, func(name document.Node) bool { return !exists(path.Join(s.dir, name.Value)) })
	}
	return settings
}

// SkipRendering keeps a file from an Application that takes every manifest in a directory.
const SkipRendering = "+argocd:skip-file-rendering"

// readDirectory reads plain manifests, and evaluates Jsonnet.
func (s argoSource) readDirectory(unit *Unit, in setting) (read piece, objects []object) {
	tree, settings := walk([]string{s.dir}, nil), s.settings.Get("directory")
	read, in.via = piece{unit: unit, objects: &Inventory{Problems: tree.remarks.Problems}}, unit.Name
	for _, file := range tree.files {
		relative := strings.TrimPrefix(file.path, s.dir+"/")
		switch {
		case !IsManifest(relative) && path.Ext(relative) != ".jsonnet", strings.Contains(relative, "/") && settings.Text("recurse") != "true":
		case !matchesGlob(cmp.Or(settings.Text("include"), "*"), relative), matchesGlob(settings.Text("exclude"), relative):
		case IsManifest(relative):
			objects = append(objects, s.readManifest(&read, file, in)...)
		default:
			evaluated, err := argocd.Jsonnet{File: file.path, Dir: s.dir, Root: s.root, Settings: settings.Get("jsonnet"), Drafts: s.drafts}.Evaluate(s.expand)
			read.uses = append(append(read.uses, file.real), evaluated.Files...)
			if err != nil {
				read.objects.unreadable(file.path, err)
				continue
			}
			for _, node := range evaluated.Objects {
				objects = append(objects, newObject(node, in, inUnit{unit, func(result.Path) (string, int) { return file.path, 0 }}))
			}
		}
	}
	return read, objects
}

// readManifest returns the objects in a file. It leaves one with any other document to be accounted for as a plain file is.
func (s argoSource) readManifest(read *piece, at entry, in setting) (objects []object) {
	content, err := s.drafts.Read(at.path)
	text := input.WithLF(input.Text(content))
	if strings.Contains(text, SkipRendering) {
		return nil
	}
	if read.uses = append(read.uses, at.real); err != nil {
		read.objects.unreadable(at.path, err)
		return nil
	}
	file := &File{Path: at.path, Content: content}
	roots, err := document.ParseAll(text)
	if err != nil || slices.ContainsFunc(roots, isOtherData) {
		read.objects.addFile(file, in)
		return nil
	}
	for i, root := range roots {
		if o := newObject(root, in, inFile{file: file, via: in.via}); root != nil {
			o.address.Document = i
			objects = append(objects, o)
		}
	}
	return objects
}
