package stack

import (
	"container/list"
	"sync"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
)

// The trees that are kept for other images to share weigh at most maxWeight
// entries, about 100 MB. A stage also holds a file open, which stageWeight bounds.
const (
	maxWeight   = 400_000
	stageWeight = 1000
)

// stage is the tree after some layers. It never changes.
type stage struct {
	key     string
	below   *stage // nil for the empty tree
	files   *tree.Tree
	entries int // made by all its layers
}

func (s *stage) weight() int { return stageWeight + s.entries - s.below.entries }

// recent holds the stages that were used last.
type recent struct {
	mu     sync.Mutex
	order  list.List // of *stage, newest first
	byKey  map[string]*list.Element
	weight int
}

// longest returns the stage of the last key that has one, and how many keys it covers.
func (r *recent) longest(keys []string) (*stage, int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := len(keys); n > 0; n-- {
		if element, ok := r.byKey[keys[n-1]]; ok {
			s := element.Value.(*stage)
			r.touch(s)
			return s, n
		}
	}
	return &stage{files: tree.New()}, 0
}

func (r *recent) add(s *stage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.touch(s)
	for r.weight > maxWeight {
		oldest := r.order.Remove(r.order.Back()).(*stage)
		delete(r.byKey, oldest.key)
		r.weight -= oldest.weight()
	}
}

// touch makes s recent and the stages below it more so. They go last, because
// they take memory for as long as s does.
func (r *recent) touch(s *stage) {
	if r.byKey == nil {
		r.byKey = map[string]*list.Element{}
	}
	for ; s.below != nil; s = s.below {
		if element, ok := r.byKey[s.key]; ok {
			r.order.MoveToFront(element)
			continue
		}
		r.byKey[s.key] = r.order.PushFront(s)
		r.weight += s.weight()
	}
}
