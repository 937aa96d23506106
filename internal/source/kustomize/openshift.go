package kustomize

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/source/document"
)

// The comments by which an overlay says what it stands for on OpenShift.
const (
	ReplacesMark   = "# sccfit: on OpenShift, deploy this in place of what it builds on."
	SupersedesMark = "# sccfit: not for OpenShift: " // the path to another overlay follows
)

// PlaceIn returns where fix puts the overlay for the plain manifests of a directory, or the component for its kustomization.
func PlaceIn(dir string) string { return path.Join(dir, "openshift") }

// PlaceFor returns where fix puts the overlay for a manifest that cannot share one with its neighbours.
func PlaceFor(file string) string {
	return PlaceIn(path.Dir(file)) + "-" + strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// PlaceBeside returns where fix puts the overlay for a kustomization.
func PlaceBeside(dir string) string {
	if base := path.Base(dir); base == "." || base == ".." {
		return path.Join(dir, "..", filepath.Base(document.RealPath(dir))+"-openshift")
	}
	return path.Clean(dir) + "-openshift"
}

func textIn(dir string, drafts document.Drafts) string {
	content, _ := drafts.Read(cmp.Or(FileIn(dir), path.Join(dir, "kustomization.yaml"))) // rendering reports that
	return input.Text(content)
}

// Replaces returns the files and directories that a kustomization with ReplacesMark stands for: the
// resources outside it or, for a component, the kustomization that it is in. It is nil for any other.
func Replaces(dir string, drafts document.Drafts) (paths []string) {
	text := textIn(dir, drafts)
	if !strings.Contains(text, ReplacesMark) {
		return nil
	}
	root, _ := document.Parse(text) // rendering reports a broken one
	if root.Text("kind") == "Component" {
		return []string{path.Join(dir, "..")}
	}
	for _, resource := range root.All("resources") {
		if strings.HasPrefix(resource.Value, "../") {
			paths = append(paths, path.Join(dir, resource.Value))
		}
	}
	return paths
}

// Supersedes returns the overlays that a kustomization's comments say are for other platforms.
func Supersedes(dir string) (dirs []string) {
	for line := range strings.Lines(textIn(dir, nil)) {
		if other, ok := strings.CutPrefix(line, SupersedesMark); ok {
			dirs = append(dirs, path.Join(dir, strings.TrimSpace(other)))
		}
	}
	return dirs
}

// asDeployed returns what kustomize builds for a kustomization, and whether it may load files from outside it.
func (k *Kustomization) asDeployed(drafts document.Drafts) (_ *Kustomization, unrestricted bool) {
	replaced := Replaces(k.Dir, drafts)
	if parent := path.Join(k.Dir, ".."); slices.Equal(replaced, []string{parent}) {
		component := document.NewList(document.NewString(filepath.Base(document.RealPath(k.Dir))))
		return &Kustomization{Dir: parent, Overrides: document.NewMapping().Set(component, "components")}, false
	}
	return k, slices.ContainsFunc(replaced, func(name string) bool { return FileIn(name) == "" })
}
