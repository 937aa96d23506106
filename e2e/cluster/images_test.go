//go:build e2e

package cluster_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// guard puts a registry behind a login, and returns its host.
func guard(t *testing.T, registry *testimage.Registry, authorization string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		registry.Handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// TestImages tells images apart by their USER.
func TestImages(t *testing.T) {
	t.Parallel()
	s, registry := startServer(t), testimage.NewRegistry(t)
	s.becomeOpenShift(pairedRelease)
	push := func(name, user string) (digest string) {
		image := testimage.MustParse(t, "user "+user+"\ncmd /app\nprogram /app")
		registry.Push(t, name, image)
		built, err := image.Build()
		check(t, err)
		hash, err := built.Digest()
		check(t, err)
		return hash.String()
	}
	built, running := push("shop/built:latest", "1"), push("shop/moved:1", "2")
	push("shop/moved:1", "3")
	push("shop/private:1", "4")
	route, private := guard(t, registry, "Bearer owner-token"), guard(t, registry, "Basic "+base64.StdEncoding.EncodeToString([]byte("shop:tiger")))

	const internal = "image-registry.openshift-image-registry.svc:5000/shop/built"
	const template = `template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: %q}], %s}}`
	deployment := func(name, image, more string) *object {
		return s.parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: %s}, spec: {selector: {matchLabels: {app: a}}, `+template+`}}`, name, image, more)
	}
	triggered := deployment("triggered", "placeholder", "")
	triggered.SetAnnotations(map[string]string{
		"image.openshift.io/triggers": `[{"from":{"kind":"ImageStreamTag","name":"built:latest"},"fieldPath":"spec.template.spec.containers[?(@.name==\"app\")].image"}]`,
	})
	s.putAll(s.namespace("shop", 1000680000))
	s.putAll(append(s.members("shop"), s.account("shop", "default"))...)
	s.putAll(
		s.parse(`{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {namespace: shop, name: built}, spec: {lookupPolicy: {local: true}},
			status: {publicDockerImageRepository: "%s/shop/built", tags: [{tag: latest, items: [{image: %q, dockerImageReference: "%s@%[2]s"}]}]}}`, route, built, internal),
		s.parse(`{apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {namespace: shop, name: legacy}, spec: {`+template+`,
			triggers: [{type: ImageChange, imageChangeParams: {containerNames: [app], from: {kind: ImageStreamTag, name: "built:latest"}}}]}}`, " ", ""),
		s.parse(`{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: running}, spec: {containers: [{name: app, image: "%s/shop/moved:1"}]}}`, registry.Host),
		triggered, deployment("internal", internal+":latest", ""), deployment("local", "built", ""),
		deployment("private", private+"/shop/private:1", "imagePullSecrets: [{name: vendor}]"),
	)
	status := fmt.Appendf(nil, `{"status":{"containerStatuses":[{"name":"app","image":"x","imageID":"%s/shop/moved@%s"}]}}`, registry.Host, running)
	_, err := s.collection("v1", "Pod", "shop").Patch(t.Context(), "running", types.MergePatchType, status, metav1.PatchOptions{}, "status")
	check(t, err)
	rig.Must(t, s.oc("create", "secret", "docker-registry", "vendor", "--docker-server="+private, "--docker-username=shop", "--docker-password=tiger"))

	insecure := []string{"--insecure-registry", route, "--insecure-registry", private, "--insecure-registry", registry.Host}
	scan := func(arguments ...string) (report result.Report, outcome rig.Outcome) {
		outcome = rig.Run(t, s.oc(slices.Concat([]string{"sccfit", "-o", "json"}, insecure, arguments)...))
		if err := json.Unmarshal([]byte(outcome.Stdout), &report); err != nil {
			t.Fatal(err, outcome.Stderr)
		}
		return report, outcome
	}

	// A viewer may not read the pull secret.
	if report, outcome := scan("--context", "viewer", "deploy/private"); outcome.Status != 3 || report.Results[0].Verdict != result.Unknown {
		t.Errorf("without the pull secret: %+v", outcome)
	}
	want := map[string]string{"legacy": "1", "triggered": "1", "internal": "1", "local": "1", "running": "2", "private": "4"}
	report, outcome := scan("--context", "owner")
	if len(report.Results) != len(want) || strings.Contains(outcome.Stdout+outcome.Stderr, "tiger") {
		t.Fatalf("%+v", outcome)
	}
	for _, r := range report.Results {
		if user := r.Containers[0].ImageUser; user == nil || *user != want[r.Name] || r.Verdict != result.Ready {
			t.Errorf("%s is %s, want ready with USER %s: %+v", r.Title(), r.Verdict, want[r.Name], r.Findings)
		}
	}
}
