package source

import (
	"strings"

	"github.com/sccfit/sccfit/internal/input"
)

// DerivedMark starts a Dockerfile that fix wrote for a vendor's image, whose reference follows.
const DerivedMark = "# sccfit: build this, and use it in place of "

// derivedFrom returns the image that a Dockerfile was written to replace, if it was.
func derivedFrom(dockerfile string) string {
	text, _ := input.ReadText(dockerfile) // modelling it reports that
	first, _, _ := strings.Cut(text, "\n")
	if image, ok := strings.CutPrefix(first, DerivedMark); ok {
		return strings.TrimSpace(image)
	}
	return ""
}
