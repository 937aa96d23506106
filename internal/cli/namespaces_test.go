package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// plainCluster serves Kubernetes with one privileged DaemonSet, in the given namespace. Like some proxies, it names no kind in its lists.
func plainCluster(t *testing.T, namespace string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body := `{"items": []}`
		switch path := r.URL.Path; {
		case path == "/apis":
			body = `{"groups": [{"name": "apps"}]}`
		case path == "/version":
			body = `{"major": "1", "minor": "33"}`
		case path == "/api/v1/namespaces":
			body = `{"items": [{"metadata": {"name": "shop"}}, {"metadata": {"name": "` + namespace + `"}}]}`
		case strings.HasSuffix(path, "/daemonsets") && !strings.Contains(path, "/shop/"):
			body = `{"items": [{"metadata": {"name": "agent", "namespace": "` + namespace + `"},
				"spec": {"template": {"spec": {"containers": [{"name": "agent", "image": "agent", "securityContext": {"privileged": true}}]}}}}]}`
		case strings.HasSuffix(path, "/deployments"):
			body = `{"items": [{"metadata": {"name": "web", "namespace": "shop"}, "spec": {"template": {"spec": {"containers": [{"name": "web", "image": "web"}]}}}}]}`
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAllNamespacesLeavesOutOnlyThoseOfKubernetesItself(t *testing.T) {
	for namespace, want := range map[string]status{"kube-system": statusPassed, "kube-monitoring": statusFailed, "openshift-tools": statusFailed} {
		h := &history{T: t}
		if got := h.run("scan", "-A", "--no-images", "--server", plainCluster(t, namespace)); got != want {
			t.Errorf("with a privileged pod in %s the status is %d, want %d", namespace, got, want)
		}
	}
}
