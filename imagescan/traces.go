package imagescan

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sccfit/sccfit/imagescan/model"
)

// maxTraces bounds what is remembered of one image.
const maxTraces = 2048

// traces remembers the starts of one image, with any changes. A remedy search, a
// what-if and a grant's side effects ask for the same start again and again.
type traces struct {
	id    uint64
	mutex sync.Mutex
	known map[past]model.Trace
}

var lastTracesID atomic.Uint64

func newTraces() *traces { return &traces{id: lastTracesID.Add(1), known: map[past]model.Trace{}} }

// past is a digest of all that has happened in a pod, which settles what its next start does.
type past [sha256.Size]byte

// event is one thing that happens in a pod.
type event struct {
	Volumes  []model.Volume `json:",omitempty"`
	Image    uint64         // 0 for a container that is skipped
	Changes  []model.Change `json:",omitempty"`
	Process  model.Process
	Replaced bool `json:",omitempty"`
}

func (h past) then(e event) past {
	encoded, _ := json.Marshal(e) // it holds only plain values
	return sha256.Sum256(append(encoded, h[:]...))
}

// recall returns a trace whose list of faults is the caller's own.
func (t *traces) recall(h past) (model.Trace, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	trace, ok := t.known[h]
	trace.Faults = slices.Clone(trace.Faults)
	return trace, ok
}

func (t *traces) keep(h past, trace model.Trace) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.known) == maxTraces {
		clear(t.known)
	}
	trace.Faults = slices.Clone(trace.Faults)
	t.known[h] = trace
}
