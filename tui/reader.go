package tui

import "github.com/sccfit/sccfit/tui/internal/paint"

// reader scrolls through a text that changes only with the width.
type reader struct {
	compose func(width int) paint.Block

	window   window
	composed paint.Block
	width    int
}

func (r *reader) actions() []action {
	actions := moves(r.window.scroll, r.window.height)
	if r.window.total > r.window.height {
		actions = append([]action{keyDown.does(func() { r.window.scroll(1) }).hinted("scroll")}, actions...)
	}
	return actions
}

func (r *reader) draw(title paint.Line, width, height int) paint.Block {
	if r.width != width {
		r.composed, r.width = r.compose(width-barWidth-2).Indent(paint.Gap(2)), width
	}
	screen := paint.Block{nil, rule(title, width)}
	if height >= 24 {
		screen.Add(nil)
	}
	return append(screen, r.window.show(r.composed, width, height-len(screen))...)
}

// textPage is a page that is only for reading.
type textPage struct {
	*app
	title string
	text  reader
}

func (a *app) showText(title string, compose func(width int) paint.Block) {
	a.push(&textPage{app: a, title: title, text: reader{compose: compose}})
}

func (l *textPage) actions() []action {
	return append([]action{keyBack.does(l.back).hinted("back"), keyHelp.does(l.back)}, l.text.actions()...)
}

func (l *textPage) draw(width, height int) paint.Block {
	return l.text.draw(paint.Strong.Text(l.title), width, height)
}
