package registry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// maxExhausted is how many operations in a row may run out of attempts before the
// next get only one. They still get that one, so bad images never stop good ones.
const maxExhausted = 3

// retryableError marks an error that another attempt may not meet.
type retryableError struct{ error }

func (p *retryableError) Unwrap() error { return p.error }

func isRetryable(err error) bool {
	_, ok := errors.AsType[*retryableError](err)
	return ok
}

// retry runs attempt until it ends in anything but a retryable error.
func (h *host) retry(ctx context.Context, attempt func() error) error {
	pause := h.timeouts.firstPause
	for n, stalls := 1, 0; ; n++ {
		err := attempt()
		if isStall(err) {
			stalls++
		}
		switch {
		case err == nil:
			h.exhausted.Store(0)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isRetryable(err):
			return err
		case n >= h.timeouts.attempts || stalls >= maxStalls || h.exhausted.Load() >= maxExhausted:
			h.exhausted.Add(1)
			return err
		}
		if err := sleep(ctx, pause/2+rand.N(pause/2+1)); err != nil {
			return err
		}
		pause = min(2*pause, h.timeouts.maxPause)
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
