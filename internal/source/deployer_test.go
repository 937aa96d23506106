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

	"github.com/sccfit/sccfit/internal/source/repository"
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
			line := fmt.Sprintf("%s: %s/%s %s", w.Origin.Locate(nil).Via, w.Namespace, w.Name, w.Template.Spec.Containers[0].Image)
			if context := w.Template.Spec.SecurityContext; context != nil && context.RunAsUser != nil && len(w.Placeholders) == 0 {
				line += fmt.Sprint(" uid=", *context.RunAsUser)
			}
			if w.Template.Spec.HostPID {
				line += " hostPID"
			}
			for _, unknown := range w.Placeholders {
				line += " unknown=" + unknown.Text
			}
			for _, binding := range scope.Policy.RoleBindings {
				line += " binding=" + binding.Name
			}
			lines = append(lines, line)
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
