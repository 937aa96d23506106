//go:build e2e

package cluster_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// troubled is a cluster on which things go wrong.
type troubled struct {
	*node
	registry *testimage.Registry
}

const appImage = "user 1001\ncmd /app/run\nprogram /app/run\nprogram /bin/sh\nprogram /bin/touch\n" +
	"program /bin/mkdir\nprogram /bin/chgrp\nprogram /bin/chmod\nprogram /bin/chown\nprogram /bin/id\ndir /tmp 1777\nenv PATH=/bin"

// TestTrouble shares one server, which starts as plain Kubernetes.
func TestTrouble(t *testing.T) {
	t.Parallel()
	s := &troubled{startServer(t).addNode(), testimage.NewRegistry(t)}
	s.registry.Push(t, "shop/app:1", testimage.MustParse(t, appImage))
	s.putAll(s.namespace("shop", 1000680000))
	s.putAll(append(s.members("shop"), s.account("shop", "default"))...)
	t.Run("the cluster being left is not patched", s.leaving)
	s.becomeOpenShift(pairedRelease)
	t.Run("pods are evidence", s.evidence)
	t.Run("refusals are evidence", s.refusals)
	t.Run("real pods are judged", s.realPods)
	t.Run("commands work whole or change nothing", s.commands)
	t.Run("commands are for the stored object", s.storedObjects)
	t.Run("a manager's objects get no patch", s.managed)
	t.Run("a part of the API is down", s.outages)
	t.Run("the cluster's mirrors and CAs are used", s.registries)
	t.Run("releases and drivers", s.releases)
}

// deploy stores a Deployment. pod and container are more of their entries.
func (s *troubled) deploy(name, pod, container string) {
	s.putAll(s.workload("Deployment", name, s.registry.Host+"/shop/app:1", pod, container))
}

