package registry

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/cache"
	"github.com/sccfit/sccfit/imagescan/internal/image/credential"
	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// middleware stands in front of a registry that holds shop/web:1.
type middleware func(w http.ResponseWriter, r *http.Request, registry http.Handler)

func passOn(w http.ResponseWriter, r *http.Request, registry http.Handler) { registry.ServeHTTP(w, r) }

func unstarted(t *testing.T, front middleware) *httptest.Server {
	registry := testimage.NewRegistry(t)
	registry.Push(t, "shop/web:1", testimage.Image{Layers: []testimage.Layer{
		{Compression: testimage.Plain, Files: []testimage.File{{Path: "/a", Content: strings.Repeat("text\n", 20_000)}}},
	}})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { front(w, r, registry.Handler) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func serve(t *testing.T, front middleware) (host string) {
	server := unstarted(t, front)
	server.Start()
	return server.Listener.Addr().String()
}

func write(t *testing.T, file, text string) string {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// newClient returns a client that hardly pauses, and reads none of the user's files.
func newClient(t *testing.T, settings Settings, conf string) *Client {
	t.Helper()
	home := t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	t.Setenv("REGISTRY_AUTH_FILE", "")
	settings.Cache, settings.RegistriesConf = cache.New("", 0), write(t, filepath.Join(home, "registries.conf"), conf)
	c, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	c.timeouts.firstPause, c.timeouts.maxPause = time.Microsecond, time.Millisecond
	return c
}

// pull fetches all of an image, checking its digests.
func pull(ctx context.Context, c *Client, reference string) error {
	store, err := c.Open(reference)
	if err != nil {
		return err
	}
	img, err := source.Select(ctx, store, nil)
	if err != nil {
		return err
	}
	layer, err := store.Layer(ctx, img.Manifest.Layers[0])
	if err != nil {
		return err
	}
	defer layer.Close()
	_, err = io.Copy(io.Discard, layer)
	return err
}

func expect(t *testing.T, err, reason error, words ...string) {
	t.Helper()
	if !errors.Is(err, reason) {
		t.Fatalf("got %v, want %v", err, reason)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
	if err != nil && strings.Contains(err.Error(), "hunter") {
		t.Errorf("%q holds a secret", err)
	}
}

func logins(host, password string) string {
	return fmt.Sprintf(`{"auths": {%q: {"username": "me", "password": %q}}}`, host, password)
}

func pullSecret(host, password string) *credential.Set {
	set, _ := credential.Parse([]byte(logins(host, password)), "pull secret")
	return set
}

func basicAuth(w http.ResponseWriter, r *http.Request, registry http.Handler) {
	if _, password, _ := r.BasicAuth(); password != "hunter2" {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(w, "wrong password "+password, http.StatusUnauthorized)
		return
	}
	registry.ServeHTTP(w, r)
}

func tokenAuth(w http.ResponseWriter, r *http.Request, registry http.Handler) {
	switch {
	case r.URL.Path == "/token":
		basicAuth(w, r, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"token": "hunter-token"}`) }))
	case r.Header.Get("Authorization") == "Bearer hunter-token":
		registry.ServeHTTP(w, r)
	default:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",service="test"`, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestLogins(t *testing.T) {
	for name, auth := range map[string]middleware{"basic": basicAuth, "token": tokenAuth} {
		t.Run(name, func(t *testing.T) {
			var wrong atomic.Int32
			host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
				if _, password, _ := r.BasicAuth(); password == "hunter3" {
					wrong.Add(1)
				}
				auth(w, r, registry)
			})
			ref, c := host+"/shop/web:1", newClient(t, Settings{}, "")
			expect(t, pull(t.Context(), c, ref), failure.ErrUnauthorized, "none was found")
			expect(t, pull(t.Context(), c.With(pullSecret("other.example", "hunter2")), ref), failure.ErrUnauthorized, "none was found")
			expect(t, pull(t.Context(), c.With(pullSecret(host, "hunter3")), ref), failure.ErrUnauthorized, "refused the login from pull secret")
			expect(t, pull(t.Context(), c.With(pullSecret(host, "hunter3"), pullSecret(host, "hunter2")), ref), nil)
			expect(t, pull(t.Context(), c, ref), failure.ErrUnauthorized)
			if wrong.Load() != 1 {
				t.Errorf("the wrong password was sent %d times, want once", wrong.Load())
			}
			file := write(t, filepath.Join(t.TempDir(), "auth.json"), logins(host, "hunter2"))
			expect(t, pull(t.Context(), newClient(t, Settings{RegistryConfig: file}, ""), ref), nil)
		})
	}
	host := serve(t, tokenAuth)
	expect(t, pull(t.Context(), newClient(t, Settings{}, "").With(credential.Token(host, "hunter-token")), host+"/shop/web:1"), nil)
}

func TestALoginGoesOnlyToItsRegistry(t *testing.T) {
	var visits atomic.Int32
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if visits.Add(1); r.Header.Get("Authorization") != "" {
			t.Errorf("%s was sent a login", r.URL.Path)
		}
		if strings.Contains(r.URL.Path, "/manifests/") {
			http.NotFound(w, r)
			return
		}
		registry.ServeHTTP(w, r)
	})
	host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if strings.Contains(r.URL.Path, "/blobs/") {
			registry = http.RedirectHandler("http://"+elsewhere+r.URL.Path+"?signature=hunter", http.StatusTemporaryRedirect)
		}
		basicAuth(w, r, registry)
	})
	c := newClient(t, Settings{}, fmt.Sprintf("[[registry]]\nlocation = %q\nmirror = [{location = %q}]", host, elsewhere))
	expect(t, pull(t.Context(), c.With(pullSecret(host, "hunter2")), host+"/shop/web:1"), nil)
	if visits.Load() < 4 {
		t.Errorf("%d visits elsewhere, want it asked as a mirror and as storage", visits.Load())
	}
}

