package paint

import (
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
)

// Block is a stack of lines.
type Block []Line

// Add appends lines.
func (b *Block) Add(lines ...Line) { *b = append(*b, lines...) }

// Space appends a blank line, unless the block is empty or ends with one.
func (b *Block) Space() {
	if n := len(*b); n > 0 && len((*b)[n-1]) > 0 {
		b.Add(nil)
	}
}

// Wrap appends text after a lead, broken at spaces to start under itself.
func (b *Block) Wrap(lead, text Line, width int) {
	const narrowest = 10
	indent := lead.Width()
	room := max(width-indent, narrowest)
	for text.Width() > room {
		end, next := breakAt(text, room)
		b.Add(Join(lead, text.Cut(0, end)))
		lead, text = Gap(indent), text.Cut(next, text.Width())
	}
	b.Add(Join(lead, text))
}

// breakAt returns the column where a line of at most room cells ends, and where the next starts.
func breakAt(text Line, room int) (end, next int) {
	line, _ := printable.FirstLine(text.String(), room)
	if end = Plain.Text(line).Width(); end <= room {
		return end, end + 1
	}
	if !strings.HasPrefix(text.String(), text.Cut(0, room).String()) {
		room-- // a wide character straddles the edge
	}
	return room, room
}

// Indent returns the block with a lead before every line.
func (b Block) Indent(lead Line) Block {
	indented := make(Block, len(b))
	for i, line := range b {
		indented[i] = Join(lead, line)
	}
	return indented
}

// OnClick returns the block at that width, with something to do when any of it is clicked.
func (b Block) OnClick(width int, do func()) Block {
	clickable := make(Block, len(b))
	for i, line := range b {
		clickable[i] = line.Fit(width).OnClick(do)
	}
	return clickable
}

// Fit returns the block at exactly this size.
func (b Block) Fit(width, height int) Block {
	fitted := make(Block, max(height, 0))
	for i := range fitted {
		if i < len(b) {
			fitted[i] = b[i]
		}
		fitted[i] = fitted[i].Fit(width)
	}
	return fitted
}

// Width is that of the widest line.
func (b Block) Width() int {
	width := 0
	for _, line := range b {
		width = max(width, line.Width())
	}
	return width
}

// Beside puts right after left, which is padded to the given width.
func Beside(left Block, width int, between Line, right Block) Block {
	both := left.Fit(width, max(len(left), len(right)))
	for i := range both {
		if both[i] = Join(both[i], between); i < len(right) {
			both[i] = Join(both[i], right[i])
		}
	}
	return both
}

// BoxMargin is the number of cells that Box adds at each side.
const BoxMargin = 3

// Box frames a body of the given width, under a title.
func Box(title string, body Block, width int) Block {
	inner := width + 2*BoxMargin - 2
	heading := Join(Accent.Text("─ "), Strong.Text(title), Gap(1))
	heading = heading.Cut(0, inner)
	box := Block{Join(Accent.Text("┌"), heading, Accent.Repeat('─', inner-heading.Width()), Accent.Text("┐"))}
	for _, line := range append(append(Block{nil}, body...), nil) {
		box.Add(Join(Accent.Text("│"), Gap(BoxMargin-1), line.Fit(width), Gap(BoxMargin-1), Accent.Text("│")))
	}
	box.Add(Join(Accent.Text("└"), Accent.Repeat('─', inner), Accent.Text("┘")))
	return box
}

// Under returns the block faded, with another laid over it at a column and a line.
func (b Block) Under(top Block, x, y int) Block {
	both := make(Block, len(b))
	for i, line := range b {
		if both[i] = line.Faded().OnClick(nil); i >= y && i < y+len(top) {
			over := top[i-y]
			both[i] = Join(both[i].Cut(0, x), over, both[i].Cut(x+over.Width(), line.Width()))
		}
	}
	return both
}

// String returns the text without its inks, or the spaces that end its lines.
func (b Block) String() string {
	var text strings.Builder
	for _, line := range b {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}
