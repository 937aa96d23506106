//go:build e2e

package deployers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// commitAll makes a directory a git repository, or adds to it, and returns its URL.
func commitAll(t *testing.T, dir, tag string) string {
	t.Helper()
	for _, arguments := range []string{"init --quiet", "add .", "commit --quiet --message=" + tag, "tag " + tag} {
		run(t, "git", strings.Fields("-C "+dir+" -c user.name=test -c user.email=test@example.invalid "+arguments)...)
	}
	absolute, _ := filepath.Abs(dir)
	return "file://" + absolute
}

func expectRun(t *testing.T, plugin, arguments string, status int, text string) {
	t.Helper()
	outcome := rig.Run(t, exec.CommandContext(t.Context(), plugin, strings.Fields(arguments+" --no-images")...))
	said := strings.Join(strings.Fields(outcome.Stdout+outcome.Stderr), " ")
	if outcome.Status != status || !strings.Contains(said, text) || strings.Contains(said, "hunter2") {
		t.Errorf("%s: exit status %d, want %d and %q:\n%s%s", arguments, outcome.Status, status, text, outcome.Stdout, outcome.Stderr)
	}
}

// checkRemoteChart follows a chart that depends on the chart db in a repository, which wants a login, and then goes down.
func checkRemoteChart(t *testing.T, plugin, repository string, logIn, stop func()) {
	t.Helper()
	depend := func(version string) {
		write(t, "app/Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: %s, repository: '%s'}]}", version, repository))
	}
	depend("1.x")
	expectRun(t, plugin, "scan app", 3, "pass --remote-charts")
	expectRun(t, plugin, "scan app --remote-charts", 3, "log in with")
	logIn()
	expectRun(t, plugin, "scan app --remote-charts --offline", 3, "leave out --offline")
	expectRun(t, plugin, "scan app --remote-charts", 1, "REJECTED Deployment/app-db")
	stop()
	expectRun(t, plugin, "scan app --remote-charts", 1, "may be out of date")
	depend("2.0.0")
	expectRun(t, plugin, "scan app --remote-charts", 3, "could not be fetched")
	depend("1.0.0")
	expectRun(t, plugin, "fix app --offline --write", 0, "app/values-openshift.yaml")
	expectRun(t, plugin, "scan app --offline", 0, "1 admitted")
}

func packageDB(t *testing.T) (plugin string) {
	t.Helper()
	plugin = rig.Plugin(t)
	rig.Need(t, "helm4")
	useOwnHelmHome(t)
	unpack(t, "renderings.txtar")
	run(t, "helm4", "package", "db", "--dependency-update", "--destination=served")
	if err := os.RemoveAll("db"); err != nil { // or it would be found beside the chart
		t.Fatal(err)
	}
	return plugin
}

func TestAChartFromARepository(t *testing.T) {
	plugin := packageDB(t)
	run(t, "helm4", "repo", "index", "served")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir("served")).ServeHTTP(w, r)
	}))
	defer server.Close()
	checkRemoteChart(t, plugin, server.URL, func() { run(t, "helm4", "repo", "add", "team", server.URL, "--username=me", "--password=hunter2") }, server.Close)
}

func TestAChartFromARegistry(t *testing.T) {
	plugin, address := packageDB(t), rig.FreeAddress(t)
	rig.Need(t, "docker-registry", "htpasswd")
	run(t, "htpasswd", "-Bbc", "logins", "me", "hunter2")
	write(t, "registry.yml", "{version: 0.1, storage: {inmemory: {}}, auth: {htpasswd: {realm: charts, path: logins}}, http: {addr: '"+address+"'}}")
	rig.Serve(t, exec.CommandContext(t.Context(), "docker-registry", "serve", "registry.yml"), address)
	front := httptest.NewServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
	defer front.Close()
	host := front.Listener.Addr().String()
	checkRemoteChart(t, plugin, "oci://"+host+"/team", func() {
		run(t, "helm4", "registry", "login", host, "--plain-http", "--username=me", "--password=hunter2")
		run(t, "helm4", "push", "served/db-1.0.0.tgz", "oci://"+host+"/team", "--plain-http")
	}, front.Close)
}

func TestAChartThatHelmHasInItsCache(t *testing.T) {
	rig.Need(t, "helm3")
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			plugin, server := packageDB(t), httptest.NewServer(http.FileServer(http.Dir("served")))
			defer server.Close()
			run(t, helm, "repo", "index", "served")
			run(t, helm, "repo", "add", "team", server.URL)
			run(t, helm, "template", "team/db")
			write(t, "app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.x, repository: '@team'}]}")
			expectRun(t, plugin, "scan app --offline", 1, "Helm's cache")
		})
	}
}

func TestABaseFromAGitRepository(t *testing.T) {
	plugin := rig.Plugin(t)
	rig.Need(t, "git")
	unpack(t, "renderings.txtar")
	remote := commitAll(t, "lib", "v1.0.0")
	first := run(t, "git", "-C", "lib", "rev-parse", "HEAD")[:8]
	write(t, "lib/base/web.yaml", strings.Replace(read(t, "lib/base/web.yaml"), "runAsUser: 1001", "runAsNonRoot: true", 1))
	commitAll(t, "lib", "v1.1.0")
	use := func(revision string) {
		write(t, "app/web/kustomization.yaml", "resources: ['"+remote+"//base?ref="+revision+"']")
	}
	cache, _ := filepath.Abs("app/.cache") // as in many a CI job
	t.Setenv("XDG_CACHE_HOME", cache)
	use("v1.0.0")
	expectRun(t, plugin, "scan app", 3, "pass --remote-bases")
	for revision, status := range map[string]int{"v1.0.0": 1, first: 1, "HEAD": 0, "1.x": 0} {
		use(revision)
		expectRun(t, plugin, "scan app --remote-bases", status, "1 workload:")
	}
	if err := os.RemoveAll("lib"); err != nil {
		t.Fatal(err)
	}
	use("v2")
	expectRun(t, plugin, "scan app --remote-bases", 3, "could not be fetched")
	use("v1.0.0")
	expectRun(t, plugin, "fix app --offline --in-place --write", 0, "app/web/kustomization.yaml")
	expectRun(t, plugin, "scan app --remote-bases", 0, "may be out of date")
}
