package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/scan"
)

// images follows the reading of one scan's images. It is safe for concurrent use.
type images struct {
	store *scan.ImageStore
	stop  context.CancelFunc
	done  chan struct{} // closed when no more will arrive

	mutex   sync.Mutex
	pending map[string]bool // by reference
	total   int
	bytes   map[string]imagescan.Progress // by source
}

func newImages() *images {
	return &images{done: make(chan struct{}), pending: map[string]bool{}, bytes: map[string]imagescan.Progress{}}
}

func (m *images) start(ctx context.Context, s *scan.Scan) {
	if m.store = s.Images; m.store != nil {
		for _, ref := range s.Refs() {
			m.pending[ref] = true
		}
	}
	m.total = len(m.pending)
	ctx, m.stop = context.WithCancel(ctx)
	go func() {
		defer close(m.done)
		_ = s.ReadImages(ctx, m.arrive) // it fails only when it is stopped
	}()
}

func (m *images) advance(progress imagescan.Progress) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.bytes[progress.Source] = progress
}

func (m *images) arrive(ref string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.pending, ref)
}

// wait reports whether every image arrives within the limit.
func (m *images) wait(ctx context.Context, limit time.Duration) bool {
	select {
	case <-m.done:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}

// awaited returns those of a subject's images that have not arrived.
func (m *images) awaited(subject scan.Subject) []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var refs []string
	for _, c := range facts.Containers(&subject.Workload.Template.Spec) {
		if m.pending[c.Image] && !slices.Contains(refs, c.Image) {
			refs = append(refs, c.Image)
		}
	}
	return refs
}

func (m *images) anyArrived(refs []string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.ContainsFunc(refs, func(ref string) bool { return !m.pending[ref] })
}

// Images returns how many of the scan's images have been read, and how many it has.
func (s *Session) Images() (read, total int) {
	if s.images == nil {
		return 0, 0
	}
	s.images.mutex.Lock()
	defer s.images.mutex.Unlock()
	return s.images.total - len(s.images.pending), s.images.total
}

// Progress sums up the bytes of some images. Its Total is 0 until a registry has answered.
func (s *Session) Progress(refs []string) (sum imagescan.Progress) {
	s.images.mutex.Lock()
	defer s.images.mutex.Unlock()
	for _, ref := range refs {
		one := s.images.bytes[s.images.store.Source(ref)]
		sum.Done, sum.Total = sum.Done+one.Done, sum.Total+one.Total
	}
	return sum
}
