package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/source/repository"
)

// userChart has one pod, with the security context and the tag that the values give.
func userChart(dir, name, version string, dependencies ...string) string {
	heading := fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\ndependencies:", name, version)
	metadata := strings.Join(append([]string{heading}, dependencies...), "\n- ") + "\n"
	return fmt.Sprintf(`-- %[1]s/Chart.yaml --
%[2]s-- %[1]s/values.yaml --
securityContext: {runAsUser: 1001, runAsNonRoot: true}
-- %[1]s/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: "{{ .Release.Name }}-{{ .Chart.Name }}"}
spec:
  securityContext: {{ toJson .Values.securityContext }}
  containers: [{name: app, image: "{{ .Chart.Name }}:{{ .Values.tag | default .Chart.Version }}"}]
`, dir, metadata)
}

func imagesOf(inv *Inventory) (images []string) {
	for _, w := range inv.Workloads {
		images = append(images, w.Template.Spec.Containers[0].Image)
	}
	return images
}

func TestWhereADependencyComesFrom(t *testing.T) {
	const db = "{name: db, version: 1.x.x, repository: 'oci://charts.invalid/team'%s}"
	app := userChart("charts/app", "app", "1.0.0", fmt.Sprintf(db, ""))
	standIn := func(url, dir string) []repository.StandIn { return []repository.StandIn{{URL: url, Dir: dir}} }
	for name, test := range map[string]struct {
		files    string
		standIns []repository.StandIn
		images   string
		want     []string
	}{
		"nowhere":   {app, nil, "[app:1.0.0]", []string{"stop: it depends on db", "pass --remote-charts, or --source oci://charts.invalid/team=DIR"}},
		"beside":    {app + userChart("charts/db", "db", "1.2.0"), nil, "[db:1.2.0 app:1.0.0]", []string{"charts/db, which is version 1.2.0, was taken for the chart db 1.x.x", "!stop"}},
		"too new":   {app + userChart("charts/db", "db", "2.0.0"), nil, "[app:1.0.0]", []string{"charts/db is version 2.0.0", "--source oci://charts.invalid/team/db=charts/db"}},
		"a wrapper": {app + userChart("charts/db", "db", "1.0.0", fmt.Sprintf(db, "")), nil, "[app:1.0.0]", []string{"stop: it depends on db"}},
		"the highest in a stand-in": {
			app + userChart("s/a", "db", "1.2.0") + userChart("s/b", "db", "1.10.0") + userChart("s/c", "db", "2.0.0"), standIn("charts.invalid/team/", "s"), "[db:1.10.0 app:1.0.0]", []string{"!stop"},
		},
		"the locked one": {
			app + userChart("s/a", "db", "1.2.0") + userChart("s/b", "db", "1.10.0") + "-- charts/app/Chart.lock --\ndependencies: [{name: db, version: 1.2.0}]\n",
			standIn("oci://charts.invalid/team", "s"), "[db:1.2.0 app:1.0.0]", []string{"!stop"},
		},
		"another version, by its own name, under two aliases, with one off": {
			userChart("charts/app", "app", "1.0.0", fmt.Sprintf(db, ", alias: main"), fmt.Sprintf(db, ", alias: spare, tags: [extra]")) + userChart("s", "db", "2.0.0") +
				"-- charts/app/values.yaml --\ntags: {extra: false}\n",
			standIn("oci://charts.invalid/team/db", "s"), "[main:2.0.0 app:1.0.0]", []string{"was judged in place of the chart db 1.x.x", "subchart spare (tags.extra=true)", "!stop"},
		},
		"for an unpacked subchart": {
			userChart("charts/app", "app", "1.0.0") + userChart("charts/app/charts/mid", "mid", "1.0.0", fmt.Sprintf(db, "")) + userChart("s", "db", "1.0.0"),
			standIn("oci://charts.invalid/team", "s"), "[db:1.0.0 mid:1.0.0 app:1.0.0]", []string{"!stop"},
		},
		"a path that is not there": {userChart("charts/app", "app", "1.0.0", "{name: db, version: 1.0.0, repository: 'file://../db'}"), nil, "[app:1.0.0]", []string{"charts/db is not there"}},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, test.files)
			t.Setenv("HELM_CACHE_HOME", t.TempDir())
			inv := Load(t.Context(), []string{"charts/app"}, Options{Repositories: repository.Options{StandIns: test.standIns}})
			if expectAccount(t, inv, append(test.want, "!problem")...); fmt.Sprint(imagesOf(inv)) != test.images {
				t.Errorf("got %v, want %s", imagesOf(inv), test.images)
			}
		})
	}
}

