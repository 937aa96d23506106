//go:build e2e

// Package deployers checks what fix writes with the programs that deploy it.
package deployers

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/e2e/rig"
)

// unpack makes the files of an archive in testdata the working directory.
func unpack(t *testing.T, name string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(rig.Root(), "e2e", "deployers", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	return rig.Must(t, exec.CommandContext(t.Context(), program, arguments...))
}

// expectScan judges what a deployer printed, and not what sccfit itself would render.
func expectScan(t *testing.T, plugin, manifests string, status int) {
	t.Helper()
	scan := exec.CommandContext(t.Context(), plugin, "scan", "-", "--no-images", "--max-privilege", "restricted")
	scan.Stdin = strings.NewReader(manifests)
	if outcome := rig.Run(t, scan); outcome.Status != status {
		t.Errorf("exit status %d, want %d:\n%s%s\n%s", outcome.Status, status, outcome.Stdout, outcome.Stderr, manifests)
	}
}

func TestChartsHoldUnderHelm3And4(t *testing.T) {
	helms, plugin := []string{"helm3", "helm4"}, rig.Plugin(t)
	rig.Need(t, helms...)
	unpack(t, "chart.txtar")
	onKubernetes := []string{"template", "shop", "chart", "--values", "chart/values-prod.yaml"}
	onOpenShift := slices.Concat(onKubernetes, []string{"--api-versions", "security.openshift.io/v1"})
	before := map[string]string{}
	for _, helm := range helms {
		before[helm] = run(t, helm, onKubernetes...)
		expectScan(t, plugin, run(t, helm, onOpenShift...), 1)
	}
	run(t, plugin, "fix", "chart", "--no-images", "--write")
	for _, helm := range helms {
		if diff := cmp.Diff(before[helm], run(t, helm, onKubernetes...)); diff != "" {
			t.Errorf("%s renders it differently for plain Kubernetes:\n%s", helm, diff)
		}
		expectScan(t, plugin, run(t, helm, append(onOpenShift, "--values", "chart/values-openshift.yaml")...), 0)
	}
}

func TestOverlaysBuildWithOc(t *testing.T) {
	plugin := rig.Plugin(t)
	rig.Need(t, "oc")
	unpack(t, "overlays.txtar")
	before := run(t, "oc", "kustomize", "app/prod")
	expectScan(t, plugin, before, 1)
	run(t, plugin, "fix", "plain", "app", "alone", "--no-images", "--write")
	if diff := cmp.Diff(before, run(t, "oc", "kustomize", "app/prod")); diff != "" {
		t.Error(diff)
	}
	expectScan(t, plugin, run(t, "oc", "kustomize", "app/prod-openshift"), 0)
	expectScan(t, plugin, run(t, "oc", "kustomize", "--load-restrictor", "LoadRestrictionsNone", "plain/openshift"), 0)
	if err := os.WriteFile("alone/kustomization.yaml", []byte("resources: [pod.yaml]\ncomponents: [openshift]\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	expectScan(t, plugin, run(t, "oc", "kustomize", "alone"), 0)
}

func TestADiffWithLessContextApplies(t *testing.T) {
	plugin := rig.Plugin(t)
	rig.Need(t, "git", "patch")
	for _, apply := range [][]string{{"git", "apply"}, {"patch", "-p1", "--fuzz=0"}} {
		unpack(t, "overlays.txtar")
		diff := run(t, plugin, "fix", "plain", "--no-images", "--in-place")
		if strings.Contains(diff, "Zq7Xv9Kp2Lm4") {
			t.Errorf("the diff has the password:\n%s", diff)
		}
		command := exec.CommandContext(t.Context(), apply[0], apply[1:]...)
		command.Stdin = strings.NewReader(diff)
		rig.Must(t, command)
		run(t, plugin, "scan", "plain", "--no-images")
	}
}
