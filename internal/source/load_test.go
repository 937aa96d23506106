package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sccfit/sccfit/internal/result"
)

// inTree makes the files of a txtar archive the working directory.
func inTree(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func loadText(text string) *Inventory {
	return Load(context.Background(), []string{Stdin}, Options{Stdin: strings.NewReader(text)})
}

// summary has a line for each workload, build, problem, thing not judged and note.
func summary(inv *Inventory) []string {
	var lines []string
	for _, w := range inv.Workloads {
		source := w.Origin.Locate(nil)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", w, w.Namespace, source, source.Via)))
	}
	for _, build := range inv.Builds {
		lines = append(lines, fmt.Sprintf("build %s in %s %v", build.Dockerfile, build.Context, build.Images))
	}
	for _, problem := range inv.Problems {
		lines = append(lines, fmt.Sprintf("problem %s: %s", problem.Source, problem.Message))
	}
	for _, n := range inv.Coverage.NotJudged {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", n.Check, n.Source, n.Subject)))
	}
	for _, note := range inv.Notes {
		lines = append(lines, fmt.Sprintf("note %s: %s", note.Source, note.Message))
	}
	return lines
}

func expect(t *testing.T, inv *Inventory, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, summary(inv)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func pod(name string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec: {containers: [{name: app, image: app}]}\n"
}

func TestEveryKindOfWorkload(t *testing.T) {
	const template = "{template: {spec: {containers: [{name: app, image: app}]}}}"
	for kind, test := range map[string]struct{ apiVersion, spec string }{
		"Pod":                   {"v1", "{containers: [{name: app, image: app}]}"},
		"ReplicationController": {"v1", template},
		"Deployment":            {"apps/v1", template},
		"ReplicaSet":            {"apps/v1", template},
		"StatefulSet":           {"apps/v1", template},
		"DaemonSet":             {"apps/v1", template},
		"Job":                   {"batch/v1", template},
		"CronJob":               {"batch/v1", "{jobTemplate: {spec: " + template + "}}"},
		"DeploymentConfig":      {"apps.openshift.io/v1", template},
	} {
		t.Run(kind, func(t *testing.T) {
			inv := loadText(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: web}\nspec: %s\n", test.apiVersion, kind, test.spec))
			expect(t, inv, kind+"/web project -:1")
			if w := inv.Workloads[0]; w.Template.Spec.Containers[0].Image != "app" || !w.NamespaceAssumed {
				t.Errorf("got %+v", w)
			}
		})
	}
}

func TestDirectory(t *testing.T) {
	inTree(t, `
-- a.yml --
`+pod("one")+`---
kind: Pod
metadata:
	name: broken
---
# nothing
---
`+pod("two")+`-- b/list.json --
{"apiVersion": "v1", "kind": "PodList", "items": [
  {"metadata": {"name": "three", "namespace": "shop"},
   "spec": {"containers": [{"name": "app"}]}}]}
-- b/app.Dockerfile --
FROM scratch
-- b/tsconfig.json --
{ // not JSON
-- settings.yaml --
colour: red
`)
	expect(t, Load(t.Context(), []string{"."}, Options{}),
		"Pod/one project a.yml:1", "Pod/two project a.yml:12", "Pod/three shop b/list.json:2",
		"build b/app.Dockerfile in b []",
		"problem a.yml:8: invalid YAML: found character that cannot start any token; indent with spaces, not tabs")
	expect(t, Load(t.Context(), []string{"settings.yaml"}, Options{}),
		"problem settings.yaml: holds no Kubernetes object: nothing in it has an apiVersion and a kind")
}

func TestLocate(t *testing.T) {
	origin := loadText(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - {name: proxy, image: proxy}
      - name: app
        securityContext:
          runAsUser: 0
        image: app
`).Workloads[0].Origin
	app := result.NewPath("spec").Item("containers", "app")
	for want, field := range map[int]result.Path{
		1:  nil,
		6:  result.NewPath("spec", "hostNetwork"),
		9:  app.Child("ports"),
		11: app.Child("securityContext", "runAsUser"),
	} {
		if got := origin.Locate(field).Line; got != want {
			t.Errorf("%s is on line %d, want %d", field, got, want)
		}
	}
}

func TestPolicyKeepsEmptyListsApartFromAbsentOnes(t *testing.T) {
	const scc = "---\napiVersion: security.openshift.io/v1\nkind: SecurityContextConstraints\n"
	policy := loadText(scc + "metadata: {name: a}\n" + scc + "metadata: {name: b}\nvolumes: []\n" +
		"---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web}\n").Policy
	if policy.SCCs[0].Volumes != nil || policy.SCCs[1].Volumes == nil {
		t.Errorf("volumes are %#v and %#v", policy.SCCs[0].Volumes, policy.SCCs[1].Volumes)
	}
	if got := policy.ServiceAccounts[0].Namespace; got != "project" {
		t.Errorf("the account is in %q", got)
	}
}

func TestATemplateThatMakesNoPodIsNoStop(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData:\n"
	inTree(t, "-- secret.yaml --\n"+secret+"  key: {{KEY}}\n-- loop.yaml --\n"+secret+"  {% for key in keys %}\n  {{ key }}: x\n  {% endfor %}\n"+
		"-- broken.yaml --\n"+secret+"  a: '{{ b }}'\n c: d\n-- pod.yaml --\n"+strings.Replace(pod("a"), "{name: a}", "\n  name: {{NAME}}", 1))
	expectAccount(t, loadAll(Options{}), "problem broken.yaml", "problem pod.yaml", "!secret.yaml", "!loop.yaml")
	expectAccount(t, Load(t.Context(), []string{"secret.yaml"}, Options{}), "problem secret.yaml")
}

func TestTektonsGitResolverFindsAFileOfThisRepository(t *testing.T) {
	run := func(name, url, revision string) string {
		return fmt.Sprintf("---\n{apiVersion: tekton.dev/v1, kind: TaskRun, metadata: {name: %s}, spec: {serviceAccountName: %[1]s, taskRef: {resolver: git, params: "+
			"[{name: url, value: '%s'}, {name: revision, value: %s}, {name: pathInRepo, value: tasks/build.yaml}]}}}\n", name, url, revision)
	}
	inTree(t, "-- .git/config --\n[remote \"origin\"]\n\turl = git@git.invalid:team/ci.git\n"+
		"-- tasks/build.yaml --\n{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: build}, spec: {steps: [{name: a, image: a}]}}\n-- runs.yaml --\n"+
		run("own", "https://git.invalid/team/ci", "main")+run("pinned", "https://git.invalid/team/ci", "v1.0")+run("other", "https://git.invalid/team/other", "main"))
	expect(t, loadAll(Options{}), "Task/build project tasks/build.yaml:1", "TaskRun/own project runs.yaml:2",
		"not-rendered runs.yaml:4 TaskRun/pinned", "not-rendered runs.yaml:6 TaskRun/other")
}

func TestARunWithNoNameIsNotDroppedInSilence(t *testing.T) {
	expect(t, loadText("{apiVersion: tekton.dev/v1, kind: TaskRun, metadata: run, spec: {taskRef: {name: build}}}"), "problem -:1: TaskRun: metadata.name is missing")
}
