package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// ink is the parameters of an SGR escape code. The sixteen basic colours follow
// the terminal's own theme, light or dark.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	faint  ink = "2"
	red    ink = "1;31"
	green  ink = "1;32"
	yellow ink = "1;33"
	purple ink = "1;35"
	cyan   ink = "36"
)

var verdictInk = map[result.Verdict]ink{
	result.Rejected: red, result.Fails: red, result.AtRisk: yellow, result.Unknown: purple, result.Admitted: green, result.Ready: green,
}

// page writes text for a terminal. All text reaches it through paint, which
// disarms control characters.
type page struct {
	*bufio.Writer
	Style
}

func newPage(out io.Writer, style Style) *page { return &page{bufio.NewWriter(out), style} }

func (p *page) paint(with ink, text string) string {
	text = printable.Line(text)
	if !p.Color || with == plain || text == "" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

// line writes pieces that are painted already.
func (p *page) line(pieces ...string) {
	_, _ = p.WriteString(strings.TrimRight(strings.Join(pieces, ""), " ") + "\n") // Flush reports any error
}

// paragraph writes text after a painted lead, wrapped to start under itself.
func (p *page) paragraph(lead string, with ink, text string) {
	indent := ansi.StringWidth(lead)
	for _, line := range p.wrap(text, indent) {
		p.line(lead, p.paint(with, line))
		lead = strings.Repeat(" ", indent)
	}
}

// tagged writes a paragraph with a tag at the right of its last line.
func (p *page) tagged(lead string, with ink, text, tag string) {
	const tagColumn = 72
	indent := ansi.StringWidth(lead)
	lines := p.wrap(text, indent+len(tag)+2)
	for _, line := range lines[:len(lines)-1] {
		p.line(lead, p.paint(with, line))
		lead = strings.Repeat(" ", indent)
	}
	last, column := lines[len(lines)-1], tagColumn
	if p.Width > 0 {
		column = p.Width - len(tag)
	}
	p.line(lead, p.paint(with, last), strings.Repeat(" ", max(2, column-indent-ansi.StringWidth(last))), p.paint(faint, tag))
}

// wrap breaks text only at spaces, so that a path can still be copied whole.
func (p *page) wrap(text string, taken int) []string {
	if text = printable.Line(text); p.Width == 0 {
		return []string{text}
	}
	return printable.Wrap(text, max(p.Width-taken, 30))
}
