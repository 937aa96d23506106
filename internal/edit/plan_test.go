package edit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// fieldPath reads "spec.containers[app].env".
func fieldPath(text string) (p result.Path) {
	for segment := range strings.SplitSeq(text, ".") {
		key, name, _ := strings.Cut(strings.TrimSuffix(segment, "]"), "[")
		p = p.Item(key, name)
	}
	return p
}

func grantOf(w *workload.Workload, custom bool) *result.Grant {
	metadata := "metadata: {name: " + w.Name + ", namespace: " + w.Namespace + "}\n"
	grant := &result.Grant{
		SCC: "nonroot-v2", ServiceAccount: w.Name,
		Justification: []string{"It runs as UID 1001."},
		Objects: []result.Object{
			{Kind: "ServiceAccount", Name: w.Name, YAML: "apiVersion: v1\nkind: ServiceAccount\n" + metadata},
			{Kind: "RoleBinding", Name: w.Name, YAML: "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\n" + metadata +
				"roleRef: {kind: ClusterRole, name: 'system:openshift:scc:nonroot-v2'}\n" +
				"subjects: [{kind: ServiceAccount, name: " + w.Name + ", namespace: " + w.Namespace + "}]\n"},
		},
	}
	if custom {
		grant.Custom = &result.Object{Kind: "SecurityContextConstraints", Name: "own",
			YAML: "apiVersion: security.openshift.io/v1\nkind: SecurityContextConstraints\nmetadata:\n  name: own\n"}
	}
	return grant
}

// choose reads lines such as "web set spec.hostUsers false" and "web grant".
func choose(t *testing.T, inv *source.Inventory, lines []string) []Choice {
	t.Helper()
	var choices []Choice
	tree := &Tree{Inventory: inv, Targets: []string{"."}}
	for _, w := range inv.Workloads {
		c := Choice{Workload: w, Tree: tree}
		for _, line := range lines {
			words := append(strings.SplitN(line, " ", 4), "", "")
			switch {
			case words[0] != w.Name && words[0] != w.Namespace+"/"+w.Name:
			case words[1] == "openshift-only":
				c.Remedy.OpenShiftOnly = []string{"it would run as root"}
			case words[1] == "claim":
				c.Remedy.Objects = []result.Object{
					{Kind: "PersistentVolumeClaim", Name: w.Name + "-data", YAML: "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + w.Name + "-data, namespace: " + w.Namespace + "}\n"},
					{Kind: "PersistentVolume", Name: "data", YAML: "apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: data}\n", ClusterScoped: true},
				}
			case words[1] == "grant":
				c.Remedy.Grant = grantOf(w, words[2] == "custom")
				c.Remedy.Fields = append(c.Remedy.Fields,
					result.FieldEdit{Op: result.SetField, Path: fieldPath("spec.serviceAccountName"), Value: json.RawMessage(`"` + w.Name + `"`)})
			default:
				c.Remedy.Fields = append(c.Remedy.Fields,
					result.FieldEdit{Op: result.FieldOp(words[1]), Path: fieldPath(words[2]), Value: json.RawMessage(words[3])})
			}
		}
		if c.changesPod() {
			choices = append(choices, c)
		}
	}
	if len(choices) == 0 {
		t.Fatalf("no workload is chosen; the problems are %v", inv.Problems)
	}
	return choices
}

func report(changes *Changeset) string {
	var text strings.Builder
	text.WriteString(changes.Diff())
	for _, command := range changes.Commands {
		fmt.Fprintln(&text, "$", command)
	}
	for _, note := range changes.Notes {
		fmt.Fprintln(&text, "note:", note.Message)
	}
	for _, problem := range changes.Skipped {
		fmt.Fprintln(&text, "skipped:", problem.Message)
	}
	return text.String()
}

