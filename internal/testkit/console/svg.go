package console

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

const cellWidth, cellHeight, margin = 9, 19, 14

// Scheme is a terminal's own colours, for the cells that name none.
type Scheme struct{ background, foreground string }

// The schemes.
var (
	Dark  = Scheme{background: "#1b1c20", foreground: "#dcdcdc"}
	Light = Scheme{background: "#ffffff", foreground: "#1f2328"}
)

// SVG draws a screen. Each word is pinned to its cells, so the columns hold in any monospaced font.
func (m Scheme) SVG(lines [][]uv.Cell) []byte {
	var fills, words bytes.Buffer
	for y, line := range lines {
		for _, s := range stretches(line, func(a, b *uv.Cell) bool { return m.paper(a) == m.paper(b) }) {
			if fill := m.paper(&line[s.from]); fill != m.background {
				fmt.Fprintf(&fills, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
					margin+s.from*cellWidth, margin+y*cellHeight, (s.to-s.from)*cellWidth, cellHeight, fill)
			}
		}
		for _, s := range stretches(line, func(a, b *uv.Cell) bool { return a.Style.Equal(&b.Style) && blank(a) == blank(b) }) {
			if !blank(&line[s.from]) {
				words.WriteString(m.word(line[s.from:s.to], s.from, y))
			}
		}
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" font-size="15" font-family="%s">
<title>The sccfit terminal UI</title>
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
%s%s</svg>
`, len(lines[0])*cellWidth+2*margin, len(lines)*cellHeight+2*margin, "DejaVu Sans Mono,Menlo,Consolas,monospace", m.background, &fills, &words)
}

type stretch struct{ from, to int }

func stretches(line []uv.Cell, alike func(a, b *uv.Cell) bool) []stretch {
	var all []stretch
	for x := range line {
		if x == 0 || !alike(&line[x-1], &line[x]) {
			all = append(all, stretch{from: x})
		}
		all[len(all)-1].to = x + 1
	}
	return all
}

func (m Scheme) word(cells []uv.Cell, x, y int) string {
	var text strings.Builder
	for _, cell := range cells {
		text.WriteString(cell.Content)
	}
	weight := ""
	if cells[0].Style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	if cells[0].Style.Attrs&uv.AttrFaint != 0 {
		weight += ` opacity="0.6"`
	}
	fill, _ := m.colors(&cells[0])
	return fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" lengthAdjust="spacingAndGlyphs" fill="%s"%s>%s</text>`+"\n",
		margin+x*cellWidth, margin+y*cellHeight+14, len(cells)*cellWidth, fill, weight, html.EscapeString(text.String()))
}

func blank(cell *uv.Cell) bool { return cell.Content == " " }

func (m Scheme) paper(cell *uv.Cell) string {
	_, paper := m.colors(cell)
	return paper
}

func (m Scheme) colors(cell *uv.Cell) (ink, paper string) {
	ink, paper = hex(cell.Style.Fg, m.foreground), hex(cell.Style.Bg, m.background)
	if cell.Style.Attrs&uv.AttrReverse != 0 {
		return paper, ink
	}
	return ink, paper
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
