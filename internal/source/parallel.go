package source

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for 0 to count-1, on every core.
func inParallel(count int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}

// addEach calls add in parallel, and keeps what the calls add in the order of i.
func (inv *Inventory) addEach(count int, add func(part *Inventory, i int)) {
	if count == 1 {
		add(inv, 0)
		return
	}
	parts := make([]Inventory, count)
	inParallel(count, func(i int) { add(&parts[i], i) })
	for i := range parts {
		inv.Merge(&parts[i])
	}
}
