package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/inspect"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// detail is one workload, in tabs.
type detail struct {
	*app
	item *listing.Item

	// These are nil until they have been worked out for the item's row.
	inspection *inspect.Workload
	plans      []inspect.Plan

	inspected         *listing.Row
	looking, planning task.Task

	findings findingsTab
	sccs     sccsTab
	files    filesTab
	remedies remediesTab
	current  int // in tabs
}

// tab is a page within the detail.
type tab interface {
	page
	title() (name string, count int)
}

func newDetail(a *app, item *listing.Item) *detail {
	d := &detail{app: a}
	d.show(item)
	return d
}

// show turns to another workload, and stays on the same tab.
func (d *detail) show(item *listing.Item) {
	d.item = item
	d.findings, d.sccs, d.files, d.remedies = findingsTab{detail: d}, sccsTab{detail: d}, filesTab{detail: d}, remediesTab{detail: d}
}

func (d *detail) tabs() []tab { return []tab{&d.findings, &d.sccs, &d.files, &d.remedies} }

func (d *detail) turnTo(t tab) { d.current = slices.Index(d.tabs(), t) }

// follow keeps up with the workload's row, which images, what-ifs and rescans replace.
func (d *detail) follow() tea.Cmd {
	item := d.listing.Item(d.item.Key)
	if item == nil {
		d.back()
		return nil
	}
	if d.item = item; item.Row == d.inspected || item.Outdated {
		return nil
	}
	row := item.Row
	subject, _ := d.session.Subject(item.Key)
	d.inspected, d.inspection, d.plans = row, nil, nil
	return tea.Batch(
		task.Run(d.ctx, &d.looking,
			func(context.Context) (*inspect.Workload, error) { return inspect.Inspect(subject, &row.Result), nil },
			func(inspection *inspect.Workload, _ error) tea.Cmd { d.inspection = inspection; return nil }),
		task.Run(d.ctx, &d.planning,
			func(context.Context) ([]inspect.Plan, error) { return inspect.Plans(subject, row.Result.Remedies), nil },
			func(plans []inspect.Plan, _ error) tea.Cmd { d.plans = plans; return nil }),
	)
}

func (d *detail) actions() []action {
	tabs := d.tabs()
	turn := func(by int) func() { return func() { d.current = (d.current + by + len(tabs)) % len(tabs) } }
	step := func(direction int) func() {
		return func() {
			if item := d.listing.Step(direction); item != nil {
				d.show(item)
			}
		}
	}
	var finding *result.Finding
	var remedy *result.Remedy
	switch tab := tabs[d.current].(type) {
	case *findingsTab:
		finding = tab.selected()
	case *remediesTab:
		remedy = tab.selected()
	}
	stage := keyStage.does(func() { d.toggleStaged(d.item, remedy) })
	if remedy != nil {
		stage = stage.hinted(either(d.item.Staged == remedy.ID, "unstage", "stage"))
	}
	return slices.Concat(
		[]action{keyBack.does(d.back).hinted("back"), keyNextTab.does(turn(1)).hinted("next tab"), stage, d.reviewAction()},
		tabs[d.current].actions(),
		d.workloadActions(d.item, finding, remedy),
		[]action{
			keyWhatIf.does(d.askWhatIf).hinted("what if"), keyNext.does(step(1)).hinted("next workload"), keyPrevious.does(step(-1)),
			keyPreviousTab.does(turn(-1)), keyRight.does(turn(1)), keyLeft.does(turn(-1)),
		},
		d.sessionActions(),
	)
}

// workloadActions are for one workload, and for the finding or the remedy that is selected in it, if any.
func (a *app) workloadActions(item *listing.Item, finding *result.Finding, remedy *result.Remedy) []action {
	if item == nil {
		return nil
	}
	return []action{
		keyEdit.runs(func() tea.Cmd { return a.openEditor(item, finding) }).hinted("edit"),
		keyCopy.does(func() { a.askCopy(item, remedy) }).hinted("copy"),
		keyVerify.does(func() { a.askVerify(item) }).hinted("verify"),
	}
}

func (d *detail) draw(width, height int) paint.Block {
	r := &d.item.Result
	title := paint.Separate(paint.Gap(2), verdictLabel(d.item.Verdict), paint.Strong.Text(r.Title()), paint.Muted.Text(whereFrom(r)))
	var was paint.Line
	if d.item.Was != nil {
		was = paint.Join(changedMark, paint.Warn.Textf(" was %s", d.item.Was.Verdict))
	}
	screen := paint.Block{nil, paint.Spread(title, was, width), nil, d.tabBar(width), nil}
	if height < 24 {
		screen = paint.Block{nil, screen[1], screen[3]}
	}
	screen.Add(d.tabs()[d.current].draw(width, height-len(screen))...)
	return screen
}

func (d *detail) tabBar(width int) paint.Line {
	bar := paint.Faint.Text("─")
	for i, tab := range d.tabs() {
		name, count := tab.title()
		ink := paint.Muted
		if i == d.current {
			ink = paint.Badge
		}
		label := ink.Text(" " + name + " ")
		if count > 0 {
			label = ink.Textf(" %s %d ", name, count)
		}
		bar = paint.Join(bar, label.OnClick(func() { d.current = i }), paint.Faint.Text("──"))
	}
	return paint.Join(bar, paint.Faint.Repeat('─', width-bar.Width()))
}
