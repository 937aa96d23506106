package source

import "github.com/sccfit/sccfit/internal/parallel"

// addEach calls add in parallel, and keeps what the calls add in the order of i.
func (inv *Inventory) addEach(count int, add func(part *Inventory, i int)) {
	if count == 1 {
		add(inv, 0)
		return
	}
	parts := make([]Inventory, count)
	parallel.Each(count, func(i int) { add(&parts[i], i) })
	for i := range parts {
		inv.Merge(&parts[i])
	}
}
