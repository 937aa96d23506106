package registry

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/internal/stall"
)

const (
	// maxStalls in a row end an operation, and count its server as down. One may be a bad connection.
	maxStalls = 2
	// recovered is how many bytes a server must send for its last stall to be forgotten.
	recovered = 1 << 20
)

func isStall(err error) bool {
	_, ok := errors.AsType[*stall.Error](err)
	return ok
}

// stalled judges a request that the server left waiting. The caller holds the lock.
func (s *server) stalled(err error) error {
	err = fmt.Errorf("%w: %w", failure.New(failure.ErrUnreachable, "%s has stalled", s.address), err)
	if since := time.Since(s.lastStall); since >= s.timeouts.stall { // this wait began after that one ended
		if s.received.Swap(0) >= recovered || since > s.timeouts.downFor {
			s.stalls = 0
		}
		s.stalls, s.lastStall = s.stalls+1, time.Now()
	}
	if s.stalls >= maxStalls {
		return s.markDown(err)
	}
	return &retryableError{err}
}

// watchedBody tells its server how an answer is coming on.
type watchedBody struct {
	io.ReadCloser
	request *http.Request
	server  *server
	err     error // kept, so that reading again does not count the stall again
}

func (b *watchedBody) Read(data []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.ReadCloser.Read(data)
	b.server.received.Add(int64(n))
	switch {
	case err == nil, errors.Is(err, io.EOF), b.request.Context().Err() != nil:
		return n, err
	case isStall(err):
		b.err = b.server.failed(err)
	default:
		b.err = &retryableError{failure.New(failure.ErrUnreachable, "%s stopped in the middle of an answer (%s)", b.server.address, cause(err))}
	}
	return n, b.err
}
