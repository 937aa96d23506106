package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// overview is the table of workloads, with a preview of the selected one.
type overview struct {
	*app
	window window
}

func (o *overview) actions() []action {
	b := &o.listing
	if len(b.Items) == 0 {
		return o.sessionActions()
	}
	var actions []action
	if b.Filter != "" {
		actions = append(actions, keyBack.does(func() { o.setFilter("") }).hinted("clear filter"))
	}
	switch entry := b.Selected(); {
	case entry.Item != nil:
		actions = append(actions, keyEnter.does(o.open).hinted("open"), keyNextTab.does(o.open), keyRight.does(o.open))
	case entry.Group != nil:
		actions = append(actions, keyEnter.does(func() { b.Fold(!entry.Group.Folded) }).hinted(either(entry.Group.Folded, "unfold", "fold")),
			keyRight.does(func() { b.Fold(false) }))
	}
	return slices.Concat(actions, o.stagingActions(), []action{
		keyFilter.does(func() { o.dialog = newFilterBar(o.app) }).hinted("filter"),
		keyPlan.does(o.showPlan).hinted("plan"),
		keyWhatIf.does(o.askWhatIf).hinted("what if"),
		keyGroup.does(func() { b.Grouping = b.Grouping.Next(); b.Release(); b.Arrange() }).hinted("group"),
		keySort.does(func() { b.Order = b.Order.Next(); b.Release(); b.Arrange() }).hinted("sort"),
		keyLeft.does(func() { b.Fold(true) }),
	}, o.workloadActions(b.Selected().Item, nil, nil), o.sessionActions(), moves(b.Move, o.window.height))
}

func (o *overview) stagingActions() []action {
	var actions []action
	if entry := o.listing.Selected(); entry.Item != nil {
		stage := keyStage.does(func() { o.listing.Move(0); o.toggleStaged(entry.Item, nil) })
		actions = append(actions, stage.hinted(either(entry.Item.Staged != "", "unstage", either(entry.Item.Best() != nil, "stage", ""))))
	} else if group := entry.Group; group != nil {
		actions = append(actions, keyStage.does(func() { o.stageMany(group.Items, group.Remedy) }).hinted("stage group"))
	}
	return append(actions, keyStageAll.does(o.stageListed), o.reviewAction())
}

func (o *overview) open() {
	o.listing.Move(0)
	o.push(newDetail(o.app, o.listing.Selected().Item))
}

func (a *app) setFilter(text string) {
	if a.listing.Filter = text; text != "" {
		a.listing.Release()
	}
	a.listing.Arrange()
}

func either[T string | paint.Ink](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// sideBySide is the width from which two panes stand next to each other.
const sideBySide = 170

var divider = paint.Faint.Text("│ ")

func (o *overview) draw(width, height int) paint.Block {
	if len(o.listing.Items) == 0 {
		return o.drawEmpty(width)
	}
	screen := paint.Block{nil, o.summary(width), nil}
	if height < 18 {
		screen = screen[1:2]
	}
	height -= len(screen)
	if width >= sideBySide {
		left := width * 61 / 100
		right := width - left - divider.Width()
		screen.Add(paint.Beside(o.table(left, height), left, divider, o.preview(right, height).Fit(right, height))...)
		return screen
	}
	const smallestTable, smallestPreview = 8, 6
	tall := height
	if height >= smallestTable+smallestPreview {
		tall = min(max(len(o.listing.Items)+2, len(o.listing.Entries)+2), height-max(smallestPreview, height/3))
	}
	screen.Add(o.table(width, tall).Fit(width, tall)...)
	screen.Add(o.preview(width, height-tall)...)
	return screen
}

// summary is the bar of verdict counts, and how the table is arranged.
func (o *overview) summary(width int) paint.Line {
	const longestBar = 40
	tally := o.listing.Summary.Tally
	counted := counts(tally)
	bar := tallyBar(tally, min(longestBar, width-counted.Width()-2))
	return paint.Separate(paint.Gap(2), bar, counted)
}

// arrangement words the filter, grouping and order, where they are not the usual.
func (o *overview) arrangement() paint.Line {
	b := &o.listing
	var parts []paint.Line
	if b.Filter != "" {
		parts = append(parts, paint.Join(paint.Heading.Text("/"+b.Filter), paint.Muted.Textf("  %d of %d", b.Matching, len(b.Items))))
	}
	if b.Grouping != listing.Ungrouped {
		parts = append(parts, paint.Accent.Textf("grouped by %s", b.Grouping))
	}
	if b.Order != listing.WorstFirst {
		parts = append(parts, paint.Accent.Textf("sorted %s", b.Order))
	}
	return paint.Separate(dot, parts...)
}

func (o *overview) drawEmpty(width int) paint.Block {
	const add = "Press a to add a file, a directory or an image."
	switch s := o.session.Scan(); {
	case o.session.Loading():
		return emptyState(width, paint.Muted.Text("Reading the workloads…"))
	case s == nil:
		reason := strings.Split(secret.Mask(fmt.Sprint(o.failure)), "\n")
		return emptyState(width, paint.Bad.Text("Nothing could be scanned."), append(reason, add+" Press r to try again.")...)
	case len(s.Inventory.Problems) > 0:
		first := s.Inventory.Problems[0]
		return emptyState(width, paint.Odd.Textf("No workload was found, and %s could not be read.", report.Count(len(s.Inventory.Problems), "input")),
			located(first.Source, first.Message), "Press ! to see them all, and r to scan again once they are mended.")
	}
	return emptyState(width, paint.Strong.Text("There is no workload here."),
		"sccfit looks for Deployments, StatefulSets, Jobs and the like, and for Dockerfiles.", add+" Press p to switch project.")
}

// sessionActions change what is scanned.
func (a *app) sessionActions() []action {
	actions := []action{
		keyRescan.runs(a.rescan).hinted("rescan"),
		keyAdd.does(a.askTarget).hinted("add"),
		keyProject.runs(a.askProject).hinted("project"),
	}
	if a.session.Scan() == nil {
		return actions
	}
	return append(actions, keyExport.does(a.askExport).hinted("export"), keyGate.does(a.showGate).hinted("gate"), keyPlan.does(a.showPlan))
}
