package source

import (
	"context"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      securityContext:
        runAsUser: 1001
        fsGroup: 1001
      containers: [{name: app, image: app}]
`

const overlays = `
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
` + web + `-- root/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{path: root.yaml}]}
-- root/root.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {securityContext: {runAsUser: 0}}}}
-- dev/kustomization.yaml --
bases: [../base]
resources: [account.yaml]
components: [../root]
commonLabels: {stage: dev}
-- dev/account.yaml --
{apiVersion: v1, kind: ServiceAccount, metadata: {name: only-in-dev}}
-- prod/kustomization.yaml --
resources: [../base]
namespace: shop
namePrefix: prod-
patchesStrategicMerge: [host.yaml]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: replace, path: /spec/template/spec/securityContext/fsGroup, value: 7}
-- prod/host.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostPID: true}}}}
-- shared.yaml --
{apiVersion: v1, kind: ServiceAccount, metadata: {name: shared}}
`

func loadAll(opts Options) *Inventory { return Load(context.Background(), []string{"."}, opts) }

func TestEachLeafIsRenderedOnce(t *testing.T) {
	inTree(t, overlays)
	expect(t, loadAll(Options{}),
		"Deployment/web project base/web.yaml:1 overlay dev", "Deployment/prod-web shop base/web.yaml:1 overlay prod")
	expect(t, Load(t.Context(), []string{"base/kustomization.yaml"}, Options{}), "Deployment/web project base/web.yaml:1 overlay base")
}

func TestAUnitKeepsItsObjectsToItself(t *testing.T) {
	inTree(t, overlays)
	var got []string
	for _, scope := range loadAll(Options{}).Scopes() {
		if len(scope.Workloads) == 0 {
			continue
		}
		for _, account := range scope.WholePolicy().ServiceAccounts {
			got = append(got, scope.Workloads[0].Name+" sees "+account.Name)
		}
	}
	if want := "web sees shared, web sees only-in-dev, prod-web sees shared"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAFieldIsLocatedWhereItWasLastSet(t *testing.T) {
	inTree(t, overlays)
	workloads, ids := loadAll(Options{}).Workloads, result.NewPath("spec", "securityContext")
	for want, got := range map[string]result.Source{
		"root/root.yaml:4":          workloads[0].Origin.Locate(ids.Child("runAsUser")),
		"base/web.yaml:8":           workloads[1].Origin.Locate(ids.Child("runAsUser")),
		"prod/kustomization.yaml:8": workloads[1].Origin.Locate(ids.Child("fsGroup")),
		"prod/host.yaml:1":          workloads[1].Origin.Locate(result.NewPath("spec", "hostPID")),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const shopChart = `
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
- {name: db, version: 1.0.0, alias: store, condition: store.enabled}
- {name: cache, version: 1.0.0, repository: "https://charts.invalid", condition: cache.enabled}
- {name: names, version: 1.0.0, repository: "file://../names"}
-- chart/values.yaml --
{tag: default, store: {enabled: true}, cache: {enabled: false}}
-- chart/templates/web.yaml --
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "name" . }}
  annotations:
    helm.sh/hook: pre-install
    seen: {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "security.openshift.io/v1" }} {{ (genCA "ca" 1).Cert }}
spec:
  containers:
    - name: app
      image: app:{{ .Values.tag }}
-- chart/templates/test.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}
-- chart/templates/NOTES.txt --
Not: YAML: at all
-- chart/charts/db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- chart/charts/db/templates/db.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: db, image: db}]}}
-- names/Chart.yaml --
{apiVersion: v2, name: names, version: 1.0.0, type: library}
-- names/templates/_name.tpl --
{{ define "name" }}{{ .Release.Name }}-web{{ end }}
-- prod.yaml --
{tag: prod, store: {enabled: false}}
`

const testHookNote = "problem chart/templates/test.yaml:1: Pod/test: spec.containers is missing or empty, so there is no pod to judge"

const cacheIsOff = "note chart/Chart.yaml: the values switch these off, so they were not judged: subchart cache (cache.enabled=true)"

func TestChart(t *testing.T) {
	inTree(t, shopChart)
	inv := loadAll(Options{OpenShift: "4.16"})
	expect(t, inv, "Pod/db project chart/charts/db/templates/db.yaml:1 chart chart", "Pod/shop-web project chart/templates/web.yaml:2 chart chart", testHookNote, cacheIsOff)
	w := inv.Workloads[1]
	if got := w.Template.Annotations["seen"]; got != "29 true generated" {
		t.Errorf("the template saw %q", got)
	}
	if got := w.Origin.Locate(result.NewPath("spec").Item("containers", "app").Child("image")); got.Line != 11 {
		t.Errorf("the image is at %s", got)
	}

	inv = loadAll(Options{Values: []string{"prod.yaml"}, Set: []string{"cache.enabled=true"}, Release: "live"})
	expect(t, inv, "Pod/live-web project chart/templates/web.yaml:2 chart chart",
		testHookNote, "not-rendered chart/Chart.yaml",
		"note chart/Chart.yaml: the values switch these off, so they were not judged: subchart store (store.enabled=true)")
	if got := inv.Workloads[0].Template.Spec.Containers[0].Image; got != "app:prod" {
		t.Errorf("the image is %s", got)
	}
}

func application(name, source string) string {
	return "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\n" +
		"spec: {destination: {namespace: " + name + "}, " + source + "}\n"
}

func TestApplications(t *testing.T) {
	inTree(t, shopChart+`-- .git/config --