// Each archive in testdata has edits at its top, then a tree of files, and last
// the outcome. UPDATE=1 writes the outcomes afresh.
func TestPlan(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			name, _ := filepath.Abs(name)
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			outcome := &archive.Files[len(archive.Files)-1]
			for _, file := range archive.Files[:len(archive.Files)-1] {
				writeFile(t, file.Name, string(file.Data))
			}
			got := planAndWrite(t, strings.Split(string(archive.Comment), "\n"))
			if os.Getenv("UPDATE") != "" {
				outcome.Data = []byte(got)
				writeFile(t, name, string(txtar.Format(archive)))
			}
			if diff := cmp.Diff(string(outcome.Data), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func planAndWrite(t *testing.T, lines []string) string {
	var load source.Options
	var opts Options
	for _, line := range lines {
		if file, ok := strings.CutPrefix(line, "--values "); ok {
			load.Values = append(load.Values, file)
		} else if dir, ok := strings.CutPrefix(line, "--overlay "); ok {
			opts.Overlay = dir
		} else if setting, ok := strings.CutPrefix(line, "--set "); ok {
			load.Set = append(load.Set, setting)
		}
		opts.InPlace = opts.InPlace || line == "--in-place"
	}
	changes, _ := Plan(choose(t, source.Load(t.Context(), []string{"."}, load), lines), opts) // the errors are in Skipped too
	if err := changes.Write(t.Context()); err != nil {
		t.Fatal(err)
	}
	after := source.Load(t.Context(), []string{"."}, load)
	if len(after.Problems) > 0 {
		t.Errorf("afterwards: %v", after.Problems)
	}
	if again, _ := Plan(choose(t, after, lines), opts); !again.Empty() {
		t.Errorf("a second fix changes more:\n%s", report(again))
	}
	return report(changes)
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  template:
    spec:
      containers:
      - name: app
        image: app
        securityContext:
          runAsUser: 1001
`

var dropUser = []string{"web remove spec.containers[app].securityContext.runAsUser"}

func TestLiveWorkloadsGetCommands(t *testing.T) {
	inv := source.Load(t.Context(), []string{"-"}, source.Options{Stdin: strings.NewReader(deployment)})
	inv.Workloads[0].Origin = workload.Live{
		Stored:  `{"metadata":{"generation":3},"spec":{"template":{"spec":{"containers":[{"name":"app","securityContext":{"runAsUser":1001}}]}}}}`,
		Cluster: &workload.Cluster{Server: "https://prod", Flags: "--context=prod", May: func(verb, _, _, _ string) bool { return verb != "create" }},
	}
	changes, err := Plan(choose(t, inv, append([]string{"web grant"}, dropUser...)), Options{})
	if err != nil || len(changes.Files) > 0 || len(changes.Commands) != 2 {
		t.Fatalf("got %+v, %v", changes, err)
	}
	if apply := changes.Commands[0]; !strings.Contains(apply, "oc apply -n shop -f - "+workload.AdminFlags+" --dry-run=$dry_run <<'EOF' || exit\n# It runs as UID 1001.\n") {
		t.Errorf("got %s", apply)
	}
	want := `(
echo 'Part 2 of 2, for you, once part 1 is done.' >&2
stop() { echo "Stopped: $1" >&2; exit 1; }
oc auth can-i --quiet use securitycontextconstraints.security.openshift.io/nonroot-v2 -n shop --context=prod --as=system:serviceaccount:shop:web ||
  stop 'part 1 is not done: service account web may not use nonroot-v2'
for dry_run in server none; do
echo "With --dry-run=$dry_run:" >&2
oc patch deployment/web -n shop --type=json -p '[{"op":"test","path":"/metadata/generation","value":3},` +
		`{"op":"test","path":"/spec/template/spec/containers/0/name","value":"app"},` +
		`{"op":"remove","path":"/spec/template/spec/containers/0/securityContext"},` +
		`{"op":"add","path":"/spec/template/spec/serviceAccountName","value":"web"}]' --context=prod --dry-run=$dry_run ||
  stop 'deployment/web was not patched; if it has changed since these commands were printed, run fix again'
done
)`
	if diff := cmp.Diff(want, changes.Commands[1]); diff != "" {
		t.Error(diff)
	}
}

func TestStandardInputIsChangedForPrinting(t *testing.T) {
	inv := source.Load(t.Context(), []string{"-"}, source.Options{Stdin: strings.NewReader(deployment)})
	changes, err := Plan(choose(t, inv, dropUser), Options{})
	if err != nil || len(changes.Files) > 0 || len(changes.Notes) != 1 {
		t.Fatalf("got %+v, %v", changes, err)
	}
	if want, _, _ := strings.Cut(deployment, "        securityContext"); string(changes.Stdin.After) != want {
		t.Errorf("got %s", changes.Stdin.After)
	}
}
