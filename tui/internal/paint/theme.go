package paint

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Ink is what a piece of text is for. A Theme says how that looks.
type Ink uint8

// The inks.
const (
	Plain Ink = iota
	Strong
	Muted
	Faint // rules and other furniture
	Accent
	Heading
	Good
	Bad
	Warn
	Odd   // not known
	Badge // the product's name, and the open tab
	Alert // what must not be overlooked
	inks
)

// Theme gives each ink a style, on an ordinary row and on the selected one.
type Theme struct{ normal, selected [inks]string }

type palette struct{ muted, faint, accent, good, bad, warn, odd, selection ansi.IndexedColor }

// The themes. Basic is for a terminal that has few colours or none, or that does
// not tell its background: it leaves the colours to the terminal's own palette.
var (
	Dark  = palette{muted: 246, faint: 240, accent: 75, good: 78, bad: 203, warn: 221, odd: 177, selection: 237}.theme()
	Light = palette{muted: 242, faint: 249, accent: 25, good: 28, bad: 160, warn: 130, odd: 91, selection: 254}.theme()
	Basic = basic()
)

func styles(muted, faint ansi.Style, accent, good, bad, warn, odd ansi.Color) [inks]ansi.Style {
	in := func(color ansi.Color) ansi.Style { return ansi.Style{}.ForegroundColor(color) }
	return [inks]ansi.Style{
		Strong: ansi.Style{}.Bold(), Muted: muted, Faint: faint, Accent: in(accent), Heading: in(accent).Bold(),
		Good: in(good), Bad: in(bad), Warn: in(warn), Odd: in(odd),
		Badge: in(accent).Bold().Reverse(true), Alert: in(warn).Bold().Reverse(true),
	}
}

func (p palette) theme() *Theme {
	muted, faint := ansi.Style{}.ForegroundColor(p.muted), ansi.Style{}.ForegroundColor(p.faint)
	var theme Theme
	for ink, style := range styles(muted, faint, p.accent, p.good, p.bad, p.warn, p.odd) {
		theme.normal[ink], theme.selected[ink] = code(style), code(slices.Clip(style).BackgroundColor(p.selection))
	}
	return &theme
}

func basic() *Theme {
	faint := ansi.Style{}.Faint()
	var theme Theme
	for ink, style := range styles(faint, faint, ansi.Cyan, ansi.Green, ansi.Red, ansi.Yellow, ansi.Magenta) {
		theme.normal[ink], theme.selected[ink] = code(style), code(ansi.Style{}.Reverse(true))
	}
	return &theme
}

func code(style ansi.Style) string {
	if len(style) == 0 {
		return ""
	}
	return style.String()
}

// Render returns a block as text with escape codes.
func (t *Theme) Render(block Block) string {
	var screen strings.Builder
	for i, line := range block {
		if i > 0 {
			screen.WriteByte('\n')
		}
		for _, s := range line {
			style := t.normal[s.ink]
			if s.selected {
				style = t.selected[s.ink]
			}
			screen.WriteString(style)
			screen.WriteString(s.text)
			if style != "" {
				screen.WriteString(ansi.ResetStyle)
			}
		}
	}
	return screen.String()
}
