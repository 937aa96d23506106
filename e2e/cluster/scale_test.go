//go:build e2e

package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
)

func TestManyNamespaces(t *testing.T) {
	t.Parallel()
	const namespaces, each, failing, firstUID = 200, 10, 5, 1000700000
	s := startServer(t)
	s.becomeOpenShift(pairedRelease)
	var projects, contents []*object
	for i := range namespaces {
		name := fmt.Sprintf("team-%03d", i)
		projects, contents = append(projects, s.namespace(name, firstUID+i*10000)), append(contents, s.account(name, "default"))
		for j := range each {
			contents = append(contents, s.parse(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: app-%d}, spec: {
				selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {
					containers: [{name: app, image: "registry.example/app:1", envFrom: [{configMapRef: {name: settings}}]}]}}}}`, name, j))
		}
	}
	s.putAll(projects...)
	s.putAll(contents...)
	node := s.addNode()
	for i := range 2 * failing {
		node.run(projects[i].GetName(), "app-0", [...]string{crashLoop, ready}[i%2], "panic: no such host\n", func(spec map[string]any) {
			spec["securityContext"] = map[string]any{"runAsUser": int64(firstUID + i*10000)} // as admission would
		})
	}

	// With images, since those bring ConfigMaps, accounts and ImageStreams to be read.
	image := []string{"--no-images=false", "--image", "registry.example/app=oci:" + rig.Root() + "/fixtures/demo/images/redis"}
	report := s.scan(t, append(image, "-A")...)
	if len(report.Results) != namespaces*each {
		t.Fatalf("%d results, want %d", len(report.Results), namespaces*each)
	}
	for _, r := range report.Results {
		var i int64
		if _, err := fmt.Sscanf(r.Namespace, "team-%d", &i); err != nil || r.Verdict == result.Unknown || *r.Containers[0].UID != firstUID+i*10000 {
			t.Fatalf("%s in %s is %s as %d", r.Title(), r.Namespace, r.Verdict, *r.Containers[0].UID)
		}
	}
	requests := s.requests()
	logs := strings.Count(fmt.Sprint(requests), "/log?")
	if t.Logf("%d requests, %d of them for logs, for %d workloads in %d namespaces", len(requests), logs, len(report.Results), namespaces); len(requests)-logs > 40 || logs != 2*failing {
		t.Errorf("too many requests: %v", requests)
	}
	if !slices.ContainsFunc(requests, func(r request) bool { return strings.Contains(r.RequestURI, "/deployments?continue=") }) {
		t.Errorf("no second page was asked for: %v", requests)
	}

	// A viewer may review no account, and finds that out once.
	s.putAll(s.members("team-000")...)
	for i := range 50 {
		s.putAll(s.account("team-000", fmt.Sprint("app-", i)))
	}
	s.scan(t, "--context", "viewer", "-n", "team-000")
	asViewer := s.requests()[len(requests):]
	if t.Logf("%d requests as a viewer of one project", len(asViewer)); len(asViewer) > 40 {
		t.Errorf("too many requests: %v", asViewer)
	}

	requests = s.requests()
	rig.Must(t, s.oc(slices.Concat([]string{"sccfit", "audit", "-A"}, image)...))
	if more := s.requests()[len(requests):]; len(more)-logs > 40 {
		t.Errorf("too many requests in an audit: %v", more)
	}
}
