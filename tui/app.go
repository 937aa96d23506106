package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
	"github.com/sccfit/sccfit/tui/internal/session"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// app is the program's model: a stack of pages, perhaps under a dialog.
type app struct {
	ctx     context.Context
	options Options
	session *session.Session
	listing listing.Listing
	failure error      // why nothing is loaded
	live    *scan.Scan // the last scan whose workloads came from a cluster, if any did

	pages  []page // the overview first
	dialog dialog
	notice paint.Line // until the next key

	// foreground is the one slow thing that the user has asked for and waits on.
	foreground     task.Task
	foregroundName string

	width, height int
	colors        colorprofile.Profile
	background    *paint.Theme // Dark or Light, once the terminal has told its background
}

// page fills the screen between the header and the footer.
type page interface {
	actions() []action
	draw(width, height int) paint.Block
}

// follower is a page that must keep up with the session.
type follower interface{ follow() tea.Cmd }

// dialog has the keyboard until it closes.
type dialog interface {
	actions() []action
	// edit takes a paste, or a key that no action claims.
	edit(tea.Msg) tea.Cmd
	drawOver(screen paint.Block) (paint.Block, *tea.Cursor)
}

func newApp(ctx context.Context, options Options) *app {
	a := &app{ctx: ctx, options: options, session: session.New(ctx, options.Config, options.Publish)}
	a.pages = []page{&overview{app: a}}
	return a
}

// Init implements tea.Model.
func (a *app) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, a.load(a.options.Config, nil))
}

// Update implements tea.Model.
func (a *app) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	asked := a.handle(message)
	if a.session.Changed() {
		a.listing.Show(a.session.Items())
	}
	var following tea.Cmd
	if page, ok := a.page().(follower); ok {
		following = page.follow()
	}
	if item := a.listing.Selected().Item; item != nil {
		a.session.Focus(item.Key)
	}
	return a, tea.Batch(asked, following, a.session.Advance())
}

func (a *app) handle(message tea.Msg) tea.Cmd {
	switch message := message.(type) {
	case task.Reply:
		return message.Deliver()
	case editorClosed:
		return a.afterEditing(message.err)
	case tea.WindowSizeMsg:
		a.width, a.height = message.Width, message.Height
	case tea.ColorProfileMsg:
		a.colors = message.Profile
	case tea.BackgroundColorMsg:
		if a.background = paint.Light; message.IsDark() {
			a.background = paint.Dark
		}
	case tea.KeyPressMsg:
		a.notice = nil
		return a.press(message.String(), message)
	case tea.MouseWheelMsg:
		return a.press(wheelKeys[message.Button], message)
	case tea.MouseClickMsg:
		if screen, _ := a.draw(); message.Button == tea.MouseLeft && message.Y >= 0 && message.Y < len(screen) {
			screen[message.Y].Click(message.X)
		}
	case tea.PasteMsg:
		return a.press("", message)
	}
	return nil
}

func (a *app) press(key string, message tea.Msg) tea.Cmd {
	for _, action := range a.actions() {
		if slices.Contains(action.keys, key) {
			return action.do()
		}
	}
	if a.dialog != nil {
		return a.dialog.edit(message)
	}
	return nil
}

// actions lists what the keys do now. The first to claim a key has it, and the footer shows them in this order.
func (a *app) actions() []action {
	always := []action{keyInterrupt.runs(a.interrupt), keySuspend.runs(func() tea.Cmd { return tea.Suspend })}
	if a.dialog != nil {
		return append(a.dialog.actions(), always...)
	}
	var urgent []action
	if a.foreground.Busy() {
		urgent = append(urgent, keyBack.does(a.foreground.Abandon).hinted("cancel"))
	}
	if a.session.Verifying() {
		urgent = append(urgent, keyVerify.does(a.stopVerify).hinted("stop the run"))
	}
	if len(a.session.Supposed()) > 0 {
		urgent = append(urgent, keyUndo.does(a.undo).hinted("undo"))
	}
	return slices.Concat(urgent, a.page().actions(), always, []action{keyHelp.does(a.showHelp), keyQuit.runs(a.quit)})
}

func (a *app) page() page  { return a.pages[len(a.pages)-1] }
func (a *app) push(p page) { a.pages = append(a.pages, p) }
func (a *app) back()       { a.pages = a.pages[:len(a.pages)-1] }

func (a *app) say(format string, arguments ...any) { a.notice = paint.Good.Textf(format, arguments...) }
func (a *app) warn(format string, arguments ...any) {
	a.notice = paint.Warn.Text(secret.Mask(fmt.Sprintf(format, arguments...)))
}

// runInForeground does slow work that the user waits on, and can cancel.
func runInForeground[T any](a *app, name string, work func(context.Context) (T, error), then func(T) tea.Cmd) tea.Cmd {
	a.foregroundName = name
	return task.Run(a.ctx, &a.foreground, work, func(value T, err error) tea.Cmd {
		if err != nil {
			a.warn("%v", err)
			return nil
		}
		return then(value)
	})
}
