package registry

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/semaphore"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/internal/stall"
)

// maxRequests bounds the manifests and lists being fetched from one registry.
const maxRequests = 8

type hostKey struct {
	registry string
	insecure bool
}

// host is the transport to one registry, and to the token service and storage
// that it sends its clients to. It remembers how each of those has behaved.
type host struct {
	hostKey
	name      name.Registry
	timeouts  timeouts
	transport *http.Transport
	requests  *semaphore.Weighted
	plain     atomic.Bool  // the registry has turned out to speak no TLS
	exhausted atomic.Int32 // operations in a row that ran out of attempts
	servers   sync.Map     // scheme and address to *server
}

func (s *shared) host(key hostKey) (*host, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.hosts[key]; ok {
		return known, nil
	}
	registry, err := name.NewRegistry(key.registry)
	if err != nil {
		return nil, err
	}
	trust, err := s.tlsConfig(key)
	if err != nil {
		return nil, err
	}
	s.hosts[key] = &host{
		hostKey: key, name: registry, timeouts: s.timeouts, requests: semaphore.NewWeighted(maxRequests),
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: checkTunnel,
			DialContext:     (&net.Dialer{Timeout: s.timeouts.connect}).DialContext,
			TLSClientConfig: trust, TLSHandshakeTimeout: s.timeouts.connect,
			ResponseHeaderTimeout: 6 * s.timeouts.stall, // for uploads, which send leaves alone
			MaxIdleConnsPerHost:   2 * maxRequests, IdleConnTimeout: 30 * time.Second,
			DisableCompression: true, // a blob's digest is of its bytes as they are stored
		},
	}
	return s.hosts[key], nil
}

// checkTunnel makes a proxy's refusal count as a connection that failed.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	return &net.OpError{Op: "proxyconnect", Err: fmt.Errorf("the proxy answers %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))}
}

// RoundTrip decides the scheme. Plain HTTP is only for loopback and for a
// registry that was declared insecure, and even those are asked for TLS first.
func (h *host) RoundTrip(req *http.Request) (*http.Response, error) {
	lenient := h.insecure || isLoopback(req.URL.Hostname())
	if req.URL.Host != h.name.RegistryStr() {
		if req.URL.Scheme != "https" && !lenient {
			return nil, failure.New(failure.ErrUnreachable, "%s sends its clients to %s without TLS; declare it insecure to allow that", h.registry, req.URL.Host)
		}
		return h.send(req, req.URL.Scheme)
	}
	if h.plain.Load() {
		return h.send(req, "http")
	}
	resp, err := h.send(req, "https")
	if lenient && req.Body == nil && (errors.Is(err, errNoTLS) || req.URL.Port() == "" && errors.Is(err, errNoConnection)) {
		resp, err = h.send(req, "http")
		if err == nil {
			h.plain.Store(true)
		}
	}
	return resp, err
}

func (h *host) send(req *http.Request, scheme string) (*http.Response, error) {
	known, _ := h.servers.LoadOrStore(scheme+"://"+req.URL.Host, &server{address: req.URL.Host, timeouts: h.timeouts})
	server := known.(*server)
	timeout, err := server.admit(req.Context())
	if err != nil {
		return nil, err
	}
	sent := req.Clone(req.Context())
	sent.URL.Scheme = scheme
	limits := stall.Limits{Body: h.timeouts.stall}
	if req.Method == http.MethodGet || req.Method == http.MethodHead {
		limits.Answer = timeout
	}
	resp, err := limits.RoundTrip(h.transport, sent)
	if err != nil {
		if req.Context().Err() != nil {
			return nil, req.Context().Err()
		}
		return nil, server.failed(err)
	}
	if err := server.answered(resp); err != nil {
		resp.Body.Close()
		return nil, err
	}
	resp.Body = &watchedBody{ReadCloser: resp.Body, request: req, server: server}
	return resp, nil
}

func isLoopback(hostname string) bool {
	address, err := netip.ParseAddr(hostname)
	return hostname == "localhost" || err == nil && address.IsLoopback()
}
