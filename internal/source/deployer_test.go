package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/source/repository"
	"github.com/sccfit/sccfit/scc"
)

// podChart renders one Pod, whose UID, image and use of the node's PIDs are values.
const podChart = `
-- charts/pod/Chart.yaml --
{apiVersion: v2, name: pod, version: 1.2.0}
-- charts/pod/values.yaml --
{uid: 1, image: app, hostPID: false}
-- charts/pod/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}}
spec:
  {{- if .Values.hostPID }}
  hostPID: true
  {{- end }}
  securityContext:
    runAsUser: {{ .Values.uid }}
  containers: [{name: app, image: {{ .Values.image | quote }}}]
`

// deployedLines says what each workload is, which grants count for it, and what was not judged.
func deployedLines(inv *Inventory) (lines []string) {
	for _, scope := range inv.Scopes() {
		for _, w := range scope.Workloads {
			line := []string{fmt.Sprintf("%s: %s/%s %s", w.Origin.Locate(nil).Via, w.Namespace, w.Name, w.Template.Spec.Containers[0].Image)}
			if context := w.Template.Spec.SecurityContext; context != nil && context.RunAsUser != nil && len(w.Placeholders) == 0 {
				line = append(line, fmt.Sprint("uid=", *context.RunAsUser))
			}
			if w.Template.Spec.HostPID {
				line = append(line, "hostPID")
			}
			for _, unknown := range w.Placeholders {
				line = append(line, "unknown="+unknown.Text)
			}
			for _, binding := range scc.NewPolicy(scc.Release{}, scc.Allocation{}, scope.WholePolicy()).Objects().RoleBindings {
				line = append(line, "binding="+binding.Name)
			}
			lines = append(lines, strings.Join(line, " "))
		}
	}
	for _, problem := range inv.Problems {
		lines = append(lines, fmt.Sprintf("problem %s: %s", problem.Source.File, problem.Message))
	}
	for _, n := range inv.Coverage.NotJudged {
		lines = append(lines, fmt.Sprintf("not judged %s: %s", strings.TrimSpace(n.Source.File+" "+n.Subject), n.Reason))
	}
	for _, note := range inv.Notes {
		lines = append(lines, fmt.Sprintf("note %s: %s", note.Source.File, note.Message))
	}
	slices.Sort(lines)
	return lines
}

func TestAChartFromElsewhereIsShownAtItsDeployer(t *testing.T) {
	release := func(name, values string) string {
		return "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: " + name + "}\n" +
			"spec:\n  chart: {spec: {chart: pod, sourceRef: {kind: HelmRepository, name: example}}}\n  values:\n" + values
	}
	inTree(t, strings.Replace(podChart, "version: 1.2.0", "version: 1.2.0, dependencies: [{name: db, version: 1.0.0, repository: 'https://other.example'}]", 1)+
		"-- gitops/releases.yaml --\n"+release("a", "    exporter: {hostPID: true}\n    hostPID: true\n")+release("b", "    uid: 7\n")+
		"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: example}, spec: {url: 'https://charts.example'}}\n")
	t.Chdir("gitops")
	inv := Load(t.Context(), []string{"."}, Options{
		Repositories: repository.Options{StandIns: []repository.StandIn{{URL: "https://charts.example", Dir: "../charts"}}, Offline: true},
	})
	expect(t, inv, "Pod/a project releases.yaml:2 HelmRelease a from .", "Pod/b project releases.yaml:11 HelmRelease b from .",
		"not-rendered releases.yaml:2 HelmRelease/a", "not-rendered releases.yaml:11 HelmRelease/b")
	if at := inv.Workloads[0].Origin.Locate(result.NewPath("spec", "hostPID")); at.File != "releases.yaml" || at.Line != 9 {
		t.Errorf("hostPID is at %s", at)
	}
}

func TestAnEditToOneApplicationRendersOnlyThatAgain(t *testing.T) {
	kustomization := func(name, dir string) string {
		return "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " + name + "}, spec: {path: " + dir + ", sourceRef: {name: flux-system}}}\n"
	}
	inTree(t, "-- cluster/all.yaml --\n"+kustomization("all", "apps")+"-- apps/kustomization.yaml --\nresources: [a/ks.yaml, b/ks.yaml]\n"+
		"-- apps/a/ks.yaml --\n"+kustomization("a", "apps/a/app")+"-- apps/a/app/pod.yaml --\n"+pod("a")+
		"-- apps/b/ks.yaml --\n"+kustomization("b", "apps/b/app")+"-- apps/b/app/pod.yaml --\n"+pod("b"))
	inv := loadAll(Options{})
	for file, want := range map[string]int{"apps/a/app/pod.yaml": 1, "apps/a/ks.yaml": 3, "apps/a/app/new.yaml": 3} {
		if got := inv.Reading([]string{document.RealPath(file)}); len(got) != want {
			t.Errorf("%d units may read %s, want %d", len(got), file, want)
		}
	}
}

// Each archive has what is expected at its top, in any order, and # starts a comment there. All of them get podChart too.
func TestDeployers(t *testing.T) {
	archives, _ := filepath.Glob("testdata/deployers/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := slices.DeleteFunc(strings.Split(string(txtar.Parse(text).Comment), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
			slices.Sort(want)
			inTree(t, string(text)+podChart)
			standIns := []repository.StandIn{{URL: "https://charts.example", Dir: "charts"}, {URL: "oci://registry.example/charts", Dir: "charts"}}
			inv := Load(t.Context(), []string{"."}, Options{
				Repositories: repository.Options{StandIns: standIns, Offline: true}, Exclude: []Exclusion{{Pattern: "charts"}},
			})
			if diff := cmp.Diff(want, deployedLines(inv)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

const bootstrapped = `-- cluster/flux-system/kustomization.yaml --
resources: [components.yaml, sync.yaml]
-- cluster/flux-system/components.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: controller}, spec: {containers: [{name: manager, image: flux}]}}
-- cluster/flux-system/sync.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {path: cluster, sourceRef: {kind: GitRepository, name: flux-system}}
`

const controller = "Pod/controller project cluster/flux-system/components.yaml:1 Kustomization flux-system from cluster"

func TestAFolderThatDeploysItselfIsJudgedOnce(t *testing.T) {
	inTree(t, bootstrapped)
	expect(t, Load(t.Context(), []string{"cluster/flux-system"}, Options{}), controller)
}

func TestAnExclusionThatDoesNotHoldSaysWhy(t *testing.T) {
	inTree(t, bootstrapped)
	inv := loadAll(Options{Exclude: []Exclusion{{Pattern: "components.yaml"}}})
	expect(t, inv, controller, "note cluster/flux-system/components.yaml: the exclusion components.yaml does not hold for what "+
		"Kustomization flux-system from cluster includes; exclude that too, or add a waiver")
	if paths := inv.Coverage.Excluded[0].Paths; len(paths) > 0 {
		t.Errorf("%v is judged, and listed as left out", paths)
	}
}
