//go:build e2e

package cluster_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/e2e/rig"
)

// paste runs commands in a shell that has these variables, and otherwise knows no cluster. It returns what they say on standard error.
func (s *server) paste(t *testing.T, commands string, works bool, variables ...string) string {
	t.Helper()
	shell := exec.Command("sh")
	shell.Env, shell.Stdin = append(append(s.environment(), "KUBECONFIG="+os.DevNull), variables...), strings.NewReader(commands)
	outcome := rig.Run(t, shell)
	if (outcome.Status == 0) != works {
		t.Errorf("%+v, from:\n%s", outcome, commands)
	}
	return outcome.Stderr
}

// refused pastes commands that must stop with these words, and change nothing.
func (s *server) refused(t *testing.T, commands, words string, variables ...string) {
	t.Helper()
	before := s.versions(t)
	if said := s.paste(t, commands, false, variables...); !strings.Contains(said, words) || s.versions(t) != before {
		t.Errorf("want %q and no change, from:\n%s\n%s", words, commands, said)
	}
}

// versions changes whenever something that a fix may touch does.
func (s *server) versions(t *testing.T) string {
	var all strings.Builder
	for _, kind := range [][3]string{
		{"apps/v1", "Deployment", "shop"}, {"v1", "ServiceAccount", "shop"}, {"v1", "ConfigMap", "shop"}, {rbacV1, "Role", "shop"}, {rbacV1, "RoleBinding", "shop"},
		{"v1", "Namespace"}, {sccV1, "SecurityContextConstraints"},
	} {
		list, err := s.collection(kind[0], kind[1], kind[2]).List(t.Context(), metav1.ListOptions{})
		check(t, err)
		for _, item := range list.Items {
			all.WriteString(item.GetResourceVersion() + " ")
		}
	}
	return all.String()
}

// fix returns the commands that a user gets.
func (s *server) fix(t *testing.T, user, arguments string, patterns ...string) string {
	t.Helper()
	return s.expect(t, 0, "fix --context "+user+" "+arguments, patterns...).Stdout
}

// as is the shell of someone who takes the administrator's part in that context.
func (s *server) as(context string) []string {
	return []string{"KUBECONFIG=" + s.path("kubeconfig"), "ADMIN_CONTEXT=" + context}
}

func (s *troubled) commands(t *testing.T) {
	rig.Must(t, s.oc("create", "clusterrolebinding", "admins", "--clusterrole=cluster-admin", "--user=admin"))
	const fixedUID, clock = "securityContext: {runAsUser: 500}", "securityContext: {capabilities: {add: [SYS_TIME]}}"

	// A patch alone. The shell's current context is root's, which a viewer's commands must not fall back on.
	s.deploy("patched", "", fixedUID)
	s.refused(t, s.fix(t, "viewer", "deploy/patched", "You may not make these changes"), "set ADMIN_CONTEXT", s.as("")...)
	s.paste(t, s.fix(t, "editor", "deploy/patched", "-n shop .* --context=editor --kubeconfig=/"), true)
	s.expect(t, 0, "scan deploy/patched", "READY")

	// A custom SCC, its grant, the namespace's labels and a patch.
	const custom = " --no-images --remedy custom-scc"
	s.deploy("clock", "", clock)
	s.refused(t, s.fix(t, "viewer", "deploy/clock"+custom), "Forbidden", s.as("viewer")...)
	s.refused(t, s.fix(t, "owner", "deploy/clock"+custom), "part 1 is not done", s.as("owner")...)
	script := s.fix(t, "editor", "deploy/clock"+custom, "for a cluster administrator.*oc label namespace.*kind: SecurityContextConstraints.*for you.*oc patch")
	s.refused(t, script, "part 1 is not done")
	rig.Must(t, s.oc("config", "set-cluster", "other", "--server="+s.config.Host+"/other"))
	rig.Must(t, s.oc("config", "set-context", "elsewhere", "--cluster=other", "--user=admin"))
	s.refused(t, script, "set ADMIN_CONTEXT", s.as("elsewhere")...)
	first, second, _ := strings.Cut(script, "\n)\n")
	s.paste(t, first+"\n)\n", true, s.as("admin")...)
	s.paste(t, second, true)
	s.expect(t, 0, "scan deploy/clock --no-images --max-privilege privileged", "ADMITTED")

	s.deploy("alarm", "", "securityContext: {capabilities: {add: [WAKE_ALARM]}}")
	s.paste(t, s.fix(t, "admin", "deploy/alarm --kubeconfig kubeconfig"+custom, "!Part 1", "--context=admin --kubeconfig=/"), true)
	s.expect(t, 0, "scan deploy/alarm --no-images --max-privilege privileged", "ADMITTED")
}

func (s *troubled) storedObjects(t *testing.T) {
	// A patch of what has changed since is refused, which keeps the grant from being made too.
	s.deploy("moved", "", "securityContext: {runAsUser: 500}")
	script := s.fix(t, "root", "deploy/moved --no-images --remedy nonroot")
	rig.Must(t, s.oc("patch", "deploy/moved", "-p", `{"spec":{"template":{"metadata":{"annotations":{"added":"since"}}}}}`))
	s.refused(t, script, "run fix again")

	// The pin of --scc is only supposed, so it is not in the object that is patched.
	s.putAll(s.account("shop", "legacy"))
	rig.Must(t, s.oc("adm", "policy", "add-scc-to-user", "anyuid", "-z", "legacy"))
	s.deploy("legacy", "serviceAccountName: legacy", "securityContext: {runAsUser: 500}")
	s.paste(t, s.fix(t, "root", "deploy/legacy --no-images --scc restricted-v2"), true)
	s.expect(t, 0, "scan deploy/legacy --no-images", "restricted-v2")

	// Two workloads share a script, which has all that a shell could misread.
	s.putAll(s.parse(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: start}, data: {start.sh: %q}}`,
		"#!/bin/sh\nset -e\necho 'it is' \"$HOME\" `id -u`\nchown 1001 /tmp\nexec /app/run\n"))
	for _, name := range []string{"first", "second"} {
		s.deploy(name, "volumes: [{name: start, configMap: {name: start}}]", "command: [sh, /start/start.sh], volumeMounts: [{name: start, mountPath: /start}]")
	}
	s.paste(t, s.fix(t, "editor", "deploy/first deploy/second", "oc patch configmap/start"), true)
	s.expect(t, 0, "scan deploy/first deploy/second", "2 ready")
}

func (s *troubled) managed(t *testing.T) {
	for name, mark := range map[string][2]string{
		"synced":     {"annotations: {argocd.argoproj.io/tracking-id: 'shop-prod:apps/Deployment:shop/synced'}", "Application shop-prod manages it"},
		"reconciled": {"labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}", "Kustomization flux/apps manages it"},
		"released":   {"annotations: {meta.helm.sh/release-name: shop}", "belongs in the values of its chart"},
		"operated":   {"ownerReferences: [{apiVersion: db.example/v1, kind: Database, name: orders, uid: d1, controller: true}]", "Database/orders"},
	} {
		object := s.workload("Deployment", name, "app", "", "securityContext: {runAsUser: 500}")
		object.Object["metadata"] = s.parse(`{kind: Deployment, metadata: {namespace: shop, name: %s, %s}}`, name, mark[0]).Object["metadata"]
		s.putAll(object)
		status := 3
		if name == "operated" { // its remedy does harm, so none is chosen
			status = 1
		}
		s.expect(t, status, "fix --no-images deploy/"+name, mark[1], "!oc patch")
	}
}
