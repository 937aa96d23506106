package tui

import (
	"math"

	tea "charm.land/bubbletea/v2"
)

// binding is a key, with all its spellings and what the help says of it.
type binding struct {
	keys  []string
	label string // in the help
	help  string
}

func bind(label, help string, keys ...string) *binding {
	if len(keys) == 0 {
		keys = []string{label}
	}
	return &binding{keys: keys, label: label, help: help}
}

// wheelKeys lets the wheel be bound like a key.
var wheelKeys = map[tea.MouseButton]string{tea.MouseWheelUp: "wheelup", tea.MouseWheelDown: "wheeldown"}

var (
	keyUp         = bind("↑ k", "up", "up", "k")
	keyDown       = bind("↓ j", "down", "down", "j")
	keyLeft       = bind("← h", "fold, or tab before", "left", "h")
	keyRight      = bind("→ l", "unfold, or next tab", "right", "l")
	keyScrollUp   = bind("K wheel", "scroll up", "K", "wheelup")
	keyScrollDown = bind("J wheel", "scroll down", "J", "wheeldown")
	keyPageUp     = bind("pgup ^u", "a page up", "pgup", "ctrl+u", "ctrl+b")
	keyPageDown   = bind("pgdn ^d", "a page down", "pgdown", "ctrl+d", "ctrl+f")
	keyTop        = bind("g", "to the top", "g", "home")
	keyBottom     = bind("G", "to the bottom", "G", "end")
	keyEnter      = bind("enter", "open, or choose")
	keyBack       = bind("esc", "back; clear the filter")

	keyFilter = bind("/", "filter; find a file (Files)")
	keySort   = bind("s", "sort another way")
	keyGroup  = bind("b", "group: image, cause, project")
	keyGate   = bind("!", "the gate, coverage and notes")
	keyPlan   = bind("P", "the plan: changes in order")

	keyNextTab     = bind("tab", "the next tab")
	keyPreviousTab = bind("shift+tab", "the tab before")
	keyNext        = bind("]", "the next workload")
	keyPrevious    = bind("[", "the workload before")
	keyNextFault   = bind("n", "next fault (Files)")
	keyContainer   = bind("c", "next container (Files)")
	keyToggleGrant = bind("t", "grant or revoke (SCCs)")

	keyWhatIf   = bind("i", "what if: SCCs, UIDs, release")
	keyUndo     = bind("u", "undo the last what-if")
	keyStage    = bind("space", "stage or unstage a remedy")
	keyStageAll = bind("A", "stage all that are listed")
	keyWrite    = bind("w", "review and write the staged")
	keyCopy     = bind("y", "copy a command, diff or YAML")
	keyEdit     = bind("e", "open $EDITOR at the line")
	keyVerify   = bind("v", "verify: run it for real")
	keyExport   = bind("x", "export a report")

	keyRescan    = bind("r", "scan again")
	keyAdd       = bind("a", "add a path or an image")
	keyProject   = bind("p", "switch project")
	keyHelp      = bind("?", "help")
	keyQuit      = bind("q", "quit")
	keyInterrupt = bind("^c", "quit, from a dialog too", "ctrl+c")
	keySuspend   = bind("^z", "suspend", "ctrl+z")

	// A question's keys are on its face, so the help leaves them out.
	keyYes = bind("y", "yes", "y", "Y")
	keyNo  = bind("n", "no", "n", "N", "esc")
)

// keyMap is the help screen.
var keyMap = []struct {
	topic    string
	bindings []*binding
}{
	{"Act", []*binding{keyStage, keyStageAll, keyWrite, keyWhatIf, keyUndo, keyCopy, keyEdit, keyVerify, keyExport}},
	{"The list", []*binding{keyFilter, keySort, keyGroup, keyGate, keyPlan}},
	{"One workload", []*binding{keyNextTab, keyPreviousTab, keyNext, keyPrevious, keyToggleGrant, keyNextFault, keyContainer}},
	{"Move", []*binding{keyUp, keyDown, keyLeft, keyRight, keyTop, keyBottom, keyScrollUp, keyScrollDown, keyPageUp, keyPageDown, keyEnter, keyBack}},
	{"Session", []*binding{keyRescan, keyAdd, keyProject, keyHelp, keyQuit, keyInterrupt, keySuspend}},
}

// action is what a key does on the screen that is showing.
type action struct {
	*binding
	do   func() tea.Cmd
	hint string // in the footer; without one, the key is only in the help
}

func (b *binding) runs(do func() tea.Cmd) action { return action{binding: b, do: do} }

func (b *binding) does(do func()) action { return b.runs(only(do)) }

// only adapts something that leaves no command to run.
func only(do func()) func() tea.Cmd { return func() tea.Cmd { do(); return nil } }

func (a action) hinted(hint string) action {
	a.hint = hint
	return a
}

// wheelLines is the number of lines that one click of the wheel moves.
const wheelLines = 3

// moves binds every key that goes up or down to one function.
func moves(move func(by int), page int) []action {
	const far = math.MaxInt32 / 2
	by := func(key *binding, lines int) action { return key.does(func() { move(lines) }) }
	page = max(page-1, 1)
	return []action{
		by(keyUp, -1), by(keyDown, 1), by(keyScrollUp, -wheelLines), by(keyScrollDown, wheelLines),
		by(keyPageUp, -page), by(keyPageDown, page), by(keyTop, -far), by(keyBottom, far),
	}
}
