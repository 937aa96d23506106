package tui

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/paint"
	"github.com/sccfit/sccfit/tui/internal/session"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// planPage is the migration as an ordered list of changes, each of which can be staged whole.
type planPage struct {
	*app
	plan     *session.Plan // nil while it is being worked out
	planned  *scan.Scan
	planning task.Task
	cursor   int
	window   window
}

func (a *app) showPlan() {
	if a.session.Supposing() {
		a.warn("A plan would hold only under the what-if. %s", a.howToStopSupposing())
		return
	}
	a.pages = a.pages[:1]
	a.push(&planPage{app: a})
}

// follow plans again after each scan, such as the one that follows a write.
func (p *planPage) follow() tea.Cmd {
	if p.session.Writing() || p.session.Loading() {
		p.planning.Abandon()
		p.plan, p.planned = nil, nil
		return nil
	}
	if read, total := p.session.Images(); read < total || p.planned == p.session.Scan() {
		return nil
	}
	config, command := p.session.Config(), p.options.Command
	commands := func(name string, flags ...string) string { return command(config, append([]string{name}, flags...)...) }
	p.plan, p.planned = nil, p.session.Scan()
	return task.Run(p.ctx, &p.planning, p.session.Plan(commands), func(plan *session.Plan, _ error) tea.Cmd { // it fails only when it is stopped
		p.plan, p.cursor = plan, 0
		return nil
	})
}

func (p *planPage) changes() []result.Change {
	if p.plan == nil {
		return nil
	}
	return p.plan.Report.Plan.Changes
}

func (p *planPage) move(by int) { p.cursor = max(0, min(p.cursor+by, len(p.changes())-1)) }

func (p *planPage) leave() {
	p.planning.Abandon()
	p.back()
}

func (p *planPage) actions() []action {
	actions := []action{keyBack.does(p.leave).hinted("back"), keyPlan.does(p.leave), keyGate.does(p.showGate), keyRescan.runs(p.rescan)}
	if len(p.changes()) == 0 {
		return actions
	}
	change, whole := p.changes()[p.cursor], p.describe(p.cursor, manyNames)
	stage := either(p.session.ChangeIsStaged(p.plan, change.ID), "unstage", either(p.plan.CanStage(change.ID) > 0, "stage", ""))
	return slices.Concat(actions, []action{
		keyStage.does(func() { p.toggle(change) }).hinted(stage),
		p.reviewAction(),
		keyEnter.does(func() { p.showText("Change "+strconv.Itoa(p.cursor+1), whole) }).hinted("open"),
		keyCopy.runs(func() tea.Cmd { return p.copy("the command", change.Command) }).hinted("copy command"),
	}, moves(p.move, p.window.height))
}

func (p *planPage) toggle(change result.Change) {
	switch n := p.plan.CanStage(change.ID); {
	case p.session.ChangeIsStaged(p.plan, change.ID):
		p.session.UnstageChange(p.plan, change.ID)
	case change.ID == "":
		p.warn("This step has nothing to write. Press %s to copy its command.", keyCopy.label)
	case n == 0:
		p.warn("This change waits for an image's. Write that one first.")
	default:
		p.session.StageChange(p.plan, change.ID)
		p.say("Staged the change for %s. Press %s to review it.", report.Count(n, "workload"), keyWrite.label)
	}
}

func (p *planPage) draw(width, height int) paint.Block {
	screen := paint.Block{nil, rule(paint.Strong.Text("The plan"), width)}
	if p.plan == nil {
		return append(screen, emptyState(width, paint.Muted.Text("Working out the plan…"))...)
	}
	plan := p.plan.Report.Plan
	headline := paint.Plain.Text(report.PlanHeadline(plan))
	if n := len(p.plan.Report.Coverage.NotJudged); n > 0 {
		headline = paint.Join(headline, paint.Odd.Textf(" %s not judged may add to it (%s).", report.Count(n, "thing"), keyGate.label))
	}
	screen.Wrap(paint.Gap(2), headline, width)
	if len(plan.Changes) == 0 {
		return screen
	}
	screen.Space()
	const kindWidth = len(result.VendorImageChange)
	inner, digits, totalWidth := width-barWidth-2, len(strconv.Itoa(len(plan.Changes))), max(2*len(strconv.Itoa(plan.Total))+1, len(plan.Goal))
	row := func(mark, number, kind, summary, total paint.Line) paint.Line {
		left := paint.Join(mark.Fit(markWidth), number.Fit(digits+2), kind.Fit(kindWidth+2), summary)
		return paint.Spread(left, paint.Join(paint.Gap(totalWidth-total.Width()), total), min(inner, readable+20))
	}
	title := paint.Muted.Text
	screen.Add(paint.Join(paint.Gap(2), row(nil, nil, title("KIND"), title("CHANGE"), title(strings.ToUpper(string(plan.Goal))))))
	tall := max(1, min(len(plan.Changes), (height-len(screen))/2))
	screen.Add(p.window.list(len(plan.Changes), p.cursor, p.move, width, tall, func(i int) paint.Line {
		change := plan.Changes[i]
		var mark paint.Line
		if p.session.ChangeIsStaged(p.plan, change.ID) {
			mark = stagedMark
		}
		kind := either(change.Kind == result.GrantChange, paint.Warn, paint.Accent).Text(string(change.Kind))
		return row(mark, paint.Muted.Textf("%*d", digits, i+1), kind, paint.Plain.Text(change.Summary), paint.Good.Textf("%d/%d", change.Ready, plan.Total))
	})...)
	screen.Add(rule(paint.Strong.Textf("Change %d", p.cursor+1), width))
	return append(screen, p.describe(p.cursor, fewNames)(width-2).Indent(paint.Gap(2))...)
}

// How many workloads or files are named beside the list, and on a change's own page.
const fewNames, manyNames = 3, 1000

// describe returns what composes a change's text. Its details come last, since a low screen cuts them off.
func (p *planPage) describe(index, most int) func(width int) paint.Block {
	planned := p.plan.Report
	return func(width int) (block paint.Block) {
		change := planned.Plan.Changes[index]
		width = min(width, readable)
		block.Wrap(nil, paint.Strong.Text(change.Summary), width)
		for _, fact := range report.ChangeFacts(planned, change, most) {
			block.Wrap(paint.Muted.Textf("%-7s", fact.Label), paint.Plain.Text(fact.Text), width)
		}
		block.Wrap(nil, paint.Good.Text(report.RunningTotal(planned.Plan, index+1)), width)
		block.Wrap(nil, paint.Accent.Text(change.Command), width)
		return append(block, bullets(change.Details, width)...)
	}
}
