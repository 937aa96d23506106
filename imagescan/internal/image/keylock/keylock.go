// Package keylock lets one goroutine at a time work on a key. Unlike
// singleflight it shares no result, so one caller's cancellation or lack of
// credentials never becomes another's error: the next looks for what the last
// left behind, and otherwise tries for itself.
package keylock

import (
	"context"
	"sync"
)

// Locks is ready to use.
type Locks struct {
	held sync.Map // key to a channel that is closed on release
}

// Lock waits for key, or for the end of ctx.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		theirs, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() { l.held.Delete(key); close(mine) }, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
