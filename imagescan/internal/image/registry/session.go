package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/sccfit/sccfit/imagescan/internal/image/credential"
	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/internal/lazy"
)

const catalogScope = "registry:catalog:*"

func pullScope(at mirror.Endpoint) string { return "repository:" + at.Repository + ":pull" }

type sessionKey struct {
	hostKey
	scope  string
	secret authn.AuthConfig
}

// session is one login's access to one scope of a registry.
type session struct {
	*host
	key     sessionKey
	shared  *shared
	client  atomic.Pointer[http.Client] // nil until the registry has said how it authenticates
	refusal atomic.Pointer[error]       // kept, since repeating a wrong password locks accounts
}

// call runs an operation, with retries, as each login that is meant for the
// endpoint and then as nobody, until the registry accepts one.
func (c *Client) call(ctx context.Context, at mirror.Endpoint, scope string, operation func(*session) error) error {
	host, err := c.host(hostKey{at.Host, c.isInsecure(at)})
	if err != nil {
		return err
	}
	var refused []string
	try := func(login credential.Login) (settled bool) {
		err = c.session(host, scope, login).run(ctx, operation)
		if settled = !errors.Is(err, failure.ErrUnauthorized); !settled && login.From != "" {
			refused = append(refused, login.From)
		}
		return settled
	}
	for _, set := range c.extra {
		if slices.ContainsFunc(set.Logins(at.Reference), try) {
			return err
		}
	}
	var helpers []string
	if rules, err := c.rules(); err == nil {
		helpers = rules.Helpers
	}
	own, trouble := c.keyring.Find(ctx, at.Reference, helpers...)
	if own.From != "" && try(own) || try(credential.Login{}) {
		return err
	}
	return unauthorized(at, refused, trouble)
}

func unauthorized(at mirror.Endpoint, refused []string, trouble error) error {
	problem := fmt.Sprintf("%s wants a login for %s, and none was found", at.Host, cmp.Or(at.Repository, "its catalogue"))
	if len(refused) > 0 {
		problem = fmt.Sprintf("%s refused the login from %s for %s", at.Host, strings.Join(refused, " and from "), cmp.Or(at.Repository, "its catalogue"))
	}
	if trouble != nil {
		problem += fmt.Sprintf(" (%v)", trouble)
	}
	// Docker Hub and Quay answer for a repository that does not exist as for a private one.
	return failure.New(failure.ErrUnauthorized, "%s; check the name, or log in with podman login or oc registry login", problem)
}

func (s *shared) session(host *host, scope string, login credential.Login) *session {
	key := sessionKey{host.hostKey, scope, login.Secret}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[key] == nil {
		s.sessions[key] = &session{host: host, key: key, shared: s}
	}
	return s.sessions[key]
}

func (s *session) run(ctx context.Context, operation func(*session) error) error {
	return s.retry(ctx, func() error {
		if refusal := s.refusal.Load(); refusal != nil {
			return *refusal
		}
		err := s.authorize(ctx)
		if err == nil {
			err = operation(s)
		}
		if answer, ok := errors.AsType[*transport.Error](err); ok && answer.StatusCode == http.StatusUnauthorized {
			s.refusal.Store(new(s.explain(err)))
		}
		return s.explain(err)
	})
}

// authorize learns how the registry authenticates, and gets a token if it uses them.
func (s *session) authorize(ctx context.Context) error {
	if s.client.Load() != nil {
		return nil
	}
	unlock, err := s.shared.authorizing.Lock(ctx, s.registry+" "+s.key.scope)
	if err != nil {
		return err
	}
	defer unlock()
	if s.client.Load() != nil {
		return nil
	}
	login := authn.Anonymous
	if s.key.secret != (authn.AuthConfig{}) {
		login = authn.FromConfig(s.key.secret)
	}
	// This transport adds the login only to requests for the registry itself.
	authorized, err := transport.NewWithContext(ctx, s.name, login, s.host, []string{s.key.scope})
	if err == nil {
		s.client.Store(&http.Client{Transport: authorized, CheckRedirect: checkRedirect})
	}
	return err
}

// checkRedirect allows private addresses, where an in-house registry keeps its
// blobs, but not those that only mean something on this machine or its link.
func checkRedirect(req *http.Request, via []*http.Request) error {
	address, _ := netip.ParseAddr(req.URL.Hostname())
	linkLocal := address.Unmap().IsLinkLocalUnicast() || address.IsUnspecified()
	switch origin := via[0].URL; {
	case len(via) >= 10:
		return failure.New(failure.ErrUnreachable, "%s redirects without end", origin.Host)
	case linkLocal, isLoopback(req.URL.Hostname()) && !isLoopback(origin.Hostname()):
		return failure.New(failure.ErrUnreachable, "%s redirects to the local address %s, which is not followed", origin.Host, req.URL.Host)
	}
	return nil
}

// request sends a request for a path under /v2/. Any answer but success is an error.
func (s *session) request(ctx context.Context, method, path string, header http.Header) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, "https://"+s.name.RegistryStr()+"/v2/"+path, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	resp, err := s.client.Load().Do(req)
	if err != nil {
		return nil, err
	}
	if err := transport.CheckError(resp, http.StatusOK, http.StatusPartialContent); err != nil {
		resp.Body.Close()
		return nil, err
	}
	return resp, nil
}

var errorCode = lazy.Regexp(`^[A-Z_]{1,40}$`)

// explain gives an error its reason, in words of our own. What a server wrote,
// and the URLs that it signed, may hold secrets and are left out.
func (s *session) explain(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok && !isAnswer(err) {
		err = request.Err
	}
	answer, ok := errors.AsType[*transport.Error](err)
	switch {
	case err == nil, failure.Reason(err) != nil, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case !ok:
		text, _, _ := strings.Cut(err.Error(), "\n")
		return failure.New(failure.ErrUnreachable, "%s does not answer as a registry (%.120s)", s.registry, strings.TrimSuffix(text, ":"))
	}
	status := fmt.Sprintf("%s answers %d %s", s.registry, answer.StatusCode, http.StatusText(answer.StatusCode))
	if len(answer.Errors) > 0 && errorCode.MatchString(string(answer.Errors[0].Code)) {
		status += fmt.Sprintf(" (%s)", answer.Errors[0].Code)
	}
	switch code := answer.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return failure.New(failure.ErrUnauthorized, "%s", status)
	case code == http.StatusTooManyRequests:
		return &retryableError{failure.New(failure.ErrRateLimited, "%s; log in, or run again later: the cache keeps what was read", status)}
	case code == http.StatusRequestTimeout, code >= 500 && code != http.StatusNotImplemented:
		return &retryableError{failure.New(failure.ErrUnreachable, "%s", status)}
	case s.client.Load() == nil:
		return failure.New(failure.ErrUnreachable, "%s at /v2/; is it a registry?", status)
	case s.key.scope == catalogScope:
		return failure.New(failure.ErrNoCatalog, "%s; name its repositories instead", status)
	case code == http.StatusNotFound:
		return failure.New(failure.ErrNotFound, "%s", status)
	}
	return failure.New(failure.ErrUnreachable, "%s", status)
}

func isAnswer(err error) bool {
	_, ok := errors.AsType[*transport.Error](err)
	return ok
}
