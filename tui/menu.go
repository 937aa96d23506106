package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/tui/internal/paint"
)

// menu is a dialog that offers a list of choices.
type menu struct {
	*app
	title   string
	choices []choice
	cursor  int
	window  window
	search  *field // nil until / is pressed
}

type choice struct {
	name, note string
	pick       func() tea.Cmd
}

// offer opens a menu at the choice named first, if it has one.
func (a *app) offer(title string, choices []choice, first string) {
	cursor := max(0, slices.IndexFunc(choices, func(c choice) bool { return c.name == first }))
	a.dialog = &menu{app: a, title: title, choices: choices, cursor: cursor}
}

func (m *menu) listed() []choice {
	if m.search == nil {
		return m.choices
	}
	sought := strings.ToLower(m.search.text())
	return slices.DeleteFunc(slices.Clone(m.choices), func(c choice) bool { return !strings.Contains(strings.ToLower(c.name), sought) })
}

func (m *menu) actions() []action {
	listed := m.listed()
	move := func(by int) { m.cursor = max(0, min(m.cursor+by, len(listed)-1)) }
	var actions []action
	if len(listed) > 0 {
		actions = append(actions, keyEnter.runs(func() tea.Cmd { m.closeDialog(); return listed[m.cursor].pick() }).hinted("choose"))
	}
	actions = append(actions, keyBack.does(m.closeDialog).hinted("cancel"))
	if m.search != nil {
		return append(actions, arrows(move)...)
	}
	search := keyFilter.does(func() { m.search = new(newField("")) }).hinted("filter")
	return slices.Concat(actions, []action{search, keyQuit.does(m.closeDialog)}, moves(move, m.window.height))
}

func (m *menu) edit(message tea.Msg) tea.Cmd {
	if m.search == nil {
		return nil
	}
	m.cursor = 0
	return m.search.edit(message)
}

func (m *menu) drawOver(screen paint.Block) (paint.Block, *tea.Cursor) {
	const widest = 100
	names, notes := 0, 0
	for _, c := range m.choices {
		names, notes = max(names, paint.Plain.Text(c.name).Width()), max(notes, paint.Plain.Text(c.note).Width())
	}
	width := dialogWidth(screen, min(max(2+names+2+notes+barWidth, len(m.title)), widest))
	var body paint.Block
	var line paint.Line
	column := 0
	if m.search != nil {
		line, column = m.search.draw("/ ", width)
		body.Add(line)
	}
	listed, height := m.listed(), min(len(m.choices), dialogHeight(screen)-len(body))
	body.Add(m.window.list(len(listed), m.cursor, func(by int) { m.cursor += by }, width, height, func(i int) paint.Line {
		if notes == 0 { // a path's end says most
			return paint.Plain.Text(listed[i].name).FitEnd(width - barWidth - 2)
		}
		return paint.Join(paint.Plain.Text(listed[i].name).Fit(names+2), paint.Muted.Text(listed[i].note))
	}).Fit(width, height)...)
	screen, x, y := float(screen, m.title, body, width)
	if m.search == nil {
		return screen, nil
	}
	return screen, tea.NewCursor(x+column, y)
}
