package tui

import (
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// Every glyph on the screen is in WGL4, the set that any monospaced font has.
var (
	dot         = paint.Faint.Text(" · ")
	cursorMark  = paint.Accent.Text("►")
	stagedMark  = paint.Good.Text("+")
	changedMark = paint.Warn.Text("~")
	gateMark    = paint.Odd.Text("!")
)

// verdictStyle is how a verdict is shown. Its glyph and its name say all that its ink does.
type verdictStyle struct {
	ink     paint.Ink
	glyph   rune
	meaning string
}

var verdictStyles = map[result.Verdict]verdictStyle{
	result.Rejected: {paint.Bad, '■', "no SCC admits the pod"},
	result.Fails:    {paint.Bad, '×', "admitted, but will fail"},
	result.AtRisk:   {paint.Warn, '▲', "admitted, with a doubt"},
	result.Unknown:  {paint.Odd, '?', "something was not read"},
	listing.Reading: {paint.Muted, '○', "its image is on its way"},
	result.Admitted: {paint.Good, '•', "images were left out"},
	result.Ready:    {paint.Good, '●', "nothing is denied to it"},
}

// verdictWidth is that of the widest verdictLabel.
const verdictWidth = 10

func verdictLabel(verdict result.Verdict) paint.Line {
	return verdictStyles[verdict].ink.Textf("%c %s", verdictStyles[verdict].glyph, verdict)
}

// counts gives "■ 1 rejected  × 3 fails".
func counts(tally listing.Tally) paint.Line {
	var each []paint.Line
	for _, verdict := range listing.Verdicts {
		if n := tally.Of(verdict); n > 0 {
			each = append(each, verdictStyles[verdict].ink.Textf("%c %d %s", verdictStyles[verdict].glyph, n, verdict))
		}
	}
	return paint.Separate(paint.Gap(2), each...)
}

// tallyBar shares out a width among the verdicts, with at least one cell for each that occurs.
// The gaps between them tell them apart without colour.
func tallyBar(tally listing.Tally, width int) paint.Line {
	total, kinds := 0, 0
	for _, n := range tally {
		total, kinds = total+n, kinds+min(n, 1)
	}
	var bar paint.Line
	counted, spare := 0, width-(2*kinds-1)
	for _, verdict := range listing.Verdicts {
		if n := tally.Of(verdict); n > 0 && spare >= 0 {
			cells := 1 + (counted+n)*spare/total - counted*spare/total
			bar, counted = paint.Separate(paint.Gap(1), bar, verdictStyles[verdict].ink.Repeat('▬', cells)), counted+n
		}
	}
	return bar
}

// selectable returns a row of a list behind its cursor's column.
func selectable(row paint.Line, selected bool, width int) paint.Line {
	if selected {
		return paint.Join(cursorMark, paint.Gap(1), row).Fit(width).Selected()
	}
	return paint.Join(paint.Gap(2), row).Fit(width)
}

// rule is a line across the screen, with a title.
func rule(title paint.Line, width int) paint.Line {
	if len(title) == 0 {
		return paint.Faint.Repeat('─', width)
	}
	line := paint.Join(paint.Faint.Text("─ "), title, paint.Gap(1))
	return paint.Join(line, paint.Faint.Repeat('─', width-line.Width())).Fit(width)
}

// readable is the widest that prose gets.
const readable = 110

// emptyState is a state with nothing to show: what is the matter, and what to do next.
func emptyState(width int, headline paint.Line, paragraphs ...string) paint.Block {
	block := paint.Block{nil}
	block.Wrap(paint.Gap(2), headline, min(width, readable))
	for _, text := range paragraphs {
		block.Space()
		block.Wrap(paint.Gap(2), paint.Plain.Text(text), min(width, readable))
	}
	return block
}
