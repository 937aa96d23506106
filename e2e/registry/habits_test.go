//go:build e2e

package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

func (s *suite) report(t *testing.T, status int, arguments ...string) (report result.Report) {
	t.Helper()
	outcome := s.cold(t, arguments...)
	if err := json.Unmarshal([]byte(outcome.Stdout), &report); err != nil || outcome.Status != status {
		t.Fatalf("status %d, %v: %s%.3000s", outcome.Status, err, outcome.Stderr, outcome.Stdout)
	}
	return report
}

// withoutLinks lists 250 tags, obeys n and last, and sends no Link header.
func (s *suite) withoutLinks(t *testing.T) {
	s.push(t, release(t, 1, 0), s.direct+"/shop/app-1:1.0.349")
	defer s.front.set(none)
	s.front.set(func(w http.ResponseWriter, r *http.Request, _ int, pass http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/tags/list") {
			pass.ServeHTTP(w, r)
			return
		}
		var tags []string
		for i := 100; i < 350 && len(tags) < 100; i++ {
			if tag := fmt.Sprint("1.0.", i); tag > r.URL.Query().Get("last") {
				tags = append(tags, tag)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
	})
	if got := s.report(t, 0, s.front.host+"/shop/app-1", "--highest", "1").Results[0].Published.Tags; !slices.Equal(got, []string{"1.0.349"}) {
		t.Errorf("it judged %q", got)
	}
}

func (s *suite) keyForms(t *testing.T) {
	logins, err := os.ReadFile(s.auth)
	check(t, err)
	for _, key := range []string{"https://%s/artifactory/api/docker", "%s/v2/", "%s/v1/shop"} {
		file := s.write(t, "other-key.json", strings.Replace(string(logins), s.direct, fmt.Sprintf(key, s.direct), 1))
		s.report(t, 0, s.direct+"/shop/app-1:1.0.0", "--registry-config", file)
	}
}

func (s *suite) indexes(t *testing.T) {
	works, fails := release(t, 1, 0), release(t, 0, 0)
	fails.Platform = "linux/arm64"
	ref := testimage.NewRegistry(t).Push(t, "shop/multi:1", works, fails)
	results := s.report(t, 1, ref).Results
	if len(results) != 2 {
		t.Fatalf("got %+v", results)
	}
	for _, r := range results {
		if _, err := v1.NewHash(r.Published.Index); err != nil || (r.Verdict == result.Fails) != (r.Published.Platform == "linux/arm64") {
			t.Errorf("%+v is %s", r.Published, r.Verdict)
		}
	}
	one := s.report(t, 0, strings.TrimSuffix(ref, ":1")+"@"+results[0].Published.Index, "--platform", "linux/amd64")
	if one.Results[0].Published.Index != results[0].Published.Index || !strings.Contains(fmt.Sprint(one.Notes), "linux/arm64") {
		t.Errorf("with one platform: %+v, %v", one.Results[0].Published, one.Notes)
	}
	s.report(t, 0, ref, "--pod", s.write(t, "pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {
		containers: [{name: web, image: web, volumeMounts: [{name: cache, mountPath: /cache}]}], volumes: [{name: cache, emptyDir: {}}]}}`))
}
