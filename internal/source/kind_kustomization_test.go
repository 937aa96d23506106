package source

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sccfit/sccfit/internal/source/repository"
)

// account is summary, with the reason and the way forward for each thing that was not judged.
func account(inv *Inventory) string {
	lines := summary(inv)
	for _, n := range inv.Coverage.NotJudged {
		lines = append(lines, fmt.Sprintf("stop: %s; %s", n.Reason, n.Settle))
	}
	return strings.Join(lines, "\n")
}

// expectAccount wants each text to be in the account, or with "!" before it to be absent.
func expectAccount(t *testing.T, inv *Inventory, texts ...string) {
	t.Helper()
	got := account(inv)
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(got, wanted) == absent {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

func TestKustomizationsThatCannotBeRendered(t *testing.T) {
	for name, test := range map[string]struct{ files, want string }{
		"a cycle":        {"resources: [../b]\n-- b/kustomization.yaml --\nresources: [../a]", "cycle detected"},
		"a bomb":         {"resources: [b.yaml]\n-- a/b.yaml --\n" + aliasBomb(), "aliases expand"},
		"a bad patch":    {"patches: [{patch: 'stringData: {password: hunter2}'}]", "unable to parse"},
		"a file outside": {"resources: [../b.yaml]\n-- b.yaml --\n" + web, "pass --load-restrictor LoadRestrictionsNone"},
		"a bad generator beside a missing secret": {
			"secretGenerator: [{name: s, envs: [gone.env]}]\nconfigMapGenerator: [{name: c, behavior: merge}]", "cannot merge or replace",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, "-- a/kustomization.yaml --\n"+test.files)
			expectAccount(t, loadAll(Options{}), "problem a/kustomization.yaml", test.want, "!hunter2")
		})
	}
}

func TestAMissingPieceCostsOnlyWhatDependsOnIt(t *testing.T) {
	const patchOf = "{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {spec: {hostPID: true}}}}'}"
	patches := fmt.Sprintf("\npatches:\n- "+patchOf+"\n- "+patchOf, "theirs", "web")
	for name, test := range map[string]struct {
		settings string
		want     []string
	}{
		"a resource": {"resources: [web.yaml, secret.yaml]" + patches, []string{"stop: secret.yaml, under resources, is not there", "the item on line 3, under patches, cannot be applied", "!line 4"}},
		"a base": {
			"resources: [web.yaml, 'https://me:hunter2@git.invalid/team/lib//base?ref=v1']\nreplicas: [{name: theirs, count: 2}]" + patches,
			[]string{"pass --remote-bases, or --source https://git.invalid/team/lib=DIR", "theirs, under replicas", "!hunter2"},
		},
		"a component": {"resources: [web.yaml]\ncomponents: [git@git.invalid:team/lib.git/root]" + patches, []string{"the repository git@git.invalid:team/lib.git was not fetched"}},
		"a patch":     {"resources: [web.yaml]\npatchesStrategicMerge: [gone.yaml]" + patches, []string{"gone.yaml, under patchesStrategicMerge, is not there"}},
		"a plugin":    {"resources: [web.yaml]\ngenerators: [g.yaml]" + patches + "\n-- g.yaml --\n{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: g}}", []string{"the plugin ksops was not run"}},
		"a chart":     {"resources: [web.yaml]\nhelmCharts: [{name: redis, repo: 'https://charts.invalid'}]" + patches, []string{"pass --remote-charts"}},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, "-- web.yaml --\n"+web+"-- kustomization.yaml --\n"+test.settings)
			inv := loadAll(Options{})
			if expectAccount(t, inv, append(test.want, "!problem")...); len(inv.Workloads) != 1 || !inv.Workloads[0].Template.Spec.HostPID {
				t.Errorf("the patch that needs nothing was not applied:\n%s", account(inv))
			}
		})
	}
}

func TestABaseThatHasOnlyAMissingChartCostsOnlyItself(t *testing.T) {
	inTree(t, "-- base/kustomization.yaml --\nhelmCharts: [{name: redis, repo: 'https://charts.invalid'}]\n"+
		"-- prod/web.yaml --\n"+web+"-- prod/kustomization.yaml --\nresources: [../base, web.yaml]")
	expectAccount(t, loadAll(Options{}), "Deployment/web", "pass --remote-charts", "!problem")
}

func TestWhatAGeneratorHoldsIsUnknownWithoutItsFile(t *testing.T) {
	const kustomization = "-- web.yaml --\n" + web + `-- kustomization.yaml --
resources: [web.yaml]
secretGenerator: [{name: login, envs: [secret.env], literals: [user=shop]}, {name: whole, literals: [a=b]}]
configMapGenerator: [{name: ids, files: [uid=private/uid]}]
generatorOptions: {disableNameSuffixHash: true}
`
	inTree(t, kustomization)
	inv := loadAll(Options{})
	expectAccount(t, inv, "Deployment/web", "secret.env is not there", "private/uid is not there", "!stop", "!problem")
	if objects := inv.AllObjects(); len(objects.SecretKeys) != 1 || len(objects.ConfigMaps) != 0 {
		t.Errorf("these count as known: %v, %v", objects.SecretKeys, objects.ConfigMaps)
	}
	inTree(t, kustomization+`replacements:
- source: {kind: ConfigMap, name: ids, fieldPath: data.uid}
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.securityContext.runAsUser]}]`)
	expectAccount(t, loadAll(Options{}), "Deployment/web", "under replacements, cannot be applied")
}

