// Package stall abandons an HTTP request whose answer does not come, or only drips.
package stall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"
)

// least is how much of a body must arrive within each limit. A body has no
// deadline of its own: a layer may be any size.
const least = 64 << 10

// Error says how a server stalled.
type Error struct {
	Limit  time.Duration
	InBody bool
}

func (e *Error) Error() string {
	if e.InBody {
		return fmt.Sprintf("less than %d KiB of its answer came in %s", least>>10, e.Limit)
	}
	return fmt.Sprintf("no answer within %s", e.Limit)
}

// Limits are how long a server may take.
type Limits struct {
	Answer time.Duration // until the headers; zero for no limit
	Body   time.Duration // for each 64 KiB
}

// RoundTrip sends a request. Its error, or one from the body, is an *Error if the server took too long.
func (l Limits) RoundTrip(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	timer := time.AfterFunc(cmp.Or(l.Answer, math.MaxInt64), cancel)
	response, err := next.RoundTrip(request.WithContext(ctx))
	if !timer.Stop() {
		if err == nil {
			response.Body.Close()
		}
		return nil, &Error{Limit: l.Answer}
	}
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = &body{ReadCloser: response.Body, limit: l.Body, timer: timer, cancel: cancel}
	return response, nil
}

type body struct {
	io.ReadCloser
	limit  time.Duration
	timer  *time.Timer
	cancel func()

	// Only the time spent in Read counts, since the reader may be the slow one.
	waited  time.Duration
	arrived int
	stalled error
}

func (b *body) Read(data []byte) (int, error) {
	if b.stalled != nil {
		return 0, b.stalled
	}
	start := time.Now()
	b.timer.Reset(b.limit - b.waited)
	n, err := b.ReadCloser.Read(data)
	if !b.timer.Stop() && !errors.Is(err, io.EOF) {
		b.stalled = &Error{Limit: b.limit, InBody: true}
		return n, b.stalled
	}
	if b.waited, b.arrived = b.waited+time.Since(start), b.arrived+n; b.arrived >= least {
		b.waited, b.arrived = 0, 0
	}
	return n, err
}

func (b *body) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