func TestAValuesFileReachesOnlyItsOwnChart(t *testing.T) {
	for file, want := range map[string]string{
		"shop/values-prod.yaml": "[blog:1.0.0 shop:given]", "envs/values-blog-prod.yaml": "[blog:given shop:1.0.0]", "envs/shop/eu.yaml": "[blog:1.0.0 shop:given]",
		"envs/prod.yaml": "[blog:given shop:given]",
	} {
		inTree(t, userChart("blog", "blog", "1.0.0")+userChart("shop", "shop", "1.0.0")+"-- "+file+" --\ntag: given")
		if got := fmt.Sprint(imagesOf(loadAll(Options{Values: []string{file}}))); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
	expectAccount(t, loadAll(Options{}), "!every chart")
}

func TestWhatTheValuesSwitchOffIsListed(t *testing.T) {
	guarded := func(name, condition string) string {
		return "-- shop/templates/" + name + ".yaml --\n{{- if " + condition + " }}\n" + pod(name) + "{{- end }}\n"
	}
	inTree(t, userChart("shop", "shop", "1.0.0")+guarded("a", ".Values.a.enabled")+guarded("b", `and (not $.Values.lean) (eq .Values.mode "full") .Values.a`)+
		guarded("c", `include "c" .`)+guarded("d", ".Values.d")+`-- shop/templates/_c.tpl --
{{ define "c" }}{{ end }}
-- shop/values.yaml --
{a: {enabled: false}, lean: true, mode: small, d: false}
-- shop/values-prod.yaml --
d: true`)
	expectAccount(t, loadAll(Options{}), "Pod/d", "!stop",
		"not judged: Pod in templates/a.yaml (a.enabled=true); Pod in templates/b.yaml (lean=false,mode=full); Pod in templates/c.yaml", "!templates/d.yaml (")
}

func TestASeparatorThatRunsIntoTheNextDocument(t *testing.T) {
	inTree(t, userChart("shop", "shop", "1.0.0")+"-- shop/templates/two.yaml --\n"+pod("a")+"---\n{{- if true -}}\n"+pod("b")+"{{ end }}")
	expectAccount(t, loadAll(Options{}), "Pod/a", "Pod/b", "!problem")
}

func TestANullThatHelm3And4ReadDifferently(t *testing.T) {
	inTree(t, "-- top/Chart.yaml --\n{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0}]}\n"+
		"-- top/values.yaml --\nsub: {securityContext: {runAsUser: null}}\n"+userChart("top/charts/sub", "sub", "1.0.0"))
	for helm, want := range map[int]string{0: "[true false]", 3: "[false]", 4: "[true]"} {
		var keepsUser []bool
		for _, w := range loadAll(Options{Helm: helm}).Workloads {
			keepsUser = append(keepsUser, w.Template.Spec.SecurityContext.RunAsUser != nil)
		}
		if fmt.Sprint(keepsUser) != want {
			t.Errorf("under %d: got %v, want %s", helm, keepsUser, want)
		}
	}
	expectAccount(t, loadAll(Options{}), "chart top under Helm 3", "set sub.securityContext.runAsUser to null")
}

func TestAChartIsJudgedPastWhatStopsHelm(t *testing.T) {
	files := userChart("shop", "shop", "1.0.0") + `-- shop/templates/secret.yaml --
{{ $_ := required "give a password" .Values.password }}
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {p: {{ b64enc .Values.password | quote }} }}
-- shop/templates/job.yaml --
{{ if not .Values.host }}{{ fail "give a host" }}{{ end }}
`
	inTree(t, files)
	expectAccount(t, loadAll(Options{}), "Pod/shop-shop", "give a password; pass --set password=VALUE", "cannot render templates/job.yaml", "give a host", "!cannot render templates/secret.yaml")
	inTree(t, files+"-- shop/values-prod.yaml --\n{host: h, password: p}")
	expect(t, loadAll(Options{}), "Pod/shop-shop project shop/templates/pod.yaml:2 chart shop with values-prod.yaml")
}

func TestValuesThatNothingUsesHideNoPrivilege(t *testing.T) {
	inTree(t, userChart("shop", "shop", "1.0.0")+`-- shop/values-openshift.yaml --
openshift: true
-- shop/templates/agent.yaml --
{{ if not .Values.openshift }}
{apiVersion: v1, kind: Pod, metadata: {name: agent}, spec: {containers: [{name: app, image: app, securityContext: {privileged: true}}]}}
{{ end }}`)
	expectAccount(t, loadAll(Options{}), "without them Pod/agent is privileged; if it is installed with them, pass --values shop/values-openshift.yaml")
	expectAccount(t, loadAll(Options{Values: []string{"shop/values-openshift.yaml"}}), "!stop")
}
