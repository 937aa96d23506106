package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// server is what is known of one address, shared by all who wait for it.
type server struct {
	address  string
	timeouts timeouts

	mu           sync.Mutex
	hasAnswered  bool
	failingSince time.Time
	notBefore    time.Time // from Retry-After
	down         error
	downUntil    time.Time
	stalls       int // in a row; those that overlap count once
	lastStall    time.Time
	received     atomic.Int64 // bytes, since then
}

// admit waits until a request may be sent, and says how long to wait for its answer.
func (s *server) admit(ctx context.Context) (time.Duration, error) {
	s.mu.Lock()
	down, wait, timeout := s.down, time.Until(s.notBefore), s.timeouts.firstAnswer
	if time.Now().After(s.downUntil) {
		down = nil
	}
	if s.hasAnswered {
		timeout = s.timeouts.stall
	}
	s.mu.Unlock()
	if down != nil {
		return 0, down
	}
	return timeout, sleep(ctx, wait)
}

func (s *server) answered(resp *http.Response) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasAnswered, s.failingSince = true, time.Time{}
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable {
		return nil
	}
	wait := retryAfter(resp.Header.Get("Retry-After"))
	if wait <= s.timeouts.retryAfter {
		if until := time.Now().Add(wait); until.After(s.notBefore) {
			s.notBefore = until
		}
		return nil
	}
	reason := failure.ErrUnreachable
	if resp.StatusCode == http.StatusTooManyRequests {
		reason = failure.ErrRateLimited
	}
	return s.markDown(failure.New(reason, "%s asks for a pause of %s; run again later, and the cache keeps what was read", s.address, wait.Round(time.Second)))
}

// The ways of failing after which a lenient registry is tried without TLS.
var (
	errNoTLS        = errors.New("it does not speak TLS; declare it insecure to use plain HTTP")
	errNoConnection = errors.New("no connection")
)

// failed judges a request that got no answer. A server that could never be
// reached is down at once, and one that used to answer gets time to come back.
func (s *server) failed(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failingSince.IsZero() {
		s.failingSince = time.Now()
	}
	failing, unreachable := time.Since(s.failingSince), failure.New(failure.ErrUnreachable, "%s", s.address)
	_, noTLS := errors.AsType[tls.RecordHeaderError](err)
	untrusted, _ := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	timeout, _ := errors.AsType[net.Error](err)
	noConnection := op != nil && (op.Op == "dial" || op.Op == "proxyconnect") || timeout != nil && timeout.Timeout() || isStall(err)
	switch {
	case isStall(err) && s.hasAnswered:
		return s.stalled(err)
	case noTLS && !s.hasAnswered:
		return s.markDown(fmt.Errorf("%w: %w", unreachable, errNoTLS))
	case untrusted != nil:
		return s.markDown(fmt.Errorf("%w is not trusted (%w); give its CA certificate, or declare it insecure", unreachable, untrusted.Err))
	case op != nil && op.Op == "remote error" && !s.hasAnswered:
		return s.markDown(fmt.Errorf("%w refused the TLS handshake (%w); it may want a client certificate", unreachable, op.Err))
	case noConnection && (!s.hasAnswered || failing > s.timeouts.outage), !s.hasAnswered && failing > s.timeouts.connect:
		return s.markDown(fmt.Errorf("%w: %w (%s)", unreachable, errNoConnection, cause(err)))
	}
	return &retryableError{fmt.Errorf("%w: %s", unreachable, cause(err))}
}

func (s *server) markDown(err error) error {
	s.down, s.downUntil = err, time.Now().Add(s.timeouts.downFor)
	return err
}

// cause is the last part of a network error, without the ports and resolvers
// that would make each image's message differ.
func cause(err error) string {
	text := err.Error()
	return strings.TrimSpace(text[strings.LastIndex(text, ": ")+1:])
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
