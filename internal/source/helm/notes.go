package helm

import (
	"fmt"
	"strings"
)

// Notes returns what the user should know of how a release came to its output.
func (r *Release) Notes(output Output) (notes []string) {
	for _, dependency := range r.Dependencies {
		if dependency.Found.Note != "" {
			notes = append(notes, dependency.Found.Note)
		}
	}
	if output.DisputedNulls != "" && r.Helm == 0 {
		notes = append(notes, fmt.Sprintf("the chart's own values set %s to null: Helm 3 removes the subchart's default, and Helm 4 keeps it. Name yours with --helm-version", output.DisputedNulls))
	}
	if output.LateNulls != "" && r.Helm != 4 {
		notes = append(notes, fmt.Sprintf("the values remove a subchart's %s with null, which Helm 3.15 ignores: install with Helm 3.17.3 or later", output.LateNulls))
	}
	var off []string
	for _, part := range output.Off {
		off = append(off, part.String())
	}
	if len(off) > 0 {
		notes = append(notes, "the values switch these off, so they were not judged: "+strings.Join(off, "; "))
	}
	return notes
}