func (s *server) workload(kind, name, image, pod, container string) *object {
	return s.parse(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: shop, name: %s}, spec: {selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: %q, %s}], %s}}}}`, kind, name, image, container, pod)
}

// expect runs the plugin, and matches what it prints against patterns. One that starts with ! must not match.
func (s *server) expect(t *testing.T, status int, arguments string, patterns ...string) rig.Outcome {
	t.Helper()
	outcome := rig.Run(t, s.oc(append([]string{"sccfit"}, strings.Fields(arguments)...)...))
	text, wrong := strings.Join(strings.Fields(outcome.Stdout+outcome.Stderr), " "), []string{}
	for _, pattern := range patterns {
		if bare, negated := strings.CutPrefix(pattern, "!"); regexp.MustCompile(bare).MatchString(text) == negated {
			wrong = append(wrong, pattern)
		}
	}
	if outcome.Status != status || len(wrong) > 0 {
		t.Errorf("%s: status %d, want %d; not met: %q\n%s%s", arguments, outcome.Status, status, wrong, outcome.Stdout, outcome.Stderr)
	}
	return outcome
}

func (s *troubled) leaving(t *testing.T) {
	s.deploy("leaving", "securityContext: {runAsUser: 11211}", "")
	if piped := s.expect(t, 0, "fix deploy/leaving", "!oc patch", `\+kind: Deployment`, "nothing there is patched").Stdout; piped != "" {
		t.Errorf("a shell would be given:\n%s", piped)
	}
	s.expect(t, 0, "fix deploy/leaving --overlay out --write", "Wrote 2 files")
	s.expect(t, 0, "scan out", "READY Deployment/leaving")
	if text := rig.Must(t, s.oc("kustomize", "out")); strings.Contains(text, "11211") || strings.Contains(text, "resourceVersion") {
		t.Errorf("the overlay renders:\n%s", text)
	}
	rig.Must(t, s.oc("apply", "-k", "out", "--dry-run=server", "--validate=strict"))
}

func (s *troubled) evidence(t *testing.T) {
	const denial = "PermissionError: [Errno 13] Permission denied: '/app/spool'\n"
	s.deploy("ledger", "", "")
	s.run("shop", "ledger", crashLoop, denial)
	s.expect(t, 1, "scan deploy/ledger --context viewer", "FAILS", "basis: observed", "47 restarts", "/app/spool")
	s.expect(t, 1, "scan deploy/ledger --no-images", "FAILS", "/app/spool")
	if piped := s.expect(t, 0, "fix deploy/ledger", "/app/spool", "!anyuid").Stdout; strings.Contains(piped, "+++") {
		t.Errorf("a shell would be given:\n%s", piped)
	}

	s.deploy("orders", "", "env: [{name: DB_PASSWORD, value: hunter2hunter2}]")
	s.run("shop", "orders", crashLoop, denial+"login hunter2hunter2 at db:5432: connection refused\n")
	s.expect(t, 0, "scan deploy/orders", "is crashing", "other than its UID", "connection refused", "!hunter2", "!unwritable-path")
	s.expect(t, 1, "scan -o json", "connection refused", "!hunter2")
	s.expect(t, 0, "snapshot", `formatVersion: "1"`, "!hunter2", "!connection refused", "!/app/spool")

	s.deploy("works", "", "command: [sh, -ec, 'touch /app/made; exec /app/run']")
	s.run("shop", "works", ready, "")
	before := len(s.requests())
	s.expect(t, 3, "scan deploy/works", "AT-RISK", "contradicts")
	if asked := fmt.Sprint(s.requests()[before:]); strings.Contains(asked, "/log") || strings.Contains(asked, "/events") {
		t.Errorf("for a pod that works: %s", asked)
	}

	s.putAll(s.parse(`{apiVersion: %s, kind: Role, metadata: {namespace: shop, name: objects}, rules: [{apiGroups: ["", apps, batch, apps.openshift.io], verbs: [get, list], resources:
		[pods, deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs, replicationcontrollers, deploymentconfigs, namespaces]}]}`, rbacV1))
	rig.Must(t, s.oc("create", "rolebinding", "objects", "--role=objects", "--user=outsider"))
	s.expect(t, 3, "scan deploy/ledger --no-images --as outsider", "UNKNOWN", "may not read pods/log")
	s.expect(t, 3, "scan deploy/orders --no-images --as outsider -o json", `"kind": "unread-log"`)
}

func (s *troubled) realPods(t *testing.T) {
	s.deploy("meshed", "", "")
	s.run("shop", "meshed", ready, "", s.adding("containers", "{name: agent, image: agent, securityContext: {runAsUser: 1337}}"))
	s.expect(t, 1, "scan deploy/meshed --no-images", "REJECTED", "container agent", "!Linkerd")

	s.deploy("watched", "", "")
	s.run("shop", "watched", ready, "", s.adding("volumes", "{name: socket, hostPath: {path: /var/run/agent}}"))
	s.expect(t, 1, "scan deploy/watched --no-images", "REJECTED", "the injected volume socket is of type hostPath", "custom SCC")

	// It runs under an SCC that is not predicted, as for a viewer, who cannot see its grant.
	s.deploy("granted", "", "")
	s.run("shop", "granted", crashLoop, "mkdir: cannot create directory '/mnt/share/x': Permission denied\n")
	rig.Must(t, s.oc("annotate", "--overwrite", "pod/granted", "openshift.io/scc=anyuid"))
	s.expect(t, 3, "scan deploy/granted --no-images --context viewer", "AT-RISK", "runs under anyuid")
}

func (s *troubled) refusals(t *testing.T) {
	const refusal = `pods "x" is forbidden: unable to validate against any security context constraint: ` +
		`[provider restricted-v2: .initContainers[0].runAsUser: Invalid value: 0: must be in the ranges: [1000680000, 1000689999]]`
	s.deploy("refused", "", "")
	s.expect(t, 3, "scan deploy/refused --no-images --as outsider", "UNKNOWN", "may not list events")
	s.setStatus("apps/v1", "Deployment", "shop", "refused", fmt.Sprintf(`{conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: %q}]}`, refusal))
	s.expect(t, 1, "scan deploy/refused", "REJECTED", `initContainers\[0\] asks for UID 0`)
	s.expect(t, 1, "fix deploy/refused", "no edit or grant", "!oc patch")

	s.putAll(s.workload("StatefulSet", "queue", "queue", "", ""), s.parse(`{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: queue.1},
		type: Warning, reason: FailedCreate, involvedObject: {kind: StatefulSet, namespace: shop, name: queue}, message: %q}`, refusal))
	s.expect(t, 1, "scan sts/queue --no-images --context viewer", "REJECTED", "pod-refused")
}

// front returns the flags that reach the server through a handler, under a certificate of its own, and its host.
func (s *troubled) front(t *testing.T, handle func(http.ResponseWriter, *http.Request, http.Handler)) (flags, host string) {
	behind, err := url.Parse(s.config.Host)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(behind)
	proxy.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(s.config))
	check(t, err)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, proxy) }))
	t.Cleanup(server.Close)
	ca := s.write("front.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return " --server " + server.URL + " --certificate-authority " + ca, server.Listener.Addr().String()
}

func (s *troubled) outages(t *testing.T) {
	s.deploy("plain", "", "")
	flags, _ := s.front(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/imagestreams"), strings.HasSuffix(r.URL.Path, "/deploymentconfigs"):
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasSuffix(r.URL.Path, "/pods"):
			<-r.Context().Done()
		default:
			server.ServeHTTP(w, r)
		}
	})
	s.expect(t, 3, "scan deploy/plain --request-timeout 30s"+flags, "READY Deployment/plain", "listing imagestreams", "listing deploymentconfigs", "listing pods")

	flags, _ = s.front(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/apis/security.openshift.io/") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	s.expect(t, 3, "scan deploy/plain"+flags, "READY Deployment/plain", "listing securitycontextconstraints")
	s.expect(t, 2, "snapshot"+flags, "listing securitycontextconstraints", "!kind: List")
}

func (s *troubled) registries(t *testing.T) {
	s.define([3]string{"config.openshift.io", "ImageTagMirrorSet", "Cluster"}, [3]string{"config.openshift.io", "Image", "Cluster"})
	flags, host := s.front(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/v2/") {
			server = s.registry.Handler
		}
		server.ServeHTTP(w, r)
	})
	const internal = "image-registry.openshift-image-registry.svc:5000/shop/app"
	routed := testimage.MustParse(t, appImage+"\nenv ROUTED=1") // which is in no cache yet
	s.registry.Push(t, "shop/app:routed", routed)
	built, err := routed.Build()
	check(t, err)
	digest, err := built.Digest()
	check(t, err)
	s.putAll(s.workload("Deployment", "routed", internal+":1", "", ""), s.parse(`{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {namespace: shop, name: app},
		status: {publicDockerImageRepository: "%s/shop/app", tags: [{tag: "1", items: [{image: %q, dockerImageReference: "%s@%[2]s"}]}]}}`, host, digest.String(), internal))
	s.expect(t, 3, "scan deploy/routed", "UNKNOWN")
	s.expect(t, 0, "scan deploy/routed --context viewer"+flags, "READY")

	s.putAll(s.namespace("openshift-config", 0), s.workload("Deployment", "mirrored", s.registry.Host+"/upstream/app:1", "", ""))
	s.putAll(
		s.parse(`{apiVersion: config.openshift.io/v1, kind: ImageTagMirrorSet, metadata: {name: all}, spec: {imageTagMirrors: [
			{source: "%s/upstream", mirrors: ["%s/shop"], mirrorSourcePolicy: NeverContactSource}]}}`, s.registry.Host, host),
		s.parse(`{apiVersion: config.openshift.io/v1, kind: Image, metadata: {name: cluster}, spec: {additionalTrustedCA: {name: cas}}}`),
		s.parse(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: openshift-config, name: cas}, data: {%q: %q}}`, strings.Replace(host, ":", "..", 1), s.read("front.crt")),
	)
	s.expect(t, 0, "scan deploy/mirrored", "READY")
}

