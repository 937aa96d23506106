//go:build e2e

package bench

import (
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"golang.org/x/sync/errgroup"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var images = flag.String("images", checkout.Path(".cache", "images"), "a `directory` of the runtime cases as OCI layouts; they are built if it is missing")

// layouts returns the directory of each built case.
func layouts(b *testing.B) []string {
	if _, err := os.Stat(*images); err != nil {
		rig.NeedDebian(b)
		check(b, os.MkdirAll(*images, 0o755))
		cases, _ := filepath.Glob(checkout.Path("fixtures", "runtime", "*", "Dockerfile")) // the pattern is sound
		for _, dockerfile := range cases {
			dir := filepath.Dir(dockerfile)
			tag := "localhost/sccfit-bench/" + filepath.Base(dir)
			rig.Must(b, exec.Command("podman", "build", "--quiet", "--pull=never", "--isolation=chroot", "--tag="+tag, dir))
			rig.Must(b, exec.Command("podman", "push", "--quiet", tag, "oci:"+filepath.Join(*images, filepath.Base(dir))+":latest"))
		}
	}
	dirs, _ := filepath.Glob(filepath.Join(*images, "*")) // the pattern is sound
	return dirs
}

func BenchmarkReferenceImage(b *testing.B) {
	layouts(b)
	rig.Need(b, "docker-registry", "crane")
	host, dir := rig.FreeAddress(b), b.TempDir()
	config := filepath.Join(dir, "config.yml")
	check(b, os.WriteFile(config, []byte("{version: 0.1, storage: {filesystem: {rootdirectory: "+dir+"}}, http: {addr: '"+host+"'}}"), 0o600))
	rig.Serve(b, exec.Command("docker-registry", "serve", config), host)
	const name = "/postgres:15"
	rig.Must(b, exec.Command("crane", "push", filepath.Join(*images, "postgres-group0-pgdata"), host+name))

	var crane, cold, cached samples
	for b.Loop() {
		cache := b.TempDir()
		crane.run(b, cache, "crane", "export", host+name, "-")
		cold.run(b, cache, rig.Plugin(b), "scan", host+name)
		cached.run(b, cache, rig.Plugin(b), "scan", host+name)
	}
	b.ReportMetric(crane.seconds(), "crane-s")
	b.ReportMetric(cold.seconds(), "cold-s")
	b.ReportMetric(cached.seconds(), "cached-s")
	atMost(b, "cold/crane", cold.seconds()/crane.seconds(), 0.5)
	atMost(b, "cold-MB", cold.peakMB, 200)
	atMost(b, "cached/cold", cached.seconds()/cold.seconds(), 1.0/15)

	proxy, most := countBlobs(b, host)
	cache := b.TempDir()
	cold.run(b, cache, rig.Plugin(b), "scan", proxy+name)
	atMost(b, "cold-fetches/layer", most(), 1)
	cached.run(b, cache, rig.Plugin(b), "scan", proxy+name)
	atMost(b, "cached-fetches/layer", most(), 0)
}

// countBlobs stands before a registry. most returns the most times that one blob was fetched since the last call.
func countBlobs(b *testing.B, registry string) (host string, most func() float64) {
	var mutex sync.Mutex
	fetched, pass := map[string]float64{}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/blobs/") {
			mutex.Lock()
			fetched[r.URL.Path]++
			mutex.Unlock()
		}
		pass.ServeHTTP(w, r)
	}))
	b.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String(), func() (times float64) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, n := range fetched {
			times = max(times, n)
		}
		clear(fetched)
		return times
	}
}

func BenchmarkAllCases(b *testing.B) {
	argv, distinct := []string{rig.Plugin(b), "preflight", "-o", "json"}, map[v1.Hash]v1.Layer{}
	for _, dir := range layouts(b) {
		argv = append(argv, "oci:"+dir)
		for _, layer := range layersOf(b, dir) {
			digest, err := layer.Digest()
			check(b, err)
			distinct[digest] = layer
		}
	}
	var inflate, preflight samples
	for b.Loop() {
		inflate.time(func() { check(b, inflateAll(distinct)) })
		preflight.run(b, b.TempDir(), argv...)
	}
	b.ReportMetric(float64(len(layouts(b))), "images")
	b.ReportMetric(inflate.seconds(), "inflate-s")
	b.ReportMetric(preflight.seconds(), "preflight-s")
	b.ReportMetric(preflight.peakMB, "MB")
	atMost(b, "preflight/inflate", preflight.seconds()/inflate.seconds(), 1.3)
}

func layersOf(b *testing.B, dir string) []v1.Layer {
	index, err := layout.ImageIndexFromPath(dir)
	check(b, err)
	listed, err := index.IndexManifest()
	check(b, err)
	image, err := index.Image(listed.Manifests[0].Digest)
	check(b, err)
	layers, err := image.Layers()
	check(b, err)
	return layers
}

// inflateAll inflates and hashes the layers with the standard library, on every core.
func inflateAll(layers map[v1.Hash]v1.Layer) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, layer := range layers {
		group.Go(func() error {
			packed, err := layer.Compressed()
			if err != nil {
				return err
			}
			defer packed.Close()
			plain, err := gzip.NewReader(io.TeeReader(packed, sha256.New()))
			if err == nil {
				_, err = io.Copy(io.Discard, plain)
			}
			return err
		})
	}
	return group.Wait()
}
