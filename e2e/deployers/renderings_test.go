//go:build e2e

package deployers

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/source"
)

// podsIn returns the pod templates of a target, by workload. All of it must have been judged.
func podsIn(t *testing.T, target string, options source.Options) map[string]corev1.PodTemplateSpec {
	t.Helper()
	inv := source.Load(t.Context(), []string{target}, options)
	if len(inv.Problems)+len(inv.Coverage.NotJudged) > 0 || len(inv.Workloads) == 0 {
		t.Fatalf("%s has %d workloads: %v %v", target, len(inv.Workloads), inv.Problems, inv.Coverage.NotJudged)
	}
	pods := map[string]corev1.PodTemplateSpec{}
	for _, w := range inv.Workloads {
		pods[w.Namespace+"/"+w.String()] = w.Template
	}
	return pods
}

func expectSamePods(t *testing.T, printed string, own map[string]corev1.PodTemplateSpec) {
	t.Helper()
	if diff := cmp.Diff(podsIn(t, source.Stdin, source.Options{Stdin: strings.NewReader(printed)}), own); diff != "" {
		t.Errorf("(-real +sccfit):\n%s", diff)
	}
}

// useOwnHelmHome keeps the machine's repositories, logins and caches out of a test.
func useOwnHelmHome(t *testing.T) {
	t.Helper()
	for _, variable := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, t.TempDir())
	}
}

func TestChartsRenderAsInHelm(t *testing.T) {
	helms := map[int]string{3: "helm3", 4: "helm4"}
	rig.Need(t, helms[3], helms[4])
	for major, helm := range helms {
		t.Run(helm, func(t *testing.T) {
			useOwnHelmHome(t)
			unpack(t, "renderings.txtar")
			settings := [][]string{{"tags.extra=false"}, {"tags.extra=true", "main.enabled=false", "global.tag=set"}}
			var own []map[string]corev1.PodTemplateSpec
			for _, set := range settings { // before Helm fills charts/
				own = append(own, podsIn(t, "shop", source.Options{Helm: major, Values: []string{"shop/values-prod.yaml"}, Set: set, APIVersions: []string{"mesh.example/v1"}}))
			}
			run(t, helm, "dependency", "build", "db")
			run(t, helm, "dependency", "build", "shop")
			for i, set := range settings {
				printed := run(t, helm, "template", "shop", "shop", "--namespace=project", "--values=shop/values-prod.yaml", "--set="+strings.Join(set, ","),
					"--api-versions=security.openshift.io/v1,mesh.example/v1", "--kube-version=1.33.0")
				expectSamePods(t, printed, own[i])
			}
		})
	}
}

func TestKustomizationsRenderAsInKustomize(t *testing.T) {
	rig.Need(t, "kustomize", "helm3", "git")
	useOwnHelmHome(t)
	unpack(t, "renderings.txtar")
	remote := commitAll(t, "lib", "v1.0.0")
	write(t, "overlay/kustomization.yaml", strings.ReplaceAll(read(t, "overlay/kustomization.yaml"), "REMOTE", remote))
	run(t, "helm3", "dependency", "build", "db")
	options := source.Options{Unrestricted: true, Helm: 3}
	options.Repositories.FetchGit, options.Repositories.CacheDir = true, t.TempDir()
	flags := []string{"--enable-helm", "--helm-command=helm3", "--load-restrictor=LoadRestrictionsNone"}
	expectSamePods(t, run(t, "kustomize", slices.Concat([]string{"build", "overlay"}, flags)...), podsIn(t, "overlay", options))
}
