package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/tui/internal/paint"
)

// field is a line being typed. textinput does the editing, and paint the drawing.
type field struct{ input textinput.Model }

func newField(text string) field {
	input := textinput.New()
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would run a clipboard program
	input.SetValue(text)
	input.Focus()
	return field{input}
}

func (f *field) text() string { return strings.TrimSpace(f.input.Value()) }

func (f *field) edit(message tea.Msg) (command tea.Cmd) {
	f.input, command = f.input.Update(message)
	return command
}

// draw returns the part of the text that is round the cursor, and the cursor's column in it.
func (f *field) draw(lead string, width int) (paint.Line, int) {
	text, prefix := f.input.Value(), paint.Heading.Text(lead)
	column := paint.Plain.Text(string([]rune(text)[:f.input.Position()])).Width()
	room := width - prefix.Width()
	skipped := max(0, column-room+1)
	return paint.Join(prefix, paint.Strong.Text(text).Cut(skipped, skipped+room)), prefix.Width() + column - skipped
}

// prompt is a dialog that asks for a line of text. It stays open while the answer is refused.
type prompt struct {
	*app
	field
	title, guidance string
	accept          func(text string) (tea.Cmd, error)
	refusal         error
}

func (a *app) ask(title, guidance, initial string, accept func(string) (tea.Cmd, error)) {
	a.dialog = &prompt{app: a, field: newField(initial), title: title, guidance: guidance, accept: accept}
}

func (p *prompt) actions() []action {
	return []action{keyEnter.runs(p.submit).hinted("accept"), keyBack.does(p.closeDialog).hinted("cancel")}
}

func (p *prompt) submit() (command tea.Cmd) {
	if p.text() == "" {
		return nil
	}
	p.closeDialog()
	if command, p.refusal = p.accept(p.text()); p.refusal != nil {
		p.dialog = p
	}
	return command
}

func (p *prompt) drawOver(screen paint.Block) (paint.Block, *tea.Cursor) {
	width := dialogWidth(screen, 60)
	line, column := p.field.draw("> ", width)
	body := paint.Block{line, nil}
	if p.refusal != nil {
		body.Wrap(nil, paint.Bad.Text(p.refusal.Error()), width)
	} else {
		body.Wrap(nil, paint.Muted.Text(p.guidance), width)
	}
	screen, x, y := float(screen, p.title, body, width)
	return screen, tea.NewCursor(x+column, y)
}

// filterBar narrows the table with every key that is typed.
type filterBar struct {
	*app
	field
}

func newFilterBar(a *app) *filterBar { return &filterBar{app: a, field: newField(a.listing.Filter)} }

func (f *filterBar) actions() []action {
	return append([]action{
		keyEnter.does(f.closeDialog).hinted("keep"),
		keyBack.does(func() { f.setFilter(""); f.closeDialog() }).hinted("clear"),
	}, arrows(f.listing.Move)...)
}

// arrows moves through a list while the letters are for typing.
func arrows(move func(by int)) []action {
	return []action{bind("up", "").does(func() { move(-1) }), bind("down", "").does(func() { move(1) })}
}

func (f *filterBar) edit(message tea.Msg) tea.Cmd {
	command := f.field.edit(message)
	if f.text() != f.listing.Filter {
		f.setFilter(f.text())
	}
	return command
}

func (f *filterBar) drawOver(screen paint.Block) (paint.Block, *tea.Cursor) {
	last := len(screen) - 1
	line, column := f.field.draw(" / ", screen[last].Width()-1)
	if f.text() == "" {
		line = paint.Join(line, paint.Muted.Text("a word, !ready, project:shop, gate:blocks, name:^(web|api)$, staged"))
	}
	screen[last] = line.Fit(screen[last].Width())
	return screen, tea.NewCursor(column, last)
}
