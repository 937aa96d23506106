package listing

import (
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
)

// Order is a way to sort the rows. Ties stay in order of project and name.
type Order int

// The orders.
const (
	WorstFirst Order = iota
	ByName
	BySCC
	ByRemedy
	orders
)

func (o Order) String() string {
	return [orders]string{"worst first", "by name", "by SCC", "by remedy"}[o]
}

// Next is the order after this one, and the first after the last.
func (o Order) Next() Order { return (o + 1) % orders }

// sort puts the items into buckets, of which there are few, and so takes linear time.
func (o Order) sort(items []*Item) []*Item {
	buckets := map[string][]*Item{}
	for _, item := range items {
		bucket := o.bucket(item)
		buckets[bucket] = append(buckets[bucket], item)
	}
	sorted := make([]*Item, 0, len(items))
	for _, bucket := range slices.Sorted(maps.Keys(buckets)) {
		sorted = append(sorted, buckets[bucket]...)
	}
	return sorted
}

var remedyKinds = []result.RemedyKind{result.ManifestRemedy, result.ImageRemedy, result.GrantRemedy}

func (o Order) bucket(item *Item) string {
	place := func(n int) string { return "0123456789"[n : n+1] }
	switch o {
	case WorstFirst:
		return place(item.rank)
	case BySCC:
		return item.Result.Admission.SCC
	case ByRemedy:
		if best := item.Best(); best != nil {
			return place(slices.Index(remedyKinds, best.Kind))
		}
		return place(len(remedyKinds))
	}
	return ""
}
