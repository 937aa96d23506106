package flux

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/helm"
	"github.com/sccfit/sccfit/internal/source/kustomize"
)

// PostRender passes a chart's objects through a HelmRelease's postRenderers, in order. Each keeps its template.
func PostRender(spec *document.Node, objects []helm.Object) ([]helm.Object, error) {
	for i, renderer := range spec.All("postRenderers") {
		var err error
		if objects, err = postRender(renderer.Get("kustomize"), objects, spec.Text("postRenderStrategy") != "nohooks"); err != nil {
			return nil, fmt.Errorf("post-renderer %d: %w", i+1, err)
		}
	}
	return objects, nil
}

func postRender(settings *document.Node, objects []helm.Object, hooksToo bool) (rendered []helm.Object, err error) {
	dir, resources := document.RealPath(filepath.Join(os.TempDir(), "sccfit-post-renderer")), document.NewList() // nothing is written there
	k := kustomize.Kustomization{Dir: filepath.ToSlash(dir), Files: document.Drafts{}, Edit: func(root *document.Node) {
		addPatches(root.Set(resources, "resources"), settings)
	}}
	for i, made := range objects {
		isHook := made.Node.Get("metadata", "annotations", "helm.sh/hook") != nil
		if isHook && !hooksToo || made.Node.Text("kind") == "CustomResourceDefinition" || made.Node.Text("metadata", "name") == "" && made.Node.Get("items") == nil {
			rendered = append(rendered, made)
			continue
		}
		name := strconv.Itoa(i) + ".json"
		k.Files[filepath.Join(dir, name)] = made.Node.JSON()
		resources.Append(document.NewString(name))
	}
	output, err := k.Render(nil)
	for _, patched := range output.Objects {
		i, _ := strconv.Atoi(strings.TrimSuffix(path.Base(patched.File), ".json")) // a patch makes no object of its own
		made := objects[i]
		made.Node = patched.Node
		rendered = append(rendered, made)
	}
	return rendered, err
}
