//go:build e2e

package registry_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

const user, password = "promoter", "correct-horse"

// server is a real registry with TLS and a password.
type server struct {
	dir, ca     string
	certificate tls.Certificate
	client      *http.Client
}

func newServer(t *testing.T) *server {
	rig.Need(t, "docker-registry", "htpasswd")
	lender := httptest.NewTLSServer(nil) // of its certificate for 127.0.0.1
	lender.Close()
	s := &server{dir: t.TempDir(), certificate: lender.TLS.Certificates[0], client: lender.Client()}
	key, err := x509.MarshalPKCS8PrivateKey(s.certificate.PrivateKey)
	check(t, err)
	s.ca = s.write(t, "tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.certificate.Certificate[0]})))
	s.write(t, "tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.write(t, "htpasswd", rig.Must(t, exec.Command("htpasswd", "-nbB", "-C", "4", user, password)))
	return s
}

func (s *server) write(t *testing.T, file, content string) string {
	file = filepath.Join(s.dir, file)
	check(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// start returns the host at which the registry serves, until the test ends.
func (s *server) start(t *testing.T) string {
	host := rig.FreeAddress(t)
	config := s.write(t, "config.yml", strings.NewReplacer("DIR", s.dir, "HOST", host).Replace(`version: 0.1
log: {level: error, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: DIR/data}}
catalog: {maxentries: 1000}
auth: {htpasswd: {realm: test, path: DIR/htpasswd}}
http: {addr: "HOST", secret: test, relativeurls: true, tls: {certificate: DIR/tls.crt, key: DIR/tls.key}}
`))
	rig.Serve(t, exec.Command("docker-registry", "serve", config), host)
	return host
}

func (s *server) push(t *testing.T, image testimage.Image, references ...string) {
	built, err := image.Build()
	check(t, err)
	for _, reference := range references {
		check(t, remote.Write(mustParse(t, reference), built,
			remote.WithTransport(s.client.Transport), remote.WithAuth(&authn.Basic{Username: user, Password: password})))
	}
}

func mustParse(t *testing.T, reference string) name.Reference {
	ref, err := name.ParseReference(reference)
	check(t, err)
	return ref
}

// login returns a credentials file for those hosts.
func (s *server) login(t *testing.T, secret string, hosts ...string) string {
	for i, host := range hosts {
		hosts[i] = fmt.Sprintf(`%q: {"username": %q, "password": %q}`, host, user, secret)
	}
	return s.write(t, "auth.json", `{"auths": {`+strings.Join(hosts, ",")+`}}`)
}

// front stands before a registry at an address of its own, and does to each request what its fault says.
type front struct {
	host string

	mutex  sync.Mutex
	fault  fault
	served map[string]int // by path
}

// fault deals with the nth request for a path, and may pass it on.
type fault func(w http.ResponseWriter, r *http.Request, nth int, pass http.Handler)

func none(w http.ResponseWriter, r *http.Request, _ int, pass http.Handler) { pass.ServeHTTP(w, r) }

func (s *server) front(t *testing.T, host string) *front {
	f := &front{}
	f.set(none)
	pass := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: host})
	pass.Transport, pass.ErrorLog = s.client.Transport, rig.Silent
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mutex.Lock()
		f.served[r.URL.Path]++
		apply, nth := f.fault, f.served[r.URL.Path]
		f.mutex.Unlock()
		apply(w, r, nth, pass)
	}))
	proxy.Config.ErrorLog = rig.Silent
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	f.host = proxy.Listener.Addr().String()
	return f
}

// set changes the fault, and returns the requests that were made under the last.
func (f *front) set(next fault) map[string]int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	served := f.served
	f.fault, f.served = next, map[string]int{}
	return served
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
