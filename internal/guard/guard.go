// Package guard keeps one piece of work from holding up a run, or from ending it.
package guard

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Call returns what do returns. If do panics, or ctx ends first, the error says
// so. Nothing can stop do: it goes on unseen, so it must change nothing that its caller reads.
func Call[T any](ctx context.Context, do func() T) (T, error) {
	var nothing T
	if ctx.Err() != nil {
		return nothing, context.Cause(ctx)
	}
	var value T
	done := make(chan error, 1)
	go func() { done <- Recover(func() { value = do() }) }()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return nothing, context.Cause(ctx)
	}
}

// Try is Call for work that has an error of its own.
func Try[T any](ctx context.Context, do func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	o, err := Call(ctx, func() outcome {
		value, err := do()
		return outcome{value, err}
	})
	return o.value, cmp.Or(err, o.err)
}

// Crash is a panic. It says where, and never with what value, which may be the user's.
type Crash struct{ place string }

func (c *Crash) Error() string {
	return "sccfit crashed at " + c.place + "; please report that, with the input if you can"
}

// Recover runs do, and returns a *Crash if it panics.
func Recover(do func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Crash: // passed on from another goroutine
			err = cause
		default:
			err = &Crash{panicPlace()}
		}
	}()
	do()
	return nil
}

func panicPlace() string {
	const ownFrames = 3 // Callers, this function and the deferred one
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
}
