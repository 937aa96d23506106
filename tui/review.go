package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/paint"
	"github.com/sccfit/sccfit/tui/internal/session"
)

// review is the one diff of all that is staged.
type review struct {
	*app
	session.Review
	text reader
}

func (a *app) reviewAction() action {
	if a.session.Writing() {
		return keyWrite.does(func() { a.warn("The last changes are still being written.") })
	}
	if a.session.Staged() == 0 {
		return keyWrite.does(func() { a.warn("Nothing is staged. Press space on a workload to stage its remedy.") })
	}
	return keyWrite.runs(func() tea.Cmd {
		return runInForeground(a, "Working out the diff", a.session.Review(), func(planned session.Review) tea.Cmd {
			r := &review{app: a, Review: planned}
			r.text.compose = r.compose
			a.push(r)
			return nil
		})
	}).hinted("review")
}

func (r *review) actions() []action {
	actions := []action{keyBack.does(r.back).hinted("back")}
	changes := r.Changes
	if len(changes.Files) > 0 {
		actions = append(actions, keyWrite.does(r.askToWrite).hinted("write "+report.Count(len(changes.Files), "file")), keyEnter.does(r.askToWrite))
	}
	what := either(changes.Instructions() == "", "diff", either(len(changes.Files) == 0, "commands", "diff and commands"))
	actions = append(actions, keyCopy.runs(func() tea.Cmd { return r.copy("the "+what, script(changes)) }).hinted("copy "+what))
	return append(actions, r.text.actions()...)
}

// script is a changeset as `fix` prints it.
func script(changes *edit.Changeset) string {
	return changes.Diff() + changes.Instructions()
}

func (r *review) draw(width, height int) paint.Block {
	title := paint.Join(paint.Strong.Text("Review"), paint.Muted.Textf("  %s, %s; nothing is written yet",
		report.Count(len(r.Fixes), "workload"), report.Count(len(r.Changes.Files), "file")))
	return r.text.draw(title, width, height)
}

func (r *review) compose(width int) paint.Block {
	var block paint.Block
	for _, fix := range r.Fixes {
		block.Wrap(paint.Join(stagedMark, paint.Gap(1)), paint.Join(paint.Strong.Text(fix.Title), paint.Gap(2),
			paint.Plain.Text(fix.Remedy.Summary), paint.Muted.Textf(" (%s)", report.Cost(&fix.Remedy))), width)
		for _, harm := range fix.Remedy.Harms {
			block.Wrap(paint.Bad.Text("  harm  "), paint.Plain.Text(harm.Message), width)
		}
		if slices.ContainsFunc(fix.Remedy.Actions, needsAdmin) {
			for i, action := range fix.Remedy.Actions {
				block.Wrap(paint.Muted.Textf("  %d. ", i+1), paint.Plain.Textf("%s: %s", action.Who, action.Do), width)
			}
		}
		for _, caveat := range fix.Remedy.Caveats {
			block.Wrap(paint.Warn.Text("  mind  "), paint.Plain.Text(caveat), width)
		}
		for _, plan := range fix.Remedy.Data {
			block.Wrap(paint.Warn.Text("  data  "), paint.Plain.Text(plan.Summary), width)
		}
		if grant := fix.Remedy.Grant; grant != nil {
			for _, effect := range grant.SideEffects {
				block.Wrap(paint.Warn.Text("  side effect  "), paint.Plain.Text(effect.String()), width)
			}
		}
	}
	block.Space()
	return append(block, describeChanges(r.Changes, r.Diffs, width)...)
}

// needsAdmin marks the steps that are more than the usual build and deploy.
func needsAdmin(action result.Action) bool {
	return action.Who == result.ProjectAdmin || action.Who == result.ClusterAdmin
}

func (r *review) askToWrite() {
	const listed = 6
	files := r.Changes.Files
	var lines []string
	for _, file := range files[:min(len(files), listed)] {
		lines = append(lines, file.Path+either(file.New, " (new)", ""))
	}
	if len(files) > listed {
		lines = append(lines, "and "+report.Count(len(files)-listed, "more file"))
	}
	r.confirm("Write "+report.Count(len(files), "file")+"?", lines, "write", r.write)
}

func (r *review) write() tea.Cmd {
	if r.back(); !r.showsPlan() {
		r.pages = r.pages[:1]
	}
	return r.session.Write(r.Review, r.afterWriting)
}

func (a *app) showsPlan() bool {
	_, ok := a.page().(*planPage)
	return ok
}

func (r *review) afterWriting(broken []result.Problem, err error) tea.Cmd {
	switch {
	case errors.Is(err, edit.ErrChanged):
		return r.load(r.session.Config(), paint.Warn.Text("A file had changed since it was read, so nothing was written. It has been scanned again: press w to review."))
	case err != nil:
		r.warn("%v", err)
		return nil
	}
	for _, fix := range r.Fixes {
		r.session.Unstage(fix.Key)
	}
	done := paint.Good.Textf("Wrote %s.", report.Count(len(r.Changes.Files), "file"))
	if n := len(r.Changes.Skipped); n > 0 {
		done = paint.Join(done, paint.Warn.Textf(" %s could not be fixed here.", report.Count(n, "workload")))
	}
	if len(r.Changes.Commands) > 0 {
		done = paint.Join(done, paint.Warn.Text(" The commands are still yours to run."))
	}
	if len(broken) > 0 {
		done = paint.Join(done, paint.Bad.Text(" The result is not as promised."))
		r.showText("Written, but not as promised", func(width int) (block paint.Block) {
			for _, problem := range broken {
				block.Wrap(paint.Bad.Text("• "), paint.Plain.Text(located(problem.Source, problem.Message)), width)
			}
			return block
		})
	}
	return r.load(r.session.Config(), done)
}
