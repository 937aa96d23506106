package imagescan

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/memo"
)

// The bounds on what is remembered of one image.
const (
	maxTraces   = 4096
	maxVariants = 64 // that differ only in their variables
)

// traces remembers the starts of one image, with any changes. A remedy search, a what-if, a grant's
// side effects and each workload that runs the image ask for the same start again and again.
type traces struct {
	id    uint64
	mutex sync.RWMutex
	known map[past][]*start // by all but the variables, newest first
	count int
	reads *proc.Reads // of every start so far, remembered or not

	identities memo.Map[past, identified]
}

// start is one that was followed. It never changes.
type start struct {
	variables map[string]string
	reads     *proc.Reads
	trace     model.Trace
	volumes   kernel.Volumes // as it left them
	past      past           // of the pod afterwards
}

var lastTracesID atomic.Uint64

func newTraces() *traces {
	return &traces{id: lastTracesID.Add(1), known: map[past][]*start{}, reads: proc.NewReads()}
}

// past is a digest of all that has happened in a pod, which settles what its next start does.
type past memo.Digest

// event is one thing that happens in a pod.
type event struct {
	After     past
	Volumes   []model.Volume
	Image     uint64
	Changed   past // of that image
	Process   *model.Process
	Variables map[string]string
	Skipped   []model.Mount
	Replaced  bool
	Changes   []model.Change
}

// then returns the digest after an event.
func (h past) then(e event) past {
	e.After = h
	return past(memo.DigestOf(&e))
}

// recall returns a start that these variables would not have changed, or nil.
func (t *traces) recall(h past, variables map[string]string) *start {
	t.mutex.RLock()
	variants := t.known[h]
	t.mutex.RUnlock()
	if i := slices.IndexFunc(variants, func(s *start) bool { return !s.reads.Tell(s.variables, variables) }); i >= 0 {
		return variants[i]
	}
	return nil
}

// Distinguishes reports whether any start so far, of the image or of one that With made of it, could have
// gone another way if it had had one list of variables in place of the other, which it did have.
func (img *Image) Distinguishes(had, other []model.Variable) bool {
	img.traces.mutex.RLock()
	defer img.traces.mutex.RUnlock()
	return img.traces.reads.Tell(proc.PodVariables(had), proc.PodVariables(other))
}

// keep remembers a start, unless it could not be followed.
func (t *traces) keep(h past, s *start) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.reads.Add(s.reads); s.trace.Unread != "" {
		return
	}
	if t.count >= maxTraces {
		t.known, t.count = map[past][]*start{}, 0
	}
	variants := t.known[h]
	t.known[h] = append([]*start{s}, variants[:min(len(variants), maxVariants-1)]...)
	t.count += len(t.known[h]) - len(variants)
}
