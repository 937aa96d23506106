//go:build e2e

// Package registry_test runs preflight against a real registry on loopback.
package registry_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const repositories, releases = 10, 10 // each release has two tags

// release is an image on one of two bases, of which the first lets only root write its cache.
func release(t *testing.T, repository, version int) testimage.Image {
	mode := [...]string{"0755", "0775", "0775"}[repository%3]
	return testimage.MustParse(t, fmt.Sprintf(`
		user 1001
		cmd /start.sh
		layer RUN mkdir -m %s /cache
		program /bin/sh
		dir /cache %[1]s
		layer COPY start.sh /
		file /start.sh 0755
		| #!/bin/sh
		| set -e
		| echo %d.%d > /cache/version`, mode, repository, version))
}

type suite struct {
	*server
	direct string // the registry's own host
	front  *front
	auth   string
}

func (s *suite) command(t *testing.T, cache string, arguments ...string) *exec.Cmd {
	command := exec.Command(rig.Plugin(t), append([]string{"preflight", "-o", "json", "--registry-ca", s.ca, "--registry-config", s.auth}, arguments...)...)
	command.Env = []string{"HOME=" + cache, "XDG_CACHE_HOME=" + cache, "CONTAINERS_REGISTRIES_CONF=" + os.DevNull}
	return command
}

// cold runs with an empty cache.
func (s *suite) cold(t *testing.T, arguments ...string) rig.Outcome {
	return rig.Run(t, s.command(t, t.TempDir(), arguments...))
}

func TestPreflight(t *testing.T) {
	s := &suite{server: newServer(t)}
	s.direct = s.start(t)
	s.front = s.server.front(t, s.direct)
	s.auth = s.login(t, password, s.direct, s.front.host)
	for repository := range repositories {
		for version := range releases {
			name := fmt.Sprintf("%s/shop/app-%d", s.direct, repository)
			s.push(t, release(t, repository, version), fmt.Sprintf("%s:1.%d.0", name, version), fmt.Sprintf("%s:build-%d", name, version))
		}
	}

	clean := s.cold(t, s.front.host)
	checkClean(t, clean, s.front.set(none))
	same := func(t *testing.T, got rig.Outcome) {
		t.Helper()
		if got != clean {
			t.Errorf("it differs from the clean run: status %d, %s\n%.3000s", got.Status, got.Stderr, got.Stdout)
		}
	}
	t.Run("through faults", func(t *testing.T) { same(t, s.throughFaults(t)) })
	t.Run("through a mirror", func(t *testing.T) { same(t, s.throughMirror(t)) })
	t.Run("from shards", func(t *testing.T) { same(t, s.fromShards(t)) })
	t.Run("resumed", func(t *testing.T) { same(t, s.resumed(t)) })
	t.Run("refused", s.refused)
	t.Run("a list with no Link header", s.withoutLinks)
	t.Run("each form of a login's key", s.keyForms)
	t.Run("every platform of an index", s.indexes)
}

func checkClean(t *testing.T, clean rig.Outcome, served map[string]int) {
	var report result.Report
	if err := json.Unmarshal([]byte(clean.Stdout), &report); err != nil || clean.Status != 1 {
		t.Fatalf("status %d, %v: %s", clean.Status, err, clean.Stderr)
	}
	tags := 0
	for _, r := range report.Results {
		tags += len(r.Published.Tags)
	}
	if counts := report.Counts(); tags != 200 || counts[result.Fails] != 40 || counts[result.Ready] != 60 {
		t.Fatalf("%d tags with the verdicts %v; want 200, of 40 images that fail and 60 that are ready. %v", tags, counts, report.Problems)
	}
	if layers := report.Layers; len(layers) != 1 || layers[0].Images != 40 || layers[0].Repositories != 4 || !strings.Contains(layers[0].Instruction, "0755") {
		t.Errorf("the blamed layers are %+v; want the one base", layers)
	}
	for digest, times := range blobs(served) {
		if times > 1 {
			t.Errorf("%s was fetched %d times", digest, times)
		}
	}
}

func blobs(served map[string]int) map[string]int {
	fetched := map[string]int{}
	for path, times := range served {
		if _, digest, ok := strings.Cut(path, "/blobs/"); ok {
			fetched[digest] += times
		}
	}
	return fetched
}

