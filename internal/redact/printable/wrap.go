package printable

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks text into lines of at most width cells. It breaks only at spaces,
// so that a path can still be copied whole, and a longer word has a line to itself.
func Wrap(text string, width int) []string {
	var lines []string
	for {
		line, rest := FirstLine(text, width)
		if lines, text = append(lines, line), rest; rest == "" {
			return lines
		}
	}
}

// FirstLine returns the first of those lines, and what follows the space that ends it.
func FirstLine(text string, width int) (line, rest string) {
	end, used := 0, -1
	for word := range strings.SplitSeq(text, " ") {
		if used += 1 + ansi.StringWidth(word); used > width && end > 1 {
			return text[:end-1], text[end:]
		}
		end += len(word) + 1
	}
	return text, ""
}
