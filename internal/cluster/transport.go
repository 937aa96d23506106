package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// patience is how long a server has to answer its first request.
const patience = 5 * time.Second

// gate is the last stop of every request. It stands behind the credential
// plugin, so that the time which a person takes to log in does not count.
type gate struct {
	patience time.Duration
	token    atomic.Pointer[string] // the user's, wherever it came from
}

type greetingKey struct{}

// asGreeting marks a request whose answer must come quickly.
func asGreeting(ctx context.Context) context.Context {
	return context.WithValue(ctx, greetingKey{}, true)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func (g *gate) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if !harmless(request) {
			return nil, fmt.Errorf("%s %s would change the cluster, which sccfit never does", request.Method, request.URL.Path)
		}
		if token, ok := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer "); ok {
			g.token.Store(&token)
		}
		if request.Context().Value(greetingKey{}) == nil {
			return next.RoundTrip(request)
		}
		ctx, cancel := context.WithCancel(request.Context())
		timer := time.AfterFunc(g.patience, cancel)
		response, err := next.RoundTrip(request.WithContext(ctx))
		if !timer.Stop() && err != nil {
			err = fmt.Errorf("no answer within %s", g.patience)
		}
		return response, err
	})
}

// harmless reports whether a request only reads, asks for a review, or is a dry run.
func harmless(request *http.Request) bool {
	return request.Method == http.MethodGet || request.Method == http.MethodPost &&
		(strings.Contains(request.URL.Path, "/apis/authorization.k8s.io/") || request.URL.Query().Get("dryRun") == "All")
}