// throughFaults spoils the first two requests for most paths.
func (s *suite) throughFaults(t *testing.T) rig.Outcome {
	var injected [4]atomic.Int32
	var pause sync.Once
	s.front.set(func(w http.ResponseWriter, r *http.Request, nth int, pass http.Handler) {
		kind := (int(crc32.ChecksumIEEE([]byte(r.URL.Path))%6) + nth) % 6
		if nth > 2 || kind >= len(injected) {
			pass.ServeHTTP(w, r)
			return
		}
		injected[kind].Add(1)
		switch kind {
		case 0:
			pause.Do(func() { w.Header().Set("Retry-After", "1") })
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			w.WriteHeader(http.StatusInternalServerError)
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			cutShort(w, r, pass)
		}
	})
	defer s.front.set(none)
	got := s.cold(t, s.front.host)
	for kind := range injected {
		if injected[kind].Load() < 10 {
			t.Errorf("fault %d was injected only %d times", kind, injected[kind].Load())
		}
	}
	return got
}

func cutShort(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	whole := httptest.NewRecorder()
	pass.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// throughMirror blocks the source, as a disconnected site does.
func (s *suite) throughMirror(t *testing.T) rig.Outcome {
	conf := s.write(t, "registries.conf", fmt.Sprintf("[[registry]]\nlocation = %q\nblocked = true\n[[registry.mirror]]\nlocation = %q\n", s.front.host, s.direct))
	got := s.cold(t, s.front.host, "--registries-conf", conf)
	if served := s.front.set(none); len(served) > 0 {
		t.Errorf("the blocked source was asked for %d paths", len(served))
	}
	return got
}

func (s *suite) fromShards(t *testing.T) rig.Outcome {
	files := []string{"report", "-o", "json"}
	for i := range 3 {
		shard := s.cold(t, s.front.host, "--shard", fmt.Sprintf("%d/3", i))
		files = append(files, s.write(t, fmt.Sprintf("shard-%d.json", i), shard.Stdout))
	}
	if partial := rig.Run(t, exec.Command(rig.Plugin(t), files[:len(files)-1]...)); partial.Status != 2 || !strings.Contains(partial.Stderr, "shard 2/3 is missing") {
		t.Errorf("two shards of three: status %d, %s", partial.Status, partial.Stderr)
	}
	return rig.Run(t, exec.Command(rig.Plugin(t), files...))
}

// resumed kills a run that is well under way, and runs it again.
func (s *suite) resumed(t *testing.T) rig.Outcome {
	const all, before = 2*repositories*releases + 2, 120 // configurations and layers
	cache := t.TempDir()
	first, fetched, halfway := s.command(t, cache, s.front.host), new(atomic.Int32), make(chan struct{})
	s.front.set(func(w http.ResponseWriter, r *http.Request, _ int, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/blobs/") && fetched.Add(1) == before {
			close(halfway)
		}
		if fetched.Load() >= before {
			<-r.Context().Done()
			return
		}
		pass.ServeHTTP(w, r)
	})
	check(t, first.Start())
	<-halfway
	check(t, first.Process.Kill())
	_ = first.Wait() // it was killed
	s.front.set(none)
	got := rig.Run(t, s.command(t, cache, s.front.host))
	if again := len(blobs(s.front.set(none))); again > all-before/2 {
		t.Errorf("%d of %d blobs were fetched after the interruption", again, all)
	}
	return got
}

func (s *suite) refused(t *testing.T) {
	const wrong = "incorrect-horse"
	ca := s.ca
	defer func() { s.ca, s.auth = ca, s.login(t, password, s.direct, s.front.host) }()
	s.auth = s.login(t, wrong, s.direct)
	got := s.cold(t, s.direct+"/shop/app-1:1.0.0")
	if got.Status != 3 || !strings.Contains(got.Stdout, `"failure": "unauthorised"`) || strings.Contains(got.Stdout+got.Stderr, wrong) {
		t.Errorf("with a wrong password: %+v", got)
	}
	s.ca = filepath.Join(t.TempDir(), "none.crt")
	if got := s.cold(t, s.direct); got.Status != 2 || !strings.Contains(got.Stderr, "none.crt") {
		t.Errorf("with a missing CA file: %+v", got)
	}
}