func TestAnUnrestrictedKustomization(t *testing.T) {
	inTree(t, "-- a/kustomization.yaml --\nresources: [../b.yaml]\n-- b.yaml --\n"+web)
	expect(t, loadAll(Options{Unrestricted: true}), "Deployment/web project b.yaml:1 overlay a")
}

func TestRemoteBasesComeFromStandIns(t *testing.T) {
	for _, reference := range []string{
		"https://github.com/team/lib//base?ref=v1", "github.com/team/lib/base", "git@github.com:team/lib.git/base", "ssh://git@github.com/Team/lib.git//base?ref=main&timeout=90",
		"git::https://github.com/team/lib.git/base", "https://raw.githubusercontent.com/team/lib/v1/base/web.yaml", "https://github.com/team/lib/base/web.yaml",
	} {
		inTree(t, "-- lib/base/kustomization.yaml --\nresources: [web.yaml]\n-- lib/base/web.yaml --\n"+web+"-- app/kustomization.yaml --\nresources: ['"+reference+"']")
		standIn := repository.Options{StandIns: []repository.StandIn{{URL: "https://github.com/team/lib.git", Dir: "lib"}}}
		expect(t, Load(t.Context(), []string{"app"}, Options{Repositories: standIn}), "Deployment/web project lib/base/web.yaml:1 overlay app")
	}
}

func TestNothingIsFetchedUnlessAskedFor(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(pod("remote")))
	}))
	defer server.Close()
	url, cache := server.URL+"/pod.yaml", t.TempDir()
	for _, kustomization := range []string{
		"patches: [{path: '" + url + "'}]",
		"Resources: ['" + url + "']",
		"configMapGenerator: [{name: c, files: ['key=" + url + "']}]",
		"transformers: [t.yaml]\n-- t.yaml --\n{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: '" + url + "'}",
		"helmCharts: [{name: c, valuesFile: '" + url + "'}]",
		"resources: [web.yaml, '" + url + "']\n-- web.yaml --\n" + web,
	} {
		inTree(t, "-- kustomization.yaml --\n"+kustomization)
		for _, options := range []repository.Options{{CacheDir: cache}, {CacheDir: cache, FetchGit: true, Offline: true}} {
			if inv := loadAll(Options{Repositories: options}); requests.Load() > 0 || len(inv.Problems)+len(inv.Coverage.NotJudged)+len(inv.Notes) != 1 {
				t.Fatalf("%s: %d requests, and %s", kustomization, requests.Load(), account(inv))
			}
		}
	}
	expectAccount(t, loadAll(Options{Repositories: repository.Options{CacheDir: cache, FetchGit: true}}), "Pod/remote", "Deployment/web", "!stop")
	expectAccount(t, loadAll(Options{Repositories: repository.Options{CacheDir: cache}}), "Pod/remote", "was taken from the cache")
	if requests.Load() != 1 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestAKustomizationInflatesItsCharts(t *testing.T) {
	inTree(t, userChart("charts/shop", "shop", "1.0.0")+`-- kustomization.yaml --
namespace: store
helmCharts: [{name: shop, releaseName: live, valuesFile: values-live.yaml, valuesInline: {tag: inline}}]
patches: [{target: {kind: Pod}, patch: '- {op: add, path: /spec/hostPID, value: true}'}]
-- values-live.yaml --
{tag: file, securityContext: {runAsUser: 7}}`)
	inv := loadAll(Options{})
	expect(t, inv, "Pod/live-shop store kustomization.yaml overlay .")
	if spec := inv.Workloads[0].Template.Spec; spec.Containers[0].Image != "shop:inline" || *spec.SecurityContext.RunAsUser != 7 || !spec.HostPID {
		t.Errorf("got %+v", spec)
	}
}

func TestAnOverlayThatNothingDeploysHidesNoPrivilege(t *testing.T) {
	inTree(t, `-- app/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: agent}, spec: {hostPID: true, containers: [{name: app, image: app}]}}
-- app/openshift/kustomization.yaml --
# sccfit: on OpenShift, deploy this in place of what it builds on.
resources: [../pod.yaml]
patches: [{target: {kind: Pod}, patch: '- {op: remove, path: /spec/hostPID}'}]`)
	expectAccount(t, loadAll(Options{}), "stop: nothing in the scan deploys app/openshift in its place, and without that Pod/agent shares the node's namespaces")
	expectAccount(t, Load(t.Context(), []string{".", "app/openshift"}, Options{}), "Pod/agent", "!stop")
}
