package testimage

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// WriteLayout writes the image to dir as an OCI layout, tagged latest.
func (img Image) WriteLayout(dir string) error {
	built, err := img.Build()
	if err != nil {
		return err
	}
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	return written.AppendImage(built, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "latest"}))
}

// MustParse is Parse for a test, which it fails on a mistake.
func MustParse(t testing.TB, text string) Image {
	t.Helper()
	img, err := Parse(text)
	check(t, err)
	return img
}

// Layout writes the image to a temporary OCI layout, and returns "oci:DIR".
func (img Image) Layout(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	check(t, img.WriteLayout(dir))
	return "oci:" + dir
}

// OCIArchive writes the image to a temporary file, and returns "oci-archive:FILE".
func (img Image) OCIArchive(t testing.TB) string {
	t.Helper()
	var archive bytes.Buffer
	out := tar.NewWriter(&archive)
	check(t, out.AddFS(os.DirFS(strings.TrimPrefix(img.Layout(t), "oci:"))))
	check(t, out.Close())
	file := filepath.Join(t.TempDir(), "image.tar")
	check(t, os.WriteFile(file, archive.Bytes(), 0o600))
	return "oci-archive:" + file
}

// DockerArchive writes the image to a temporary file, tagged app:latest, and
// returns "docker-archive:FILE".
func (img Image) DockerArchive(t testing.TB) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "image.tar")
	check(t, tarball.WriteToFile(file, name.MustParseReference("app:latest"), img.mustBuild(t)))
	return "docker-archive:" + file
}

func (img Image) mustBuild(t testing.TB) v1.Image {
	t.Helper()
	built, err := img.Build()
	check(t, err)
	return built
}

// Registry is a registry on loopback, over plain HTTP, that stops with its test.
type Registry struct {
	Host string // "127.0.0.1:PORT"
	// Handler is the registry itself, for a test to put behind a server of its
	// own that adds TLS, a password or faults.
	Handler http.Handler

	mu       sync.Mutex
	requests []string
}

// NewRegistry starts an empty registry.
func NewRegistry(t testing.TB) *Registry {
	t.Helper()
	r, inner := new(Registry), registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	r.Handler = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, req.Method+" "+req.URL.Path)
		r.mu.Unlock()
		inner.ServeHTTP(w, req)
	})
	server := httptest.NewServer(r.Handler)
	t.Cleanup(server.Close)
	r.Host = server.Listener.Addr().String()
	return r
}

// Push stores an image under a name such as "shop/web:1.0", and returns its
// whole reference. Several images become an index of their platforms.
func (r *Registry) Push(t testing.TB, repositoryAndTag string, images ...Image) string {
	t.Helper()
	ref, err := name.ParseReference(r.Host + "/" + repositoryAndTag)
	check(t, err)
	if len(images) == 1 {
		check(t, remote.Write(ref, images[0].mustBuild(t)))
		return ref.String()
	}
	var index v1.ImageIndex = empty.Index
	for _, img := range images {
		built := img.mustBuild(t)
		config, err := built.ConfigFile()
		check(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: built, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	check(t, remote.WriteIndex(ref, index))
	return ref.String()
}

// Count returns how many requests so far start with prefix, such as
// "GET /v2/shop/web/blobs/".
func (r *Registry) Count(prefix string) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, request := range r.requests {
		if strings.HasPrefix(request, prefix) {
			n++
		}
	}
	return n
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
