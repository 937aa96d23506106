package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/source/document"
)

// referenceKeys hold a path, or a list of them, in a kustomization or in a
// built-in plugin's settings. They are in lower case: kustomize takes any.
var referenceKeys = []string{
	"resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
	"patches", "patchesstrategicmerge", "path", "paths", "files", "envs", "env", "targetfilepath",
}

func eachReference(root *document.Node, visit func(reference *document.Node)) {
	root.Walk(func(node *document.Node) {
		if !slices.Contains(referenceKeys, strings.ToLower(node.Key)) {
			return
		}
		for _, item := range append(node.All(), node) {
			if item.Kind == document.String {
				visit(item)
			}
		}
	})
}

// sourceOf drops the "key=" that a generator's file may have.
func sourceOf(reference *document.Node) string {
	if _, name, ok := strings.Cut(reference.Value, "="); ok && !isRemote(reference.Value) {
		return name
	}
	return reference.Value
}

func extend(root *document.Node, key string, items ...*document.Node) {
	if len(items) > 0 {
		root.Set(document.NewList(append(root.All(key), items...)...), key)
	}
}

// override makes the changes that Argo CD makes with kustomize edit before it builds.
func override(root, settings *document.Node) {
	for _, key := range []string{"namespace", "namePrefix", "nameSuffix"} {
		if settings.Text(key) != "" {
			root.Set(settings.Get(key), key)
		}
	}
	for _, key := range []string{"commonLabels", "commonAnnotations"} {
		for _, member := range settings.All(key) {
			root.Set(member, key, member.Key)
		}
	}
	extend(root, "patches", settings.All("patches")...)
	extend(root, "components", settings.All("components")...)
	for _, item := range settings.All("images") {
		image := imageOverride(item.Value)
		root.Get("images").Delete(root.Get("images").Named(image.Text("name")))
		extend(root, "images", image)
	}
}

var imageSetting = lazy.Regexp(`^(?:([^=]*)=)?(.*?)(?::([^:/@]+))?(?:@(.*))?$`)

// imageOverride reads "[name=]newName[:tag][@digest]".
func imageOverride(setting string) *document.Node {
	image := document.NewMapping()
	parts := imageSetting.FindStringSubmatch(strings.Join(strings.Fields(setting), ""))[1:]
	parts[0] = cmp.Or(parts[0], parts[1])
	for i, key := range []string{"name", "newName", "newTag", "digest"} {
		if parts[i] != "" {
			image.Set(document.NewString(parts[i]), key)
		}
	}
	return image
}