func TestMirrors(t *testing.T) {
	empty, full := testimage.NewRegistry(t).Host, serve(t, passOn)
	c := newClient(t, Settings{}, fmt.Sprintf(
		"[[registry]]\nlocation = \"vendor.invalid\"\nblocked = true\nmirror = [{location = %q}, {location = %q}]", empty, full+"/shop"))
	expect(t, pull(t.Context(), c, "vendor.invalid/web:1"), nil)
	expect(t, pull(t.Context(), c, "vendor.invalid/web:2"), failure.ErrNotFound, empty+" has no image web:2", full+" has no image shop/web:2")
	if tags, err := c.Tags(t.Context(), "vendor.invalid/web"); !slices.Equal(tags, []string{"1"}) {
		t.Errorf("tags = %q, %v", tags, err)
	}
}

func TestTrust(t *testing.T) {
	server := unstarted(t, passOn)
	server.StartTLS()
	host := server.Listener.Addr().String()
	ref, authority := host+"/shop/web:1", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	expect(t, pull(t.Context(), newClient(t, Settings{}, ""), ref), failure.ErrUnreachable, "is not trusted")
	expect(t, pull(t.Context(), newClient(t, Settings{Insecure: []string{host}}, ""), ref), nil)
	expect(t, pull(t.Context(), newClient(t, Settings{}, fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true", host)), ref), nil)
	expect(t, pull(t.Context(), newClient(t, Settings{CAFiles: []string{write(t, filepath.Join(t.TempDir(), "ca.pem"), authority)}}, ""), ref), nil)
	if filepath.Separator == '/' { // Windows allows no colon in a name
		c := newClient(t, Settings{}, "")
		write(t, filepath.Join(os.Getenv("HOME"), ".config/containers/certs.d", host, "ca.crt"), authority)
		expect(t, pull(t.Context(), c, ref), nil)
	}
}
