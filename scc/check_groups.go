package scc

import (
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
)

func (a *attempt) fsGroup() {
	if !a.restricts(FSGroup, string(a.scc.FSGroup.Type)) {
		return
	}
	// The namespace gives fsGroup one value only: the start of its first block.
	first := a.pod.allocation.groups()[0].Min
	allowed := rangesOr(a.scc.FSGroup.Ranges, []Range{{first, first}})
	if a.Pod.FSGroup == nil {
		a.Pod.FSGroup = new(allowed[0].Min)
	}
	switch {
	case anyContains(allowed, *a.Pod.FSGroup):
	case a.pod.allocation.Assumed && len(a.scc.FSGroup.Ranges) == 0: // a stand-in's number is no advice
		a.refuse(FSGroup, podContextPath+".fsGroup", "fsGroup %d is not the project's own group; leave it unset", *a.Pod.FSGroup)
	default:
		a.refuse(FSGroup, podContextPath+".fsGroup", "fsGroup %d is not allowed; it must be %s, or unset", *a.Pod.FSGroup, describe(allowed...))
	}
}

func (a *attempt) supplementalGroups() {
	if !a.restricts(SupplementalGroups, string(a.scc.SupplementalGroups.Type)) {
		return
	}
	allowed := rangesOr(a.scc.SupplementalGroups.Ranges, a.pod.allocation.groups())
	if len(a.Pod.SupplementalGroups) == 0 {
		a.Pod.SupplementalGroups = []int64{allowed[0].Min}
	}
	for i, group := range a.Pod.SupplementalGroups {
		if !anyContains(allowed, group) {
			a.refuse(SupplementalGroups, indexed(podContextPath+".supplementalGroups", i),
				"supplemental group %d is outside %s", group, describe(allowed...))
		}
	}
}

// restricts reports whether a strategy that is either MustRunAs or RunAsAny is the former.
func (a *attempt) restricts(field Field, strategy string) bool {
	if strategy != "MustRunAs" && strategy != "RunAsAny" {
		a.broken(field, "has no known type")
	}
	return strategy == "MustRunAs"
}

func rangesOr(own []securityv1.IDRange, namespaces []Range) []Range {
	if len(own) == 0 {
		return namespaces
	}
	ranges := make([]Range, len(own))
	for i, block := range own {
		ranges[i] = Range{block.Min, block.Max}
	}
	return ranges
}

func anyContains(ranges []Range, id int64) bool {
	return slices.ContainsFunc(ranges, func(block Range) bool { return block.Contains(id) })
}
