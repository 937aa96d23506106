package tui

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// remediesTab ranks the plans, and shows what the selected one would do.
type remediesTab struct {
	*detail
	cursor int
	window window
}

func (t *remediesTab) title() (string, int) { return "Remedies", len(t.item.Result.Remedies) }

func (t *remediesTab) selected() *result.Remedy {
	remedies := t.item.Result.Remedies
	if len(remedies) == 0 {
		return nil
	}
	t.cursor = max(0, min(t.cursor, len(remedies)-1))
	return &remedies[t.cursor]
}

func (t *remediesTab) actions() []action {
	actions := moves(t.window.scroll, t.window.height)
	if t.window.total > t.window.height {
		actions = append([]action{keyScrollDown.does(func() { t.window.scroll(wheelLines) }).hinted("scroll")}, actions...)
	}
	if plans := len(t.item.Result.Remedies); plans > 1 {
		choose := func(by int) func() {
			return func() { t.cursor, t.window.top = max(0, min(t.cursor+by, plans-1)), 0 }
		}
		actions = append([]action{keyDown.does(choose(1)).hinted("next plan"), keyUp.does(choose(-1))}, actions...)
	}
	return actions
}

func (t *remediesTab) draw(width, height int) paint.Block {
	remedy := t.selected()
	if remedy == nil {
		return t.window.show(t.noRemedy(width-barWidth), width, height)
	}
	var screen paint.Block
	for i, plan := range t.item.Result.Remedies {
		mark, kind := paint.Gap(1), paint.Accent
		if plan.ID == t.item.Staged {
			mark = stagedMark
		}
		if plan.Grant != nil {
			kind = paint.Warn
		}
		summary := paint.Plain.Text(plan.Summary)
		if len(plan.Harms) > 0 {
			summary = paint.Join(paint.Bad.Text("does harm  "), summary)
		}
		row := paint.Join(mark, paint.Muted.Textf(" %d  ", i+1), kind.Text(string(plan.Kind)).Fit(briefRemedy+2), summary)
		screen.Add(selectable(row, i == t.cursor, width-barWidth).OnClick(func() { t.cursor, t.window.top = i, 0 }))
	}
	screen.Space()

	inner := width - barWidth - 2
	var body paint.Block
	if width >= sideBySide {
		prose := inner * 2 / 5
		body = paint.Beside(describeRemedy(remedy, prose), prose, paint.Gap(4), t.changes(inner-prose-4))
	} else {
		body = describeRemedy(remedy, min(inner, readable))
		body.Space()
		body.Add(t.changes(inner)...)
	}
	return append(screen, t.window.show(body.Indent(paint.Gap(2)), width, height-len(screen))...)
}

func (t *remediesTab) changes(width int) paint.Block {
	if t.cursor >= len(t.plans) {
		return paint.Block{paint.Muted.Text("Working out the diff…")}
	}
	plan := t.plans[t.cursor]
	if plan.Err != nil {
		var block paint.Block
		block.Wrap(nil, paint.Warn.Text(plan.Err.Error()), width)
		return block
	}
	return describeChanges(plan.Changes, plan.Diffs, width)
}

func (t *remediesTab) noRemedy(width int) paint.Block {
	switch item := t.item; {
	case len(item.Waiting) > 0:
		return emptyState(width, paint.Muted.Text("Remedies will be found once the image has been read."))
	case !item.Searched:
		return emptyState(width, paint.Muted.Text("Finding remedies…"))
	case len(item.Result.NoRemedy) > 0:
		return emptyState(width, paint.Warn.Text("No fix was found. Each kind of plan was tried:"), item.Result.NoRemedy...)
	case item.Verdict == result.Unknown:
		block := emptyState(width, paint.Odd.Text("No fix is offered for what was not read."))
		block.Space()
		return append(block, nextStep(item, min(width-2, readable), false).Indent(paint.Gap(2))...)
	}
	return emptyState(width, paint.Good.Text("This workload needs no remedy."))
}

// stepsOf leaves out a lone step that only repeats the summary.
func stepsOf(remedy *result.Remedy) []string {
	if len(remedy.Steps) == 1 && remedy.Steps[0] == remedy.Summary {
		return nil
	}
	return remedy.Steps
}

func describeRemedy(remedy *result.Remedy, width int) paint.Block {
	var block paint.Block
	block.Wrap(nil, paint.Join(paint.Plain.Text("ends under "), paint.Strong.Text(remedy.SCC), dot, paint.Plain.Text(report.Cost(remedy))), width)
	block.Add(bullets(remedy.Steps, width)...)
	topic := func(ink paint.Ink, title string, texts []string) {
		if len(texts) > 0 {
			block.Space()
			block.Add(ink.Text(title))
			block.Add(bullets(texts, width)...)
		}
	}
	topic(paint.Bad, "Harm", harmsOf(remedy))
	topic(paint.Heading, "Who does what, in order", actionsOf(remedy))
	topic(paint.Warn, "For OpenShift only", remedy.OpenShiftOnly)
	topic(paint.Warn, "Mind", remedy.Caveats)
	for _, plan := range remedy.Data {
		topic(paint.Warn, "Data on "+plan.Claim, append([]string{plan.Summary}, plan.Details...))
	}
	if grant := remedy.Grant; grant != nil {
		topic(paint.Warn, "Side effects", sideEffects(grant))
		topic(paint.Heading, "For the reviewer", grant.Justification)
	}
	topic(paint.Heading, "Also clears", remedy.Uncovers)
	topic(paint.Heading, "Why nothing less will do", remedy.Because)
	return block
}

func harmsOf(remedy *result.Remedy) []string {
	var messages []string
	for _, harm := range remedy.Harms {
		messages = append(messages, harm.Message)
	}
	return messages
}

func actionsOf(remedy *result.Remedy) []string {
	var texts []string
	for _, action := range remedy.Actions {
		texts = append(texts, fmt.Sprintf("%s: %s. To undo: %s", action.Who, action.Do, action.Undo))
	}
	return texts
}

func sideEffects(grant *result.Grant) []string {
	if len(grant.SideEffects) == 0 {
		return []string{"none: no other workload changes its SCC or UID"}
	}
	effects := make([]string, len(grant.SideEffects))
	for i, effect := range grant.SideEffects {
		effects[i] = effect.String()
	}
	return effects
}
