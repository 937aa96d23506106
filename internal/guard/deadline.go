package guard

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Grace is how long a run goes on after its deadline, to judge what it has read.
const Grace = 3 * time.Second

// WithDeadline returns a context that ends after limit, with a cause that is fit to show.
func WithDeadline(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, deadlineError(limit))
}

type deadlineError time.Duration

func (e deadlineError) Error() string {
	return fmt.Sprintf("the deadline of %s passed first; raise --deadline", time.Duration(e))
}

func (deadlineError) Unwrap() error { return context.DeadlineExceeded }

// Late reports whether a context has ended for its deadline. The run then ends with what is known.
func Late(ctx context.Context) bool { return errors.Is(ctx.Err(), context.DeadlineExceeded) }

// Interrupted returns the error of a context that has ended for any other reason. The run then has no result.
func Interrupted(ctx context.Context) error {
	if Late(ctx) {
		return nil
	}
	return ctx.Err()
}

// WithGrace returns a context that outlasts ctx's deadline by Grace, and otherwise ends with it.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if deadline, _ := ctx.Deadline(); Late(ctx) {
			time.Sleep(time.Until(deadline.Add(Grace)))
		}
		cancel(context.Cause(ctx))
	})
	return longer, func() {
		stop()
		cancel(nil)
	}
}
