package registry

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// dialing sends all of a registry's connections to dial.
func dialing(t *testing.T, c *Client, key hostKey, dial func() (net.Conn, error)) {
	h, err := c.host(key)
	if err != nil {
		t.Fatal(err)
	}
	h.transport.Proxy = nil
	h.transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return dial() }
}

func TestPlainHTTPMustBeAskedFor(t *testing.T) {
	const name = "registry.localhost:5000" // which go-containerregistry alone would allow it for
	host := serve(t, passOn)
	for insecure, want := range map[bool]error{false: failure.ErrUnreachable, true: nil} {
		c := newClient(t, Settings{}, fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = %t", name, insecure))
		dialing(t, c, hostKey{name, insecure}, func() (net.Conn, error) { return net.Dial("tcp", host) })
		expect(t, pull(t.Context(), c, name+"/shop/web:1"), want)
	}
}

func TestADeadRegistryIsDialledOnce(t *testing.T) {
	c := newClient(t, Settings{}, "")
	var dials atomic.Int32
	dialing(t, c, hostKey{registry: "dead.invalid"}, func() (net.Conn, error) {
		dials.Add(1)
		return nil, &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}
	})
	for i := range 200 {
		expect(t, pull(t.Context(), c, fmt.Sprintf("dead.invalid/app%d:1", i)), failure.ErrUnreachable, "dead.invalid", "timeout")
	}
	if dials.Load() != 1 {
		t.Errorf("dialled %d times", dials.Load())
	}
}

func TestAProxysRefusalIsFinal(t *testing.T) {
	var tunnels atomic.Int32
	proxy := serve(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		tunnels.Add(1)
		w.WriteHeader(http.StatusForbidden)
	})
	c := newClient(t, Settings{}, "")
	h, _ := c.host(hostKey{registry: "outside.invalid"})
	h.transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})
	for range 3 {
		expect(t, pull(t.Context(), c, "outside.invalid/app:1"), failure.ErrUnreachable, "the proxy answers 403")
	}
	if tunnels.Load() != 1 {
		t.Errorf("the proxy was asked %d times", tunnels.Load())
	}
}

// cutShort sends the first bytes of the true answer, and then calls end.
func cutShort(w http.ResponseWriter, r *http.Request, registry http.Handler, size int, end func()) {
	whole := httptest.NewRecorder()
	registry.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
	w.WriteHeader(whole.Code)
	if _, _ = w.Write(whole.Body.Next(size)); whole.Body.Len() > 0 {
		w.(http.Flusher).Flush()
		end()
	}
}

func hangUp() { panic(http.ErrAbortHandler) }

func TestBadDays(t *testing.T) {
	status := func(code int) middleware {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { http.Error(w, "hunter", code) }
	}
	cut := func(w http.ResponseWriter, r *http.Request, next http.Handler) { cutShort(w, r, next, 100, hangUp) }
	for name, test := range map[string]struct {
		fault   middleware
		forEver error
	}{
		"429":     {status(429), failure.ErrRateLimited},
		"500":     {status(500), failure.ErrUnreachable},
		"hang-up": {func(http.ResponseWriter, *http.Request, http.Handler) { hangUp() }, failure.ErrUnreachable},
		"cut":     {cut, failure.ErrUnreachable},
		"cut, and no ranges": {func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("Range")
			cut(w, r, next)
		}, failure.ErrUnreachable},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			var always atomic.Bool
			host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
				if requests.Add(1)%3 == 0 && !always.Load() {
					registry.ServeHTTP(w, r)
					return
				}
				test.fault(w, r, registry)
			})
			c := newClient(t, Settings{}, "")
			expect(t, pull(t.Context(), c, host+"/shop/web:1"), nil)
			always.Store(true)
			for range maxExhausted + 1 {
				requests.Store(0)
				_, _, err := c.fetch(t.Context(), mustEndpoint(t, c, host+"/shop/web:1"), "repository:shop/web:pull", "shop/web/manifests/1", nil)
				expect(t, err, test.forEver)
			}
			if requests.Load() > 2 { // net/http repeats a request that met a closed idle connection
				t.Errorf("a registry that always fails was still asked %d times for one thing", requests.Load())
			}
			always.Store(false)
			requests.Store(2)
			expect(t, pull(t.Context(), c, host+"/shop/web:1"), nil)
		})
	}
}

func TestALayerResumesWhereItStopped(t *testing.T) {
	for name, stalls := range map[string]bool{"cut": false, "stalled": true} {
		t.Run(name, func(t *testing.T) {
			var ranges atomic.Int32
			host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
				if r.Header.Get("Range") != "" {
					ranges.Add(1)
				}
				if stalls {
					cutShort(w, r, registry, 60_000, func() { <-r.Context().Done() })
				} else {
					cutShort(w, r, registry, 4_000, hangUp) // more often than there are attempts
				}
			})
			c := newClient(t, Settings{}, "")
			c.timeouts.stall = 300 * time.Millisecond
			if expect(t, pull(t.Context(), c, host+"/shop/web:1"), nil); ranges.Load() == 0 {
				t.Error("no range was asked for")
			}
		})
	}
}

func TestAStalledRegistryIsWaitedForOnce(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }
	for name, fault := range map[string]middleware{
		"no answer": silent,
		"no body": func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
			cutShort(w, r, registry, 0, func() { silent(w, r, nil) })
		},
		"a drip": func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			for ; r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				_, _ = w.Write([]byte(" "))
				w.(http.Flusher).Flush()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var waits atomic.Int32
			host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
				if r.URL.Path == "/v2/" {
					registry.ServeHTTP(w, r)
					return
				}
				waits.Add(1)
				fault(w, r, registry)
			})
			c := newClient(t, Settings{}, "")
			c.timeouts.stall = 200 * time.Millisecond
			for range 20 {
				expect(t, pull(t.Context(), c, host+"/shop/web:1"), failure.ErrUnreachable, "has stalled")
			}
			if waits.Load() > maxStalls {
				t.Errorf("it was waited for %d times", waits.Load())
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	var requests atomic.Int32
	var notBefore atomic.Int64
	host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if requests.Add(1); time.Now().UnixNano() < notBefore.Load() {
			t.Error("asked again too soon")
		}
		switch {
		case strings.HasSuffix(r.URL.Path, "/spent"):
			w.Header().Set("Retry-After", "21600")
		case strings.HasSuffix(r.URL.Path, "/1") && notBefore.CompareAndSwap(0, time.Now().Add(time.Second).UnixNano()):
			w.Header().Set("Retry-After", "1")
		default:
			registry.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusTooManyRequests)
	})
	c := newClient(t, Settings{}, "")
	expect(t, pull(t.Context(), c, host+"/shop/web:1"), nil)
	requests.Store(0)
	expect(t, pull(t.Context(), c, host+"/shop/web:spent"), failure.ErrRateLimited, "6h")
	expect(t, pull(t.Context(), c, host+"/shop/web:1"), failure.ErrRateLimited)
	if requests.Load() != 1 {
		t.Errorf("%d requests after a pause of hours was asked for, want the one", requests.Load())
	}
}

func TestAlteredContentIsCorrupt(t *testing.T) {
	for _, word := range []string{"text", "amd64"} { // in the layer, and in the configuration
		host := serve(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
			whole := httptest.NewRecorder()
			registry.ServeHTTP(whole, r)
			_, _ = w.Write(bytes.Replace(whole.Body.Bytes(), []byte(word), []byte(strings.ToUpper(word)), 1))
		})
		expect(t, pull(t.Context(), newClient(t, Settings{}, ""), host+"/shop/web:1"), failure.ErrCorrupt, "does not match")
	}
}