[remote "origin"]
	url = git@git.invalid:team/gitops.git
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
`+web+"-- plain/pod.yaml --\n"+pod("plain")+"-- plain/below/pod.yaml --\n"+pod("below")+"-- root.yaml --\n"+
		application("root", "source: {path: apps, repoURL: 'https://git.invalid/team/gitops'}")+"-- apps/all.yaml --\n"+
		application("a", "sources: [{ref: values}, {path: chart, helm: {valueFiles: [$values/prod.yaml], parameters: [{name: tag, value: 'v1'}]}}]")+
		application("b", "source: {path: base, kustomize: {nameSuffix: -b, images: ['app=mirror:5000/app:2']}}")+
		application("c", "source: {path: plain}")+
		application("d", "source: {path: plain, repoURL: 'https://git.invalid/team/other.git'}"))
	inv := loadAll(Options{})
	expect(t, inv,
		"Pod/below project plain/below/pod.yaml:1",
		"Pod/a-web a chart/templates/web.yaml:2 application a",
		"Deployment/web-b b base/web.yaml:1 application b",
		"Pod/plain c plain/pod.yaml:1 application c",
		"not-rendered apps/all.yaml:17 Application/d",
		cacheIsOff+"; subchart store (store.enabled=true)",
		"note apps/all.yaml:2: Application/a: it never runs these hooks of its chart, so they were not judged: Pod/test")
	for i, want := range []string{"app:v1", "mirror:5000/app:2"} {
		if got := inv.Workloads[i+1].Template.Spec.Containers[0].Image; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTemplateWithABuild(t *testing.T) {
	inTree(t, `
-- src/Dockerfile --
FROM scratch
-- deploy/template.yaml --
apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: shop}
parameters:
- {name: NAME, value: web}
- {name: UID, value: "26"}
- {name: GID, required: true}
objects:
- apiVersion: v1
  kind: DeploymentConfig
  metadata: {name: "${NAME}", namespace: dropped}
  spec:
    triggers: [{imageChangeParams: {containerNames: [app], from: {kind: ImageStreamTag, name: "${NAME}:1"}}}]
    template:
      spec:
        securityContext: {runAsUser: "${{UID}}", fsGroup: "${{GID}}"}
        containers: [{name: app, image: " "}]
- apiVersion: v1
  kind: RoleBinding
  metadata: {name: old}
  roleRef: {name: "system:openshift:scc:anyuid"}
  groupNames: ["system:serviceaccounts"]
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  metadata: {name: web}
  spec: {source: {contextDir: src}, strategy: {dockerStrategy: {}}, output: {to: {kind: ImageStreamTag, name: "${NAME}:1"}}}
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  metadata: {name: inline}
  spec: {source: {dockerfile: FROM scratch}, strategy: {type: Docker}, output: {to: {kind: DockerImage, name: inline}}}
`)
	const image = "image-registry.openshift-image-registry.svc:5000/project/api:1"
	inv := loadAll(Options{Params: []string{"NAME=api"}})
	expect(t, inv, "DeploymentConfig/api project deploy/template.yaml:9 template shop",
		"build src/Dockerfile in src ["+image+"]", "build deploy/template.yaml in  [inline]",
		"note deploy/template.yaml:7: Template/shop: the parameter GID has no value; give it one with --param GID=VALUE")
	w := inv.Workloads[0]
	if spec := w.Template.Spec; *spec.SecurityContext.RunAsUser != 26 || spec.Containers[0].Image != image || len(w.Placeholders) != 1 {
		t.Errorf("got %+v", w)
	}
	if binding := inv.Scopes()[0].WholePolicy().RoleBindings[0]; binding.RoleRef.Kind != "ClusterRole" || binding.Subjects[0].Kind != "Group" {
		t.Errorf("got %+v", binding)
	}
}

func TestGitignore(t *testing.T) {
	var archive strings.Builder
	archive.WriteString("-- .git/HEAD --\n-- .gitignore --\n*.gen.yaml\nbuild/\n/top.yaml\n!keep.gen.yaml\na/**/deep.yaml\n-- a/.gitignore --\n!again.gen.yaml\n")
	for _, name := range []string{"top", "a/top", "a/x.gen", "a/keep.gen", "a/again.gen", "a/build/x", "a/b/c/deep", "a/deep"} {
		archive.WriteString("-- " + name + ".yaml --\n" + pod("p"))
	}
	inTree(t, archive.String())
	want := []string{"Pod/p project a/again.gen.yaml:1", "Pod/p project a/keep.gen.yaml:1", "Pod/p project a/top.yaml:1"}
	expect(t, loadAll(Options{}), want...)
	expect(t, Load(t.Context(), []string{"a", "./a/"}, Options{}), want...)
	expect(t, Load(t.Context(), []string{"top.yaml"}, Options{}), "Pod/p project top.yaml:1")
}

func TestANamedManifestBringsTheDockerfileThatFixWroteBesideIt(t *testing.T) {
	inTree(t, "-- deploy/web.yaml --\n"+web+"-- deploy/app.Dockerfile --\n"+DerivedMark+"app\nFROM app\n-- deploy/other.Dockerfile --\nFROM other\n")
	builds := Load(t.Context(), []string{"deploy/web.yaml"}, Options{}).Builds
	if len(builds) != 1 || builds[0].Dockerfile != "deploy/app.Dockerfile" || builds[0].Replaces != "app" {
		t.Errorf("got %+v", builds)
	}
}
