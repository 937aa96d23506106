package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

// keyIndex names a scan's subjects, which it counts as the scan does.
type keyIndex struct {
	keys  []listing.Key
	index map[listing.Key]int
	order []int // by project and name
}

func newKeyIndex(subjects []scan.Subject) keyIndex {
	r := keyIndex{index: map[listing.Key]int{}}
	for i, subject := range subjects {
		w := subject.Workload
		// The line is no part of the key, since a fix moves it.
		source := w.Origin.Locate(nil)
		key := listing.Key(strings.Join([]string{w.Namespace, w.Kind, w.Name, cmp.Or(source.Via, source.File)}, "\n"))
		for r.has(key) {
			key += "\n" // a file may hold one workload twice
		}
		r.keys, r.index[key], r.order = append(r.keys, key), i, append(r.order, i)
	}
	slices.SortStableFunc(r.order, func(i, j int) int {
		a, b := subjects[i].Workload, subjects[j].Workload
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return r
}

func (r keyIndex) has(key listing.Key) bool {
	_, ok := r.index[key]
	return ok
}
