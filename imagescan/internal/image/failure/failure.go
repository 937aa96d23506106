// Package failure names the reasons why an image cannot be read, so that a
// caller can tell them apart with errors.Is whatever the message says.
package failure

import (
	"errors"
	"fmt"
)

// The reasons. Package imagescan exports and documents each.
var (
	ErrUnauthorized = errors.New("unauthorised")
	ErrNotFound     = errors.New("not found")
	ErrRateLimited  = errors.New("rate-limited")
	ErrUnreachable  = errors.New("unreachable")
	ErrBlocked      = errors.New("blocked")
	ErrNoCatalog    = errors.New("no catalogue")
	ErrNoPlatform   = errors.New("no such platform")
	ErrNotImage     = errors.New("not an image")
	ErrOffline      = errors.New("offline")
	ErrCorrupt      = errors.New("corrupt")
	ErrTooLarge     = errors.New("too large")
)

// New returns an error that is the given reason, and whose message starts with it.
func New(reason error, format string, args ...any) error {
	return &failure{reason, fmt.Sprintf(format, args...)}
}

// Reason returns the reason that err carries, or nil.
func Reason(err error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.reason
	}
	return nil
}

type failure struct {
	reason error
	detail string
}

func (f *failure) Error() string { return f.reason.Error() + ": " + f.detail }
func (f *failure) Unwrap() error { return f.reason }
