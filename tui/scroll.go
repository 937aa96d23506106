package tui

import "github.com/sccfit/sccfit/tui/internal/paint"

// barWidth is the room that a window keeps at its right for the scroll bar.
const barWidth = 2

// window is the part of something long that is on the screen. It learns its sizes when it is drawn.
type window struct{ top, height, total int }

func (w *window) scroll(by int) { w.top = max(0, min(w.top+by, w.total-w.height)) }

func (w *window) resize(height, total int) {
	w.height, w.total = max(height, 1), total
	w.scroll(0)
}

// reveal scrolls as little as it takes to show the lines from one up to another, or the first of them.
func (w *window) reveal(from, to int) {
	w.top = min(from, max(w.top, to-w.height))
	w.scroll(0)
}

// draw makes only the lines that are in view.
func (w *window) draw(width int, line func(i int) paint.Line) paint.Block {
	thumb := max(1, w.height*w.height/max(w.total, 1))
	thumbTop := w.top * (w.height - thumb) / max(w.total-w.height, 1)
	var block paint.Block
	for y := range min(w.height, w.total-w.top) {
		var bar paint.Line
		if w.total > w.height && y >= thumbTop && y < thumbTop+thumb {
			bar = paint.Muted.Text(" ▐")
		}
		block.Add(paint.Join(line(w.top+y).Fit(width-barWidth), bar))
	}
	return block
}

// show draws a block that was made for width-barWidth.
func (w *window) show(block paint.Block, width, height int) paint.Block {
	w.resize(height, len(block))
	return w.draw(width, func(i int) paint.Line { return block[i] })
}

// list draws rows, keeping the cursor's in view. A click on a row moves the cursor there.
func (w *window) list(total, cursor int, move func(by int), width, height int, row func(i int) paint.Line) paint.Block {
	w.resize(height, total)
	w.reveal(cursor, cursor+1)
	return w.draw(width, func(i int) paint.Line {
		return selectable(row(i), i == cursor, width-barWidth).OnClick(func() { move(i - cursor) })
	})
}

// sections is a window on blocks of several lines, of which one is selected.
type sections struct {
	window
	cursor int
	starts []int // of each block, and then the end of the last
	moved  bool
}

// move goes from block to block. A single step first scrolls through a block that is taller than the window.
func (s *sections) move(by int) {
	last := len(s.starts) - 2
	switch {
	case last < 0:
	case by == 1 && s.starts[s.cursor+1] > s.top+s.height, by == -1 && s.starts[s.cursor] < s.top:
		s.scroll(by)
	default:
		s.cursor, s.moved = max(0, min(s.cursor+by, last)), true
	}
}

// actions steps through the blocks. The keys that scroll take the selection along.
func (s *sections) actions() []action {
	return append([]action{keyUp.does(func() { s.move(-1) }), keyDown.does(func() { s.move(1) })}, moves(s.slide, s.height)...)
}

func (s *sections) slide(by int) {
	before, last := s.top, len(s.starts)-2
	s.scroll(by)
	if s.top == before || max(by, -by) > s.total { // at an end, only the selection can go on
		s.move(by)
		return
	}
	for s.cursor < last && s.starts[s.cursor] < s.top && s.starts[s.cursor+1] < s.top+s.height {
		s.cursor++
	}
	for s.cursor > 0 && s.starts[s.cursor] >= s.top+s.height {
		s.cursor--
	}
}

// show draws the blocks below an introduction, which scrolls with the first.
func (s *sections) show(intro paint.Block, blocks []paint.Block, width, height int) paint.Block {
	all := intro
	s.starts = []int{0}
	for i, block := range blocks {
		all.Add(block.OnClick(width-barWidth, func() { s.cursor = i })...)
		s.starts = append(s.starts, len(all))
	}
	s.cursor = max(0, min(s.cursor, len(blocks)-1))
	s.resize(height, len(all))
	if s.moved && len(blocks) > 0 {
		s.reveal(s.starts[s.cursor], s.starts[s.cursor+1])
		s.moved = false
	}
	return s.window.show(all, width, height)
}
