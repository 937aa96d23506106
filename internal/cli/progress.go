package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/scan"
)

// progress keeps one line on stderr up to date while images are read. It prints
// nothing unless stderr is a screen.
type progress struct {
	screen *os.File // nil if there is none

	mutex        sync.Mutex
	images, done int
	bytes        map[string]imagescan.Progress
	drawn        time.Time
}

func newProgress(stderr *os.File) *progress {
	p := &progress{bytes: map[string]imagescan.Progress{}}
	if isScreen(stderr) {
		p.screen = stderr
	}
	return p
}

func (p *progress) expect(images int) { p.update(func() { p.images = images }) }

func (p *progress) read(event imagescan.Progress) { p.update(func() { p.bytes[event.Source] = event }) }

func (p *progress) finished(string) { p.update(func() { p.done++ }) }

func (p *progress) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	if p.screen == nil || time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	p.drawn = time.Now()
	var done, total int64
	for _, event := range p.bytes {
		done, total = done+event.Done, total+event.Total
	}
	fmt.Fprintf(p.screen, "\r\x1b[Kreading images: %d of %d, %d of %d MB", p.done, p.images, done/1e6, total/1e6)
}

func (p *progress) clear() {
	if p.screen != nil && !p.drawn.IsZero() {
		fmt.Fprint(p.screen, "\r\x1b[K")
	}
}

// showStep keeps a line on a screen about a step of the work, once that has taken longer than patience. end takes the line away.
func showStep(screen io.Writer, patience time.Duration, step string, parts int) (partDone, end func()) {
	var done atomic.Int64
	var drawing sync.WaitGroup
	ended, began := make(chan struct{}), time.Now()
	drawing.Go(func() {
		for wait, erase := patience, ""; ; wait, erase = 100*time.Millisecond, "\r\x1b[K" {
			select {
			case <-ended:
				fmt.Fprint(screen, erase)
				return
			case <-time.After(wait):
			}
			if parts > 0 {
				fmt.Fprintf(screen, "\r\x1b[K%s: %d of %d", step, done.Load(), parts)
			} else {
				fmt.Fprintf(screen, "\r\x1b[K%s: %s", step, time.Since(began).Round(time.Second))
			}
		}
	})
	return func() { done.Add(1) }, func() {
		close(ended)
		drawing.Wait()
	}
}

// during is guard.Call for a step of a scan's work that has no parts to count.
func during[T any](ctx context.Context, s *scan.Scan, step string, do func() T) (T, error) {
	_, end := s.Begin(step, 0)
	defer end()
	return guard.Call(ctx, do)
}