func (s *troubled) releases(t *testing.T) {
	version := func(text string) {
		s.putAll(s.parse(`{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: %s}}}`, text))
	}
	s.deploy("userns", "hostUsers: false, securityContext: {runAsUser: 1000}", "")
	s.expect(t, 1, "scan deploy/userns --no-images --openshift 4.20.5", "REJECTED", "the grant of restricted-v3")
	s.expect(t, 0, "scan deploy/userns --no-images --openshift 4.20", "only from a patch release")
	version("4.20.5")
	s.putAll(s.parse(`{apiVersion: %s, kind: ClusterRole, metadata: {name: versions}, rules: [{apiGroups: [config.openshift.io], resources: [clusterversions], verbs: [get]}]}`, rbacV1))
	rig.Must(t, s.oc("create", "clusterrolebinding", "versions", "--clusterrole=versions", "--user=viewer"))
	s.expect(t, 1, "scan deploy/userns --no-images --context viewer", "REJECTED", "4.20.5 is taken to lack")

	version("5.0.1")
	check(t, os.MkdirAll(s.path("chart/templates"), 0o755))
	s.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '>=1.36.0'}")
	s.write("chart/templates/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: app, image: app}]}\n")
	s.expect(t, 0, "scan chart --live --no-images", "ADMITTED Pod/web", "OpenShift 5.0")
	s.expect(t, 0, "scan chart --no-images --openshift 5.0", "newer than any")

	s.deploy("inline", "volumes: [{name: scratch, csi: {driver: scratch.example}}]", "")
	s.putAll(s.parse(`{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: scratch.example}, spec: {volumeLifecycleModes: [Ephemeral]}}`))
	rig.Must(t, s.oc("label", "namespace", "shop", "pod-security.kubernetes.io/enforce=restricted"))
	s.expect(t, 1, "scan deploy/inline --no-images", "REJECTED", "csi-ephemeral-volume-profile")
	rig.Must(t, s.oc("label", "csidriver", "scratch.example", "security.openshift.io/csi-ephemeral-volume-profile=restricted"))
	s.expect(t, 0, "scan deploy/inline --no-images", "ADMITTED")
}
