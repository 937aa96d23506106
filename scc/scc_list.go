package scc

import "slices"

// sccList is a policy's SCCs, indexed so that deciding on a pod costs nothing for those that it may not use.
type sccList struct {
	all      []*stored // in admission order
	place    map[string]int
	byHolder map[string][]int // the places of those that list a user, or a group, of each name
}

func newSCCList(all []*stored) sccList {
	slices.SortFunc(all, admissionOrder)
	list := sccList{all: all, place: make(map[string]int, len(all)), byHolder: map[string][]int{}}
	for i, s := range all {
		list.place[s.Name] = i
		for _, holder := range slices.Concat(s.Users, s.Groups) {
			list.byHolder[holder] = append(list.byHolder[holder], i)
		}
	}
	return list
}

// named returns the SCCs that have these names, in admission order.
func (l sccList) named(names []string) []*stored {
	places := make([]int, 0, len(names))
	for _, name := range names {
		if i, exists := l.place[name]; exists {
			places = append(places, i)
		}
	}
	return l.at(places)
}

// listing returns the SCCs that may list one of the subjects, in admission order.
func (l sccList) listing(subjects []Subject) []*stored {
	var places []int
	for _, subject := range subjects {
		places = append(places, l.byHolder[subject.Name]...)
		for _, group := range subject.Groups {
			places = append(places, l.byHolder[group]...)
		}
	}
	return l.at(places)
}

func (l sccList) at(places []int) []*stored {
	slices.Sort(places)
	sccs := make([]*stored, 0, len(places))
	for _, i := range slices.Compact(places) {
		sccs = append(sccs, l.all[i])
	}
	return sccs
}
