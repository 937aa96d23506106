package repository

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, file string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(file), 0o755))
	check(t, os.WriteFile(file, content, 0o600))
}

// newHome gives Helm and Docker an empty home.
func newHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, variable := range []string{"HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	return home
}

func packaged(version string) []byte {
	var out bytes.Buffer
	packed, metadata := gzip.NewWriter(&out), "name: db\nversion: "+version+"\n"
	archive := tar.NewWriter(packed)
	_ = archive.WriteHeader(&tar.Header{Name: "db/Chart.yaml", Size: int64(len(metadata))})
	_, _ = io.WriteString(archive, metadata)
	_, _ = archive.Close(), packed.Close()
	return out.Bytes()
}

var versions = []string{"1.2.0", "1.10.0+build", "1.11.0-rc.1", "2.0.0"}

func indexOf(base string) []byte {
	text := []byte("entries:\n  db:\n")
	for _, version := range versions {
		text = fmt.Appendf(text, "  - {version: %s, digest: '%x', urls: ['%sdb-%[1]s.tgz']}\n", version, sha256.Sum256(packaged(version)), base)
	}
	return text
}

// server wants a login, counts its requests, and can be down.
type server struct {
	*httptest.Server
	requests atomic.Int32
	isDown   atomic.Bool
}

func serve(t *testing.T, handler http.Handler) *server {
	t.Helper()
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if user, password, _ := r.BasicAuth(); s.isDown.Load() {
			w.WriteHeader(http.StatusNotImplemented) // which no client tries again
		} else if user != "me" || password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func chartFiles(t *testing.T, base string) (string, http.Handler) {
	t.Helper()
	dir := t.TempDir()
	put(t, dir+"/team/index.yaml", indexOf(base))
	for _, version := range versions {
		put(t, dir+"/team/db-"+version+".tgz", packaged(version))
	}
	return dir, http.FileServer(http.Dir(dir))
}

func addToHelm(t *testing.T, home, url string) {
	t.Helper()
	put(t, home+"/repositories.yaml", []byte("repositories: [{name: team, url: '"+url+"', username: me, password: hunter2}]"))
}

// outcome is the version that a new scan finds and its note, or the cause and the message.
func outcome(t *testing.T, options Options, url, version string, inScan ...string) string {
	t.Helper()
	found, missing := NewFinder(t.Context(), options, inScan).Chart(Chart{url, "db", version}, "")
	if missing != nil {
		return fmt.Sprintf("missing %d: %s; %s", missing.Cause, missing.Reason, missing.Settle)
	}
	return Metadata(found.Path).Text("version") + ": " + found.Note
}

func expect(t *testing.T, got, start, part string) {
	t.Helper()
	if !strings.HasPrefix(got, start) || !strings.Contains(got, part) || strings.Contains(got, "hunter2") {
		t.Errorf("got %q, want %q and then %q", got, start, part)
	}
}

func missingFor(cause Cause) string { return fmt.Sprintf("missing %d:", cause) }

func checkFetching(t *testing.T, s *server, url string, logIn func()) {
	t.Helper()
	local := Options{CacheDir: t.TempDir()}
	online, offline := local, local
	online.FetchCharts, offline.FetchCharts, offline.Offline = true, true, true
	s.requests.Store(0)
	expect(t, outcome(t, local, url, "1.x"), missingFor(NotFetched), "pass --remote-charts")
	expect(t, outcome(t, offline, url, "1.x"), missingFor(NotFetched), "leave out --offline")
	if s.requests.Load() > 0 {
		t.Error("the network was used unasked")
	}
	expect(t, outcome(t, online, url, "1.x"), missingFor(Denied), "log in with `helm re")
	logIn()
	expect(t, outcome(t, online, url, "1.x"), "1.10.0+build", "the highest")
	expect(t, outcome(t, online, url, "1.2.0"), "1.2.0", "")
	expect(t, outcome(t, online, url, "3.0.0"), missingFor(NotThere), "correct the reference")

	s.isDown.Store(true)
	s.requests.Store(0)
	expect(t, outcome(t, online, url, "1.2.0"), "1.2.0", "")
	expect(t, outcome(t, offline, url, "1.x"), "1.10.0+build", "may be out of date")
	if s.requests.Load() > 0 {
		t.Error("the cache did not answer alone")
	}
	expect(t, outcome(t, online, url, "1.x"), "1.10.0+build", "may be out of date: the server answered 501")
	expect(t, outcome(t, online, url, "2.0.0"), missingFor(Unreachable), "try again")
}

func TestAChartRepository(t *testing.T) {
	home := newHome(t)
	_, files := chartFiles(t, "")
	s := serve(t, files)
	checkFetching(t, s, s.URL+"/team", func() { addToHelm(t, home, s.URL+"/team/") })
}

func TestARegistry(t *testing.T) {
	home, s := newHome(t), serve(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	host := s.Listener.Addr().String()
	for _, version := range versions {
		artifact, err := mutate.AppendLayers(empty.Image, static.NewLayer(packaged(version), types.MediaType(chartLayers[0])))
		check(t, err)
		tag, err := name.NewTag(host + "/team/db:" + strings.ReplaceAll(version, "+", "_"))
		check(t, err)
		check(t, remote.Write(tag, artifact, remote.WithAuth(&authn.Basic{Username: "me", Password: "hunter2"})))
	}
	checkFetching(t, s, "oci://"+host+"/team", func() {
		put(t, home+"/registry/config.json", []byte(`{"auths": {"`+host+`": {"username": "me", "password": "hunter2"}}}`))
	})
}

func TestALoginStaysWithItsRepository(t *testing.T) {
	home := newHome(t)
	_, files := chartFiles(t, "")
	other := serve(t, files)
	_, files = chartFiles(t, other.URL+"/team/")
	addToHelm(t, home, serve(t, files).URL+"/team")
	expect(t, outcome(t, Options{CacheDir: t.TempDir(), FetchCharts: true}, "@team", "1.2.0"), missingFor(Denied), "401")
}

func TestAPackageMustHaveItsDigest(t *testing.T) {
	home := newHome(t)
	dir, files := chartFiles(t, "")
	put(t, dir+"/team/db-1.2.0.tgz", packaged("2.0.0"))
	addToHelm(t, home, serve(t, files).URL+"/team")
	expect(t, outcome(t, Options{CacheDir: t.TempDir(), FetchCharts: true}, "alias:team", "1.2.0"), missingFor(Unreachable), "digest")
}

func TestAChartOfTheSameNameInTheScan(t *testing.T) {
	home, sibling := newHome(t), t.TempDir()
	put(t, sibling+"/Chart.yaml", []byte("{name: db, version: 1.3.0}"))
	_, files := chartFiles(t, "")
	s := serve(t, files)
	addToHelm(t, home, s.URL+"/team")
	expect(t, outcome(t, Options{}, "@team", "1.x", sibling), "1.3.0", "was taken for")
	expect(t, outcome(t, Options{}, "@team", "", sibling), missingFor(NotFetched), "/team/db="+sibling)
	expect(t, outcome(t, Options{CacheDir: t.TempDir(), FetchCharts: true}, "@team", "1.x", sibling), "1.10.0", "")
	s.isDown.Store(true)
	expect(t, outcome(t, Options{CacheDir: t.TempDir(), FetchCharts: true}, "@team", "1.x", sibling), "1.3.0", "could not be fetched")
}

func TestHelmsCache(t *testing.T) {
	const url = "https://charts.invalid/team"
	home := newHome(t)
	put(t, home+"/repository/db-1.2.0.tgz", packaged("1.2.0"))
	put(t, home+"/repository/db-1.99.0.tgz", packaged("1.99.0")) // from some other repository
	put(t, home+"/content/ab/ab12.chart", packaged("2.0.0"))
	expect(t, outcome(t, Options{}, url, "2.0.0"), "2.0.0", "Helm's cache")
	expect(t, outcome(t, Options{}, url, "1.x"), missingFor(NotFetched), "")
	addToHelm(t, home, url)
	put(t, home+"/repository/team-index.yaml", indexOf(""))
	expect(t, outcome(t, Options{}, url, "1.x"), "1.2.0", "Helm's cache")
	expect(t, outcome(t, Options{}, url, "1.99.0"), missingFor(NotFetched), "")
}

func TestSpellingsOfOneRepository(t *testing.T) {
	sets := [][]string{
		{"https://git.example/Team/shop", "git@git.example:team/shop.git", "ssh://git@git.example:2222/team/shop.git", "https://me:x@git.example:443/team/shop.git/", "git.example/team/shop"},
		{"https://git.example/other/shop"},
		{"https://git.example:8443/team/shop", "oci://git.example:8443/team/shop"},
		{"https://me@dev.azure.com/org/team/_git/shop", "git@ssh.dev.azure.com:v3/org/team/shop"},
		{"https://charts.example/", "https://charts.example/index.yaml"},
	}
	for i, set := range sets {
		for _, url := range set {
			for j, other := range sets {
				if Same(url, other[0]) != (i == j) {
					t.Errorf("%s and %s: got %v", url, other[0], i != j)
				}
			}
		}
	}
}
