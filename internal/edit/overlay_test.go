package edit

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/source"
)

// Each workload of a large overlay gets the first method that works for it, and one that has none holds up no other.
func TestLargeOverlay(t *testing.T) {
	t.Chdir(t.TempDir())
	var base, own strings.Builder
	var edits []string
	for i := range manyObjects + 2 {
		name, file := fmt.Sprint("web", i), &base
		if i < 2 {
			file = &own
		}
		file.WriteString("---\n" + strings.Replace(deployment, "web", name, 1))
		edits = append(edits, strings.Replace(dropUser[0], "web", name, 1))
	}
	writeFile(t, "base/all.yaml", base.String())
	writeFile(t, "base/kustomization.yaml", "resources: [all.yaml]\n")
	writeFile(t, "overlay/own.yaml", own.String())
	writeFile(t, "overlay/kustomization.yaml", `resources: [../base, own.yaml]
replacements:
- source: {kind: Deployment, name: web7, fieldPath: metadata.name}
  targets:
  - select: {name: web7}
    fieldPaths: [spec.template.spec.containers.0.workingDir]
    options: {create: true}
`)
	edits = append(edits, `web7 set spec.containers[app].workingDir "/tmp"`)

	changes, _ := Plan(choose(t, source.Load(t.Context(), []string{"."}, source.Options{}), edits), Options{}) // the errors are in Skipped too
	if len(changes.Skipped) != 1 || !strings.Contains(changes.Skipped[0].Message, "Deployment/web7 ") {
		t.Fatalf("skipped %v, want only web7", changes.Skipped)
	}
	if err := changes.Write(t.Context()); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile("overlay/kustomization.yaml"); strings.Contains(string(text), "target:") || strings.Count(string(text), "-openshift.yaml") != manyObjects-1 {
		t.Errorf("want a patch with no target for each of the base's workloads but one:\n%s", text)
	}
	after := source.Load(t.Context(), []string{"."}, source.Options{})
	if len(after.Workloads) != manyObjects+2 {
		t.Fatalf("%d workloads are left: %v", len(after.Workloads), after.Problems)
	}
	for _, w := range after.Workloads {
		context := w.Template.Spec.Containers[0].SecurityContext
		if fixed := context == nil || context.RunAsUser == nil; fixed == (w.Name == "web7") {
			t.Errorf("%s: fixed is %t", w, fixed)
		}
		want := "base/all.yaml"
		if w.Name == "web0" || w.Name == "web1" {
			want = "overlay/own.yaml"
		}
		if file := w.Origin.Locate(nil).File; file != want {
			t.Errorf("%s is said to be in %s", w, file)
		}
	}
}
