package report

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/result"
)

// NotSeen words a result's blind spots, a line each. It leaves out those that
// prevent a verdict, since each of those is a finding, and all once it was run.
func NotSeen(r *result.Result) (lines []string) {
	for _, spot := range r.BlindSpots {
		if spot.Kind.PreventsVerdict() || r.Basis == result.Observed {
			continue
		}
		line := spot.Reason
		if len(r.Containers) > 1 {
			line = spot.Container + ": " + line
		}
		if spot.Step.File != "" {
			line += fmt.Sprintf(" (%s:%d)", spot.Step.File, spot.Step.Line)
		}
		lines = append(lines, "not seen: "+line)
	}
	return lines
}
