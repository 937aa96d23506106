//go:build e2e

package cluster_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

// node plays the controllers and a kubelet. The API server fetches logs from it as from a real one.
type node struct {
	*server
	logs sync.Map // by the pod's name
}

func (s *server) addNode() *node {
	n := &node{server: s}
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log, _ := n.logs.LoadOrStore(strings.Split(r.URL.Path, "/")[3], "") // /containerLogs/NAMESPACE/POD/CONTAINER
		_, _ = io.WriteString(w, log.(string))
	}))
	s.t.Cleanup(kubelet.Close)
	_, port, _ := net.SplitHostPort(kubelet.Listener.Addr().String())
	s.putAll(s.parse(`{apiVersion: v1, kind: Node, metadata: {name: node}, status: {
		addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %s}}}}`, port))
	return n
}

const (
	crashLoop = `{phase: Running, containerStatuses: [{name: app, image: x, imageID: "", ready: false, restartCount: 47,
		state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: Error}}}]}`
	ready = `{phase: Running, containerStatuses: [{name: app, image: x, imageID: "", ready: true, restartCount: 0, state: {running: {}}}]}`
)

// run gives a Deployment its ReplicaSet, and a pod of the same name that restricted-v2 admitted. Webhooks may change its spec.
func (n *node) run(namespace, name, status, log string, webhooks ...func(spec map[string]any)) {
	create := func(o *object, owner *object) *object {
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
		made, err := n.collection(o.GetAPIVersion(), o.GetKind(), namespace).Create(n.t.Context(), o, metav1.CreateOptions{})
		check(n.t, err)
		return made
	}
	deployment, err := n.collection("apps/v1", "Deployment", namespace).Get(n.t.Context(), name, metav1.GetOptions{})
	check(n.t, err)
	spec := deployment.Object["spec"].(map[string]any)
	set := n.parse(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s}}`, name)
	set.Object["spec"] = map[string]any{"selector": spec["selector"], "template": spec["template"]}
	pod := n.parse(`{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {openshift.io/scc: restricted-v2}}}`, name)
	podSpec, _, _ := unstructured.NestedMap(spec, "template", "spec")
	for _, change := range webhooks {
		change(podSpec)
	}
	podSpec["nodeName"], pod.Object["spec"] = "node", podSpec
	create(pod, create(set, deployment))
	n.logs.Store(name, log)
	n.setStatus("v1", "Pod", namespace, name, status)
}

// adding is a webhook that adds an item, given in YAML, to a list in a pod's spec.
func (s *server) adding(list, item string) func(map[string]any) {
	added := s.parse(`{kind: Pod, item: %s}`, item).Object["item"]
	return func(spec map[string]any) {
		items, _ := spec[list].([]any)
		spec[list] = append(items, added)
	}
}

func (s *server) setStatus(apiVersion, kind, namespace, name, status string) {
	text, err := yaml.YAMLToJSON([]byte(status))
	check(s.t, err)
	_, err = s.collection(apiVersion, kind, namespace).Patch(s.t.Context(), name, types.MergePatchType,
		fmt.Appendf(nil, `{"status": %s}`, text), metav1.PatchOptions{}, "status")
	check(s.t, err)
}
