package cluster

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// These tests play what only OpenShift, or a faulty server, would answer. e2e/cluster has a real server.

// answers gives the body for a path, or for a path and query. Any other request is forbidden.
type answers map[string]string

func (a answers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch body, exact := a[r.URL.RequestURI()]; {
	case r.URL.Path == "/apis":
		_, _ = io.WriteString(w, `{"groups": [{"name": "security.openshift.io"}, {"name": "project.openshift.io"}, {"name": "image.openshift.io"},
			{"name": "route.openshift.io"}, {"name": "apps"}, {"name": "batch"}, {"name": "argoproj.io"}]}`)
	case r.URL.Path == "/version":
		_, _ = io.WriteString(w, `{"major": "1", "minor": "29+"}`)
	case body == "expired":
		w.WriteHeader(http.StatusGone)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}`)
	case a[r.URL.Path] == "missing":
		w.WriteHeader(http.StatusNotFound)
	case exact:
		_, _ = io.WriteString(w, body)
	case a[r.URL.Path] != "":
		_, _ = io.WriteString(w, a[r.URL.Path])
	default:
		w.WriteHeader(http.StatusForbidden)
	}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func connectTo(t *testing.T, to clientcmdapi.Cluster) (*Client, error) {
	overrides := &clientcmd.ConfigOverrides{ClusterInfo: to, Timeout: "1m"}
	return Connect(t.Context(), Login{Config: clientcmd.NewDefaultClientConfig(clientcmdapi.Config{}, overrides), Server: to.Server})
}

func connected(t *testing.T, handler http.Handler) *Client {
	t.Helper()
	client, err := connectTo(t, clientcmdapi.Cluster{Server: serve(t, handler)})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestFailuresNameTheCauseAndTheOfflineWay(t *testing.T) {
	closed := httptest.NewServer(answers{})
	closed.Close()
	untrusted := httptest.NewTLSServer(answers{})
	defer untrusted.Close()
	status := func(code int) string {
		return serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_, _ = io.WriteString(w, "<html>")
		}))
	}
	for want, server := range map[string]string{
		"no cluster is configured":         "",
		"a private cluster needs its VPN":  closed.URL,
		"--certificate-authority":          untrusted.URL,
		"the token has expired":            status(http.StatusUnauthorized),
		"does not know who is asking":      status(http.StatusForbidden),
		"not what a Kubernetes API server": status(http.StatusOK),
	} {
		_, err := connectTo(t, clientcmdapi.Cluster{Server: server})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--snapshot") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStalledServerIsWaitedForOnce(t *testing.T) {
	for name, stall := range map[string]http.HandlerFunc{
		"silent": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"dripping": func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				_, _ = io.WriteString(w, " ")
				w.(http.Flusher).Flush()
			}
		},
	} {
		var waits atomic.Int32
		client := connected(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/namespaces") {
				answers{}.ServeHTTP(w, r)
				return
			}
			waits.Add(1)
			stall(w, r)
		}))
		client.transport.later = 100 * time.Millisecond
		for range 5 {
			if _, err := client.Projects(t.Context()); !strings.Contains(fmt.Sprint(err), "100ms") || waits.Load() > 1 {
				t.Errorf("%s: %v, after %d waits", name, err, waits.Load())
			}
		}
	}
}

func TestALoginInTheServersAddressIsNotRepeated(t *testing.T) {
	closed := httptest.NewServer(answers{})
	closed.Close()
	withLogin := strings.NewReplacer("://", "://Hush:Hush@").Replace
	if client, err := connectTo(t, clientcmdapi.Cluster{Server: withLogin(serve(t, answers{}))}); err != nil || strings.Contains(client.Name, "Hush") {
		t.Errorf("got %+v, %v", client, err)
	}
	if _, err := connectTo(t, clientcmdapi.Cluster{Server: withLogin(closed.URL)}); err == nil || strings.Contains(err.Error(), "Hush") {
		t.Errorf("got %v", err)
	}
}

func TestTheKubeconfigsProxyIsUsed(t *testing.T) {
	behind := httptest.NewServer(answers{})
	behind.Close()
	client, err := connectTo(t, clientcmdapi.Cluster{Server: behind.URL, ProxyURL: serve(t, answers{})})
	if err != nil || !client.HasSCCs() {
		t.Fatal(err)
	}
}

func TestNoWriteLeavesTheClient(t *testing.T) {
	var writes atomic.Int32
	client := connected(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		}
		answers{}.ServeHTTP(w, r)
	}))
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		err := client.kube.CoreV1().RESTClient().Verb(method).Namespace("shop").Resource("pods").Do(t.Context()).Error()
		if err == nil || !strings.Contains(err.Error(), "would change the cluster") || writes.Load() > 0 {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestAMemberSeesProjectsAndTheRelease(t *testing.T) {
	const path = "/apis/project.openshift.io/v1/projects"
	client := connected(t, answers{
		path + "?limit=500":            `{"metadata": {"continue": "x"}, "items": [{"metadata": {"name": "gone"}}]}`,
		path + "?continue=x&limit=500": "expired",
		path:                           `{"items": [{"metadata": {"name": "shop"}}, {"metadata": {"name": "lab"}}]}`,
	})
	if scope, err := client.Projects(t.Context()); err != nil || scope.All || !slices.Equal(scope.Names, []string{"lab", "shop"}) {
		t.Errorf("got %+v, %v", scope, err)
	}
	if release, err := client.Release(t.Context()); err != nil || release != (scc.Release{Major: 4, Minor: 16}) {
		t.Errorf("got %s, %v", release, err)
	}
}

func TestA404IsNotAnEmptyList(t *testing.T) {
	client := connected(t, answers{
		"/apis/batch/v1/namespaces/shop/cronjobs": "missing", "/apis/argoproj.io/v1alpha1/namespaces/shop/rollouts": "missing",
		"/apis/security.openshift.io/v1/securitycontextconstraints": "missing",
	})
	found, err := client.Workloads(t.Context(), In("shop"))
	if said := fmt.Sprint(found.Problems); err != nil || !strings.Contains(said, "listing cronjobs") || strings.Contains(said, "rollouts") {
		t.Errorf("got %s, %v", said, err)
	}
	policy, err := client.Policy(t.Context(), scc.Release{Major: 4, Minor: 20}, In("shop"), nil)
	if unread := fmt.Sprint(client.Unread()); err != nil || !policy.BuiltInSCCs || !strings.Contains(unread, "listing securitycontextconstraints") {
		t.Errorf("got %s, %v", unread, err)
	}
}

func TestARolloutOwnsItsReplicaSets(t *testing.T) {
	const spec = `"spec": {"replicas": 2, "template": {"spec": {"containers": [{"name": "app"}]}}}`
	client := connected(t, answers{
		"/apis/argoproj.io/v1alpha1/namespaces/shop/rollouts": `{"kind": "RolloutList", "items": [{"metadata": {"name": "web", "uid": "1"}, ` + spec + `}]}`,
		"/apis/apps/v1/namespaces/shop/replicasets": `{"kind": "ReplicaSetList", "items": [
			{"metadata": {"name": "web-1", "uid": "2", "ownerReferences": [{"uid": "1", "controller": true}]}, ` + spec + `}]}`,
	})
	found, err := client.Workloads(t.Context(), In("shop"))
	if err != nil || len(found.Workloads) != 1 || found.Named("ReplicaSet", "web-1").String() != "Rollout/web" || found.Workloads[0].Replicas != 2 {
		t.Errorf("got %v, %v", found.Workloads, err)
	}
}

func TestARouteToTheRegistryIsFound(t *testing.T) {
	client := connected(t, answers{"/apis/route.openshift.io/v1/namespaces/openshift-image-registry/routes": `{"items": [
		{"spec": {"host": "other.example", "to": {"name": "other"}, "tls": {}}}, {"spec": {"host": "plain.example", "to": {"name": "image-registry"}}},
		{"spec": {"host": "registry.example", "to": {"name": "image-registry"}, "tls": {}}}]}`})
	if host := client.registryRoute(t.Context()); host != "registry.example" {
		t.Errorf("got %q", host)
	}
}

func workloadRunning(image string) *workload.Workload {
	return &workload.Workload{Namespace: "shop", Template: corev1.PodTemplateSpec{
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
	}}
}

func TestWithNoRouteTheConfigurationIsRead(t *testing.T) {
	const streams, ref = "/apis/image.openshift.io/v1/namespaces/shop/imagestream", "image-registry.openshift-image-registry.svc:5000/shop/web"
	list, amd64 := "sha256:"+strings.Repeat("1", 64), "sha256:"+strings.Repeat("2", 64)
	client := connected(t, answers{
		streams + "s": fmt.Sprintf(`{"items": [{"metadata": {"namespace": "shop", "name": "web"},
			"status": {"tags": [{"tag": "latest", "items": [{"image": %q, "dockerImageReference": "%s@%[1]s"}]}]}}]}`, list, ref),
		streams + "images/web@" + list: fmt.Sprintf(`{"image": {"dockerImageManifests": [
			{"os": "linux", "architecture": "arm64", "digest": "sha256:0"}, {"os": "linux", "architecture": "amd64", "digest": %q}]}}`, amd64),
		streams + "images/web@" + amd64: `{"image": {"dockerImageMetadata": {"Config": {"User": "1001", "Cmd": ["/run"]}}}}`,
	})
	images, err := client.ResolveImages(t.Context(), []*workload.Workload{workloadRunning(ref)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	image, err := images.Read(t.Context(), nil, ref, nil)
	if err != nil || image.Config().User != "1001" || !strings.Contains(image.Gap(), `"defaultRoute":true`) {
		t.Fatalf("got %+v, %v", image, err)
	}
	if _, err := images.Read(t.Context(), nil, ref+":next", nil); !strings.Contains(fmt.Sprint(err), "no image for the tag next yet") {
		t.Errorf("got %v", err)
	}
}

func TestDryRunsTellAdmissionFromOtherRefusals(t *testing.T) {
	refusal := func(message string) *Client {
		return connected(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				answers{}.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Forbidden", "code": 403, "message": %q}`, `pods "x" is forbidden: `+message)
		}))
	}
	const bySCC = "unable to validate against any security context constraint: []"
	run, err := refusal(bySCC).dryRun(t.Context(), workloadRunning("app"))
	if err != nil || run.Refusal != bySCC || !run.BySCC || run.AsUser {
		t.Errorf("got %+v, %v", run, err)
	}
	if run, err := refusal("exceeded quota: pods").dryRun(t.Context(), workloadRunning("app")); err == nil {
		t.Errorf("a quota's refusal is taken for admission's: %+v", run)
	}
}
