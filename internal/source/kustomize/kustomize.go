// Package kustomize renders a kustomization in process. It runs no plugin, and
// fetches nothing unless asked to.
package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/sccfit/sccfit/internal/source/document"
)

// Kustomization is a directory to render.
type Kustomization struct {
	Dir    string
	Remote bool // bases may be fetched with git or HTTP
	// Overrides is an Argo CD Application's "kustomize" settings, if there are any.
	Overrides *document.Node
}

// Output is what a kustomization renders to.
type Output struct {
	Objects []Object
	Files   []File   // that were read, in order
	Gaps    []string // what was left out, each as the rest of a sentence about the kustomization
}

// Object is a rendered object.
type Object struct {
	Node *document.Node
	File string // of the resource that it started as; empty if it was generated or fetched
}

// File is a file that went into a kustomization.
type File struct{ Path, Text string }

// IsFile reports whether a file of this name makes its directory a kustomization.
func IsFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// FileIn returns the path of the kustomization file in a directory, or "".
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := os.Stat(path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name)
		}
	}
	return ""
}

// References returns the paths that the kustomization in a directory names, and
// whether it is a component, which cannot be rendered alone.
func References(dir string) (paths []string, component bool) {
	root, _ := document.Drafts(nil).Parse(FileIn(dir)) // rendering reports a broken one
	eachReference(root, func(reference *document.Node) {
		if name := path.Join(dir, sourceOf(reference)); name != path.Clean(dir) {
			paths = append(paths, name)
		}
	})
	return paths, root.Text("kind") == "Component"
}

// Render is kustomize build, with drafts in place of the files on disk.
func (k *Kustomization) Render(drafts document.Drafts) (Output, error) {
	disk := &disk{FileSystem: filesys.MakeFsOnDisk(), k: k, root: document.RealPath(k.Dir), drafts: drafts}
	resources, err := run(disk)
	if err != nil {
		// The library wraps an error once for each level, and repeats it.
		return disk.output, cmp.Or(disk.refusal, errors.New(strings.ReplaceAll(lastCause(err), disk.root, k.Dir)))
	}
	for _, resource := range resources.Resources() {
		var made Object
		if origin, err := resource.GetOrigin(); err == nil && origin != nil && origin.Repo == "" && origin.Path != "" {
			made.File = disk.display(document.RealPath(filepath.Join(disk.root, origin.Path)))
		}
		data, err := resource.MarshalJSON()
		if err == nil {
			made.Node, err = document.ParseJSON(data)
		}
		if err != nil {
			return disk.output, fmt.Errorf("%s/%s: %w", resource.GetKind(), resource.GetName(), err)
		}
		annotations := made.Node.Get("metadata", "annotations")
		annotations.Delete(annotations.Get("config.kubernetes.io/origin"))
		disk.output.Objects = append(disk.output.Objects, made)
	}
	return disk.output, nil
}

// The library keeps a kustomization's schema in a global.
var running sync.Mutex

func run(disk *disk) (resources resmap.ResMap, err error) {
	running.Lock()
	defer running.Unlock()
	defer disk.hush.end()
	defer func() {
		if disk.ownSchema {
			openapi.ResetOpenAPI()
		}
		if cause := recover(); cause != nil { // some malformed patches make it panic
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, disk.root)
}

// quotedContent matches where the library's errors quote a patch or an object, which may be a Secret.
var quotedContent = regexp.MustCompile("`.*`|" + `\[patch: ".*"\]|map\[.*\]|\{".*\}`)

func lastCause(err error) string {
	message := quotedContent.ReplaceAllString(strings.Join(strings.Fields(err.Error()), " "), "[...]")
	if i := strings.LastIndex(message, "accumulating resources from "); i >= 0 {
		message = message[i+len("accumulating resources from "):]
	}
	return message
}
