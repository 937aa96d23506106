// Package parallel is the one pool of workers.
package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sccfit/sccfit/internal/guard"
)

// Each calls do for 0 to count-1, on every core.
func Each(count int, do func(i int)) { Limited(runtime.GOMAXPROCS(0), count, do) }

// Limited is Each with the given number of workers. A panic in do is passed on to the caller, who may recover it.
func Limited(workers, count int, do func(i int)) {
	var next atomic.Int64
	var group errgroup.Group
	for range min(workers, count) {
		group.Go(func() error {
			return guard.Recover(func() {
				for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
					do(i)
				}
			})
		})
	}
	if crash := group.Wait(); crash != nil {
		panic(crash)
	}
}
