package registry

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// hopeless is how many operations in a row may run out of attempts before the
// next get only one. They still get that one, so bad images never stop good ones.
const hopeless = 3

// passing marks an error that another attempt may not meet.
type passing struct{ error }

func (p *passing) Unwrap() error { return p.error }

func isPassing(err error) bool {
	_, ok := errors.AsType[*passing](err)
	return ok
}

// retry runs attempt until it ends in anything but a passing error.
func (h *host) retry(ctx context.Context, attempt func() error) error {
	pause := h.patience.firstPause
	for n := 1; ; n++ {
		err := attempt()
		switch {
		case err == nil:
			h.gaveUp.Store(0)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isPassing(err):
			return err
		case n >= h.patience.attempts || h.gaveUp.Load() >= hopeless:
			h.gaveUp.Add(1)
			return err
		}
		if err := sleep(ctx, pause/2+rand.N(pause/2+1)); err != nil {
			return err
		}
		pause = min(2*pause, h.patience.maxPause)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// watch sends a request, and abandons it if the answer or more of its body is
// too long in coming. A layer has no deadline of its own: it may be any size.
func watch(wire http.RoundTripper, req *http.Request, answer, stall time.Duration) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(answer, func() { cancel(os.ErrDeadlineExceeded) })
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		timer.Stop()
	}
	resp, err := wire.RoundTrip(req.WithContext(ctx))
	timer.Stop()
	if err != nil {
		cancel(nil)
		return nil, err
	}
	resp.Body = &watchedBody{resp.Body, req, timer, stall, cancel}
	return resp, nil
}

type watchedBody struct {
	body    io.ReadCloser
	request *http.Request
	timer   *time.Timer
	stall   time.Duration
	cancel  context.CancelCauseFunc
}

func (b *watchedBody) Read(data []byte) (int, error) {
	b.timer.Reset(b.stall)
	n, err := b.body.Read(data)
	b.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) && b.request.Context().Err() == nil {
		err = &passing{failure.New(failure.ErrUnreachable, "%s stopped in the middle of an answer (%s)", b.request.URL.Host, cause(err))}
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
