package layer

import (
	"io"
	"sync"
)

const (
	chunkSize   = 256 << 10
	chunksAhead = 4
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// aheadReader reads its source in a goroutine of its own.
type aheadReader struct {
	filled  chan []byte
	stop    chan struct{}
	err     error // the source's; set before filled is closed
	current []byte
	offset  int
}

func readAhead(source io.Reader) *aheadReader {
	r := &aheadReader{filled: make(chan []byte, chunksAhead), stop: make(chan struct{})}
	go r.fill(source)
	return r
}

func (r *aheadReader) fill(source io.Reader) {
	defer close(r.filled)
	for r.err == nil {
		chunk, size := chunks.Get().(*[chunkSize]byte), 0
		for size < chunkSize && r.err == nil {
			var n int
			n, r.err = source.Read(chunk[size:])
			size += n
		}
		r.filled <- chunk[:size]
		select {
		case <-r.stop:
			r.err = io.ErrClosedPipe
		default:
		}
	}
}

func (r *aheadReader) Read(data []byte) (int, error) {
	for r.offset == len(r.current) {
		if !r.advance() {
			return 0, r.err
		}
	}
	n := copy(data, r.current[r.offset:])
	r.offset += n
	return n, nil
}

func (r *aheadReader) advance() (ok bool) {
	if r.current != nil {
		chunks.Put((*[chunkSize]byte)(r.current[:chunkSize]))
	}
	r.current, ok = <-r.filled
	r.offset = 0
	return ok
}

// Close returns once the source is no longer being read.
func (r *aheadReader) Close() {
	close(r.stop)
	for more := true; more; {
		more = r.advance()
	}
}
