package source

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/flux"
	"github.com/sccfit/sccfit/internal/source/kustomize"
	"github.com/sccfit/sccfit/internal/source/repository"
)

func (d deployment) cluster() flux.Cluster { return d.in.find }

func (d deployment) fluxName() string { return d.kind + " " + d.key().Name + " from " + d.in.entry }

// findSource returns the root of the repository that has a path. A Bucket or an OCI artifact can only be given with --source.
func (d deployment) findSource(at flux.Location) (repository.Found, *repository.Missing) {
	_, given := d.in.all.finderAt(d.file()).StandIn(at.URL)
	if !given && (strings.HasPrefix(at.URL, "oci://") || strings.HasPrefix(at.URL, "s3://")) {
		return repository.Found{}, &repository.Missing{
			Reason: "its source " + repository.Shown(at.URL) + " is not in git",
			Settle: "pass " + repository.StandInFlag(at.URL, "DIR") + ", with the directory that is pushed there",
		}
	}
	return d.in.all.findRepository(d.file(), at.URL, at.Revision, at.Path)
}

func (d deployment) renderFluxKustomization() piece {
	spec, l := d.node.Get("spec"), d.in.all
	at, missing := d.cluster().PathOf(spec, d.key().Namespace)
	if missing != nil {
		return d.missing(missing)
	}
	found, missing := d.findSource(at)
	if missing != nil {
		return d.missing(missing)
	}
	dir, remarks := directoryEntry(path.Join(found.Path, at.Path)), &Inventory{}
	unit := d.newUnit(d.fluxName(), dir.path)
	var resources []string
	if kustomize.FileIn(dir.path) == "" {
		resources = generatedResources(dir.path, ".", sourceIgnore(found.Path, at), remarks)
	}
	unit.Kustomization = l.kustomization(dir.path)
	unit.Kustomization.Unrestricted, unit.Kustomization.Edit = true, flux.Edit(spec, dir.path, resources)

	rendered, objects := kustomizedObjects(unit, l.settingAt(dir.real), d.drafts)
	if outside := d.outside(path.Join(found.Path, at.Root), rendered.uses); outside != "" {
		return d.broken(fmt.Errorf("it reads %s, which is outside its source, so Flux would refuse it", outside))
	}
	if rendered.entry = dir; len(objects) == 0 && len(rendered.objects.Problems) > 0 {
		rendered.uses, remarks = nil, &Inventory{} // what it lists can still be judged as it stands
	}
	for i, problem := range rendered.objects.Problems {
		if problem.Source.File == "" { // its kustomization file is generated
			rendered.objects.Problems[i].Source = d.place.source(d.object, d.node)
		}
	}
	rendered.objects.Merge(remarks)
	rendered.noteChoice(found)

	variables := d.cluster().VariablesOf(spec, d.key().Namespace)
	for i, o := range objects {
		node, err := variables.Substitute(o.node)
		if err != nil {
			rendered.objects.problem(o, o.node, "%s cannot fill in its variables: %v", d, err)
		}
		flux.AddCommonMetadata(node, spec)
		objects[i] = d.withPatches(newObject(node, o.setting, o.place), spec.All("patches"))
	}
	unit.Deployer.Substitutes, unit.Deployer.unknown = variables.Active(), variables.Unknown()
	unit.Deployer.Secrets = append(unit.Deployer.Secrets, variables.Secret...)
	return rendered.deployed(objects)
}

// outside returns the first of some real paths that is neither below a root nor from another repository, or "".
func (d deployment) outside(root string, names []string) string {
	others := d.in.all.optionsAt(d.entry().real).Repositories
	roots := []string{document.RealPath(root)}
	if others.CacheDir != "" {
		roots = append(roots, document.RealPath(others.CacheDir))
	}
	for _, standIn := range others.StandIns {
		roots = append(roots, document.RealPath(standIn.Dir))
	}
	for _, name := range names {
		if !slices.ContainsFunc(roots, func(root string) bool { return within(root, name) }) {
			return name
		}
	}
	return ""
}

// leftOutByFlux is what Flux keeps out of a git repository's artifact, as far as it can be YAML, unless the source has rules of its own.
const leftOutByFlux = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
	"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

// sourceIgnore returns the test of whether Flux leaves a file out of the artifact that it makes of a repository.
func sourceIgnore(root string, at flux.Location) func(name string) bool {
	return func(name string) bool {
		var rules ignoreRules
		if at.Ignore == "" {
			rules = rules.add(root, leftOutByFlux)
		}
		dir := root
		for part := range strings.SplitSeq(path.Join(at.Path, name), "/") {
			content, _ := input.ReadText(path.Join(dir, ".sourceignore")) // most directories have none
			rules, dir = rules.add(dir, content), path.Join(dir, part)
		}
		return rules.add(root, at.Ignore).ignoreWithParents(dir)
	}
}

// generatedResources lists a directory below top as Flux does where there is no kustomization file.
func generatedResources(top, dir string, ignored func(string) bool, remarks *Inventory) (resources []string) {
	entries, err := os.ReadDir(path.Join(top, dir))
	if err != nil {
		remarks.unreadable(path.Join(top, dir), err)
	}
	for _, listed := range entries {
		name := path.Join(dir, listed.Name())
		switch full, extension := path.Join(top, name), path.Ext(name); {
		case listed.Name() == ".git":
		case listed.IsDir() && kustomize.FileIn(full) == "":
			resources = append(resources, generatedResources(top, name, ignored, remarks)...)
		case listed.IsDir() && !ignored(path.Join(name, path.Base(kustomize.FileIn(full)))),
			(extension == ".yaml" || extension == ".yml") && !ignored(name) && holdsObjects(full, remarks):
			resources = append(resources, "./"+name)
		}
	}
	return resources
}

// holdsObjects reports whether kustomize can take a file as a resource. A broken one costs only itself.
func holdsObjects(name string, remarks *Inventory) bool {
	text, err := input.ReadText(name)
	roots, invalid := document.ParseAll(text)
	if err := cmp.Or(err, invalid); err != nil {
		remarks.unreadable(name, err)
		return false
	}
	return !slices.ContainsFunc(roots, isOtherData)
}

// isOtherData reports whether a document holds something, and that is no object.
func isOtherData(root *document.Node) bool { return !root.IsEmpty() && root.Text("kind") == "" }
