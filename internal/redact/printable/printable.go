// Package printable keeps text from images, manifests and registries from
// taking control of a terminal.
package printable

import (
	"strings"
	"unicode"
)

// Line returns text as one line with no control character. Line breaks and tabs
// become spaces, and the rest become U+FFFD.
func Line(text string) string { return strings.Map(inLine, text) }

// Text is Line for text that keeps its line breaks and tabs.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return inLine(r)
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func inLine(r rune) rune {
	switch {
	case r == '\n' || r == '\r' || r == '\t':
		return ' '
	case unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}
