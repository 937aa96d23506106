//go:build e2e

package deployers

import (
	"path"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
)

// fluxBuild reaches no cluster.
func fluxBuild(t *testing.T, name, file, dir string) string {
	t.Helper()
	return run(t, "flux", "build", "kustomization", name, "--dry-run", "--kustomization-file", file, "--path", dir)
}

// asCompared drops the labels by which Flux knows its own objects, and metadata that is empty.
func asCompared(object *document.Node) string {
	object = object.Clone()
	metadata := object.Get("metadata")
	for _, key := range []string{"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"} {
		metadata.Get("labels").Delete(metadata.Get("labels", key))
	}
	metadata.Children = slices.DeleteFunc(metadata.Children, func(member document.Node) bool { return member.IsEmpty() })
	text, _ := yaml.JSONToYAML(object.JSON()) // which sorts the keys
	return string(text)
}

func TestRenderingsAgreeWithFluxBuild(t *testing.T) {
	rig.Need(t, "flux")
	unpack(t, "flux.txtar")
	var units []*source.Unit
	for _, w := range source.Load(t.Context(), []string{"."}, source.Options{}).Workloads {
		if unit := source.UnitOf(w); !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	if len(units) != 3 || slices.Contains(units, nil) {
		t.Fatalf("the workloads are in %d units, and should be in the 3 Kustomizations", len(units))
	}
	for _, unit := range units {
		d := unit.Deployer
		own, err := source.NewRerendering(nil).Of(unit)
		if err != nil {
			t.Fatal(err)
		}
		var want, got []string
		for _, doc := range document.Split(fluxBuild(t, d.Name, d.File, path.Clean(d.Object.Text("spec", "path")))) {
			if object, _ := doc.Parse(); !object.IsEmpty() {
				want = append(want, asCompared(object))
			}
		}
		for _, object := range own.Objects {
			got = append(got, asCompared(object))
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-flux +sccfit):\n%s", unit.Name, diff)
		}
	}
}

func TestFluxBuildsWhatFixWrote(t *testing.T) {
	plugin := rig.Plugin(t)
	rig.Need(t, "flux")
	unpack(t, "flux.txtar")
	left := fluxBuild(t, "apps", "clusters/old/apps.yaml", "apps")
	expectScan(t, plugin, fluxBuild(t, "apps", "clusters/openshift/apps.yaml", "apps"), 1)
	run(t, plugin, "fix", "clusters/openshift", "--no-images", "--write")
	expectScan(t, plugin, fluxBuild(t, "apps", "clusters/openshift/apps.yaml", "apps"), 0)
	if diff := cmp.Diff(left, fluxBuild(t, "apps", "clusters/old/apps.yaml", "apps")); diff != "" {
		t.Errorf("the cluster being left has changed:\n%s", diff)
	}
}
