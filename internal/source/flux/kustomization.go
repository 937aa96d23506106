package flux

import (
	"os"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/source/document"
)

// Edit returns the changes that a Kustomization makes to the kustomization file in its directory.
// generated are the resources of the file that Flux makes where there is none.
func Edit(spec *document.Node, dir string, generated []string) func(root *document.Node) {
	return func(root *document.Node) {
		for _, name := range generated {
			extend(root, "resources", document.NewString(name))
		}
		for from, to := range map[string]string{"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"} {
			if spec.Text(from) != "" {
				root.Set(spec.Get(from), to)
			}
		}
		for _, component := range spec.All("components") {
			if _, err := os.Stat(path.Join(dir, component.Value)); err == nil || spec.Text("ignoreMissingComponents") != "true" {
				extend(root, "components", component)
			}
		}
		addPatches(root, spec)
	}
}

func extend(root *document.Node, key string, item *document.Node) {
	if root.Get(key) == nil {
		root.Set(document.NewList(), key)
	}
	root.Get(key).Append(item)
}

// addPatches adds what a Kustomization and a post-renderer have in common to a kustomization file.
func addPatches(root, spec *document.Node) {
	for _, patch := range spec.All("patches") {
		extend(root, "patches", patch.Only("patch", "target"))
	}
	for _, patch := range spec.All("patchesStrategicMerge") {
		extend(root, "patchesStrategicMerge", document.NewString(string(patch.JSON())))
	}
	for _, patch := range spec.All("patchesJson6902") {
		extend(root, "patchesJson6902", patch.Clone().Set(document.NewString(string(patch.Get("patch").JSON())), "patch"))
	}
	for _, image := range spec.All("images") {
		known := root.Get("images").Named(image.Text("name"))
		if known == nil {
			extend(root, "images", image)
			continue
		}
		if image.Text("newTag")+image.Text("digest") != "" {
			known.Children = slices.DeleteFunc(known.Children, func(member document.Node) bool { return member.Key == "newTag" || member.Key == "digest" })
		}
		for _, member := range image.All() {
			known.Set(member, member.Key)
		}
	}
}

// AddCommonMetadata gives an object the labels and annotations that a Kustomization or a HelmRelease has for all. Pod templates do not get them.
func AddCommonMetadata(object, spec *document.Node) {
	for _, group := range spec.All("commonMetadata") {
		for _, member := range group.All() {
			object.Set(member, "metadata", group.Key, member.Key)
		}
	}
}
