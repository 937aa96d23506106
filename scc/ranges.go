package scc

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Range is a block of UIDs or GIDs. Both ends belong to it.
type Range struct{ Min, Max int64 }

// Like the platform's, this pattern ignores trailing text.
var rangePattern = lazy.Regexp(`^\s*(\d+)([/-])(\d+)`)

// ParseRange reads a block as a namespace's annotations spell it:
// "start/size" or "start-end".
func ParseRange(text string) (Range, error) {
	parts := rangePattern.FindStringSubmatch(text)
	if parts == nil {
		return Range{}, fmt.Errorf("%q is not a range such as 1000190000/10000", text)
	}
	start, errStart := strconv.ParseUint(parts[1], 10, 32)
	second, errSecond := strconv.ParseUint(parts[3], 10, 32)
	block := Range{int64(start), int64(second)}
	if parts[2] == "/" {
		block.Max = block.Min + int64(second) - 1
	}
	switch {
	case errStart != nil || errSecond != nil || block.Max > math.MaxUint32:
		return Range{}, fmt.Errorf("range %q goes beyond the highest ID, %d", text, uint32(math.MaxUint32))
	case block.Max < block.Min:
		return Range{}, fmt.Errorf("range %q is empty", text)
	}
	return block, nil
}

// Contains reports whether id is in the range.
func (r Range) Contains(id int64) bool { return r.Min <= id && id <= r.Max }

// String gives "start/size".
func (r Range) String() string { return fmt.Sprintf("%d/%d", r.Min, r.Max-r.Min+1) }

// Allocation is what a namespace has been given: the values that an SCC leaves
// to the namespace.
type Allocation struct {
	UIDs    Range
	Groups  []Range // if empty, the same block as UIDs
	Level   string  // SELinux
	Assumed bool    // the namespace has none, and this is the policy's stand-in
}

// groups returns the blocks of GIDs.
func (a Allocation) groups() []Range {
	if len(a.Groups) == 0 {
		return []Range{a.UIDs}
	}
	return a.Groups
}

// allocationKeys are the annotations that hold an Allocation.
var allocationKeys = []string{securityv1.UIDRangeAnnotation, securityv1.SupplementalGroupsAnnotation, securityv1.MCSAnnotation}

// readAllocation reads a namespace's annotations. The allocator leaves alone a
// namespace that has a UID range, so one that then lacks a level never gets one.
func readAllocation(annotations map[string]string, standIn Allocation) (Allocation, error) {
	uids, allocated := annotations[securityv1.UIDRangeAnnotation]
	if !allocated {
		standIn.Assumed = true
		return standIn, nil
	}
	block, err := ParseRange(uids)
	if err != nil {
		return Allocation{}, fmt.Errorf("its annotation %s: %w", securityv1.UIDRangeAnnotation, err)
	}
	allocation := Allocation{UIDs: block, Level: annotations[securityv1.MCSAnnotation]}
	if allocation.Level == "" {
		return allocation, errors.New("it has a UID range but no annotation " + securityv1.MCSAnnotation +
			", and OpenShift adds none to such a namespace; set all three sa.scc annotations, or none")
	}
	if groups, ok := annotations[securityv1.SupplementalGroupsAnnotation]; ok {
		for text := range strings.SplitSeq(groups, ",") {
			if block, err = ParseRange(text); err != nil {
				return allocation, fmt.Errorf("its annotation %s: %w", securityv1.SupplementalGroupsAnnotation, err)
			}
			allocation.Groups = append(allocation.Groups, block)
		}
	}
	return allocation, nil
}

// describe words ranges for a message: "1000-1999 or 5000".
func describe(ranges ...Range) string {
	var text []byte
	for i, block := range ranges {
		if i > 0 {
			text = append(text, " or "...)
		}
		text = strconv.AppendInt(text, block.Min, 10)
		if block.Max != block.Min {
			text = strconv.AppendInt(append(text, '-'), block.Max, 10)
		}
	}
	return string(text)
}
