package source

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
)

const (
	fluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	fluxSourceGroup    = "source.toolkit.fluxcd.io"
)

// checkFlux names each Flux Kustomization that deploys something else than what the scan judged.
func (l *loader) checkFlux(inv *Inventory) {
	for _, o := range inv.flux {
		if o.kind != "Kustomization" {
			continue
		}
		spec := o.node.Get("spec")
		wanted := path.Clean(strings.TrimPrefix(spec.Text("path"), "/"))
		changes := slices.DeleteFunc([]string{"patches", "patchesStrategicMerge", "patchesJson6902", "components", "images"},
			func(key string) bool { return spec.Get(key).IsEmpty() })
		root, inTree := l.repositoryWith(o.place.source(o, o.node).File, fluxRepository(inv.flux, o), wanted)
		switch dir := path.Join(root, wanted); {
		case !inTree || slices.Contains([]string{"OCIRepository", "Bucket"}, spec.Text("sourceRef", "kind")):
			inv.notJudged(o, result.CheckUnrendered, "its source "+wanted+" is not in this tree", "scan what `flux build kustomization` prints")
		case len(changes) > 0:
			inv.notJudged(o, result.CheckUnrendered, "its "+strings.Join(changes, " and ")+" were not applied to "+dir, "scan what `flux build kustomization` prints")
		case !l.judgedAlone(document.RealPath(dir)):
			inv.notJudged(o, result.CheckUnrendered, "it deploys "+dir+", which was not judged by itself", "add "+dir+" to the targets")
		}
	}
}

// fluxRepository returns the URL of a Kustomization's source, or "" if that is not among the objects.
func fluxRepository(objects []object, of object) string {
	for _, o := range objects {
		if o.kind == "GitRepository" && o.key().Name == of.node.Text("spec", "sourceRef", "name") {
			return o.node.Text("spec", "url")
		}
	}
	return ""
}
