// Package paint composes a screen from lines of inked text. Text can enter a
// Line only through Ink.Text, which disarms it, so nothing that an image or a
// manifest says can reach the terminal as an escape code.
package paint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/redact/printable"
)

// Line is one line of the screen, or a piece of one. Its methods return new lines.
type Line []span

type span struct {
	text     string
	width    int // in cells
	ink      Ink
	selected bool   // part of the selected row
	click    func() // what a click on it does, if anything
}

// Text returns text in this ink.
func (i Ink) Text(text string) Line {
	if text == "" {
		return nil
	}
	text = printable.Line(text)
	return Line{{text: text, width: ansi.StringWidth(text), ink: i}}
}

// Textf is Text with formatting.
func (i Ink) Textf(format string, arguments ...any) Line {
	return i.Text(fmt.Sprintf(format, arguments...))
}

// Code is Text for a line of a file, whose tabs are indentation.
func (i Ink) Code(text string) Line {
	return i.Text(strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\t", "    "))
}

// Repeat returns n of a glyph that is one cell wide.
func (i Ink) Repeat(glyph rune, n int) Line { return i.Text(strings.Repeat(string(glyph), max(n, 0))) }

// Gap returns n blank cells.
func Gap(n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(" ", n), width: n}}
}

// Join puts pieces end to end.
func Join(pieces ...Line) Line { return slices.Concat(pieces...) }

// Separate puts the pieces that are not empty end to end, with a separator between them.
func Separate(separator Line, pieces ...Line) Line {
	var line Line
	for _, piece := range pieces {
		if len(line) > 0 && len(piece) > 0 {
			line = append(line, separator...)
		}
		line = append(line, piece...)
	}
	return line
}

// Spread puts left and right at the ends of a line. Where both do not fit, left is shortened.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Fit(width)
	}
	return Join(left.Fit(width-right.Width()-2), Gap(2), right).Fit(width)
}

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// Fit pads the line to exactly width cells, or ends it with an ellipsis there.
func (l Line) Fit(width int) Line {
	switch have := l.Width(); {
	case width <= 0:
		return nil
	case have <= width:
		return Join(l, Gap(width-have))
	}
	return Join(l.Cut(0, width-1), l.Cut(width-1, width).ink().Text("…"))
}

// FitEnd is Fit for a path or an image, whose end says most.
func (l Line) FitEnd(width int) Line {
	if have := l.Width(); have > width && width > 0 {
		return Join(l.ink().Text("…"), l.Cut(have-width+1, have))
	}
	return l.Fit(width)
}

// FitMiddle is Fit for a place that may differ from others at either end.
func (l Line) FitMiddle(width int) Line {
	if l.Width() <= width {
		return l.Fit(width)
	}
	return Join(l.Cut(0, width/2), l.FitEnd(width-width/2))
}

func (l Line) ink() Ink {
	if len(l) == 0 {
		return Plain
	}
	return l[0].ink
}

// Cut returns the cells from one column up to another. Half of a wide character becomes a space.
func (l Line) Cut(from, to int) Line {
	var cut Line
	at := 0
	for _, s := range l {
		start, end := max(from-at, 0), min(to-at, s.width)
		if at += s.width; start < end {
			cut = append(cut, s.cut(start, end))
		}
	}
	return cut
}

func (s span) cut(from, to int) span {
	if from == 0 && to == s.width {
		return s
	}
	var kept strings.Builder
	for rest, at := s.text, 0; rest != "" && at < to; {
		cluster, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
		if at >= from && at+width <= to {
			kept.WriteString(cluster)
		} else {
			kept.WriteString(strings.Repeat(" ", max(0, min(at+width, to)-max(at, from))))
		}
		rest, at = rest[len(cluster):], at+width
	}
	s.text, s.width = kept.String(), to-from
	return s
}

// Selected returns the line as the selected row.
func (l Line) Selected() Line { return l.with(func(s *span) { s.selected = true }) }

// Faded returns the line as background.
func (l Line) Faded() Line { return l.with(func(s *span) { s.ink, s.selected = Muted, false }) }

// OnClick returns the line with something to do when it is clicked, wherever it ends up on the screen.
func (l Line) OnClick(do func()) Line { return l.with(func(s *span) { s.click = do }) }

// Click does what a click in a column should.
func (l Line) Click(column int) {
	if cell := l.Cut(column, column+1); len(cell) > 0 && cell[0].click != nil {
		cell[0].click()
	}
}

func (l Line) with(change func(*span)) Line {
	l = slices.Clone(l)
	for i := range l {
		change(&l[i])
	}
	return l
}

// String returns the text without its inks.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}
