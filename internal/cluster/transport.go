package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sccfit/sccfit/internal/stall"
)

// How long a server may take. docs/cluster.md states it.
const (
	firstAnswer = 5 * time.Second
	laterAnswer = 30 * time.Second // and for each 64 KiB of it
	downFor     = time.Minute      // after a stall, during which that part of the API is not asked
	longestWait = 3                // seconds of a Retry-After, which client-go obeys ten times
)

// transport is the last stop of every request. It stands behind the credential
// plugin, so that the time which a person takes to log in does not count.
type transport struct {
	next         http.RoundTripper
	first, later time.Duration

	answered atomic.Bool
	stalled  outages
	token    atomic.Pointer[string] // the user's, wherever it came from
}

type userKey struct{}

// as has the requests that are made with a context impersonate a user.
func as(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

func (t *transport) wrap(next http.RoundTripper) http.RoundTripper {
	t.next = next
	return t
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !harmless(request) {
		return nil, fmt.Errorf("%s %s would change the cluster, which sccfit never does", request.Method, request.URL.Path)
	}
	if err := t.stalled.of(request.URL.Path); err != nil {
		return nil, err
	}
	if token, ok := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer "); ok {
		t.token.Store(&token)
	}
	if user, ok := request.Context().Value(userKey{}).(string); ok {
		request = request.Clone(request.Context())
		maps.DeleteFunc(request.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Impersonate-") }) // of --as
		request.Header.Set("Impersonate-User", user)
	}
	limit := t.first
	if t.answered.Load() {
		limit = t.later
	}
	response, err := stall.Limits{Answer: limit, Body: limit}.RoundTrip(t.next, request)
	if err != nil {
		return nil, t.stalled.note(request.URL.Path, err)
	}
	t.answered.Store(true)
	if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); seconds > longestWait {
		response.Header.Set("Retry-After", strconv.Itoa(longestWait))
	}
	// client-go would read it whole too, and this way a stall in it is seen here.
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, t.stalled.note(request.URL.Path, err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// harmless reports whether a request only reads, asks for a review, or is a dry run.
func harmless(request *http.Request) bool {
	return request.Method == http.MethodGet || request.Method == http.MethodPost &&
		(strings.Contains(request.URL.Path, "/apis/authorization.k8s.io/") || request.URL.Query().Get("dryRun") == "All")
}
