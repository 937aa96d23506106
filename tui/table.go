package tui

import (
	"cmp"
	"strings"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

func (o *overview) table(width, height int) paint.Block {
	b := &o.listing
	var table paint.Block
	if arranged := o.arrangement(); len(arranged) > 0 {
		table.Add(paint.Join(paint.Gap(2+markWidth), arranged))
	}
	if len(b.Entries) == 0 {
		return append(table, emptyState(width, paint.Strong.Text("No workload matches. Press esc to clear the filter."),
			"A word may name its field: name, kind, project, verdict, image, scc, rule, remedy, source, repo, owner, privilege or uid, as in project:shop.",
			"gate: takes blocks, unsettled, waived, baseline or passes.")...)
	}
	inner := width - barWidth - 2
	c, title := layOut(b.Summary, b.Grouping, inner), paint.Muted.Text
	table.Add(paint.Join(paint.Gap(2), c.row(paint.Join(paint.Gap(markWidth), title("VERDICT")), cells{
		projectColumn: title("PROJECT"), nameColumn: title("WORKLOAD"), placeColumn: title("SOURCE"),
		userColumn: title("USER"), uidColumn: title("UID"), sccColumn: title("SCC"), remedyColumn: title("REMEDY"),
	})))
	table.Add(o.window.list(len(b.Entries), b.Cursor, b.Move, width, height-len(table), func(i int) paint.Line {
		if item := b.Entries[i].Item; item != nil {
			return o.workloadRow(item, c)
		}
		return groupRow(b.Entries[i].Group, inner)
	})...)
	return table
}

func (o *overview) workloadRow(item *listing.Item, c columns) paint.Line {
	mark := paint.Gap(1)
	switch {
	case item.Was != nil:
		mark = changedMark
	case item.Staged != "":
		mark = stagedMark
	case item.StopsGateAnyway():
		mark = gateMark
	}
	admission := &item.Result.Admission
	row := c.row(paint.Join(mark, paint.Gap(1), verdictLabel(item.Verdict)), cells{
		projectColumn: paint.Muted.Text(item.Result.Namespace),
		nameColumn:    paint.Strong.Text(item.Name),
		placeColumn:   paint.Muted.Text(strings.TrimPrefix(item.Place, o.listing.Summary.CommonDir)),
		userColumn:    orElse(item.User, paint.Plain, "?"),
		uidColumn:     orElse(item.UID, paint.Plain, either(admission.Admitted, "?", "-")),
		sccColumn:     orElse(admission.SCC, privilegeInk(item.Result.Privilege, paint.Plain), "-"),
		remedyColumn:  o.remedyCell(item, c[remedyColumn]),
	})
	if item.Outdated {
		return row.Faded()
	}
	return row
}

func orElse(text string, ink paint.Ink, missing string) paint.Line {
	if text == "" {
		return paint.Muted.Text(missing)
	}
	return ink.Text(text)
}

// privilegeInk draws the eye to what a security reviewer would ask about.
func privilegeInk(privilege result.Privilege, otherwise paint.Ink) paint.Ink {
	if privilege.Rank() > result.NonRoot.Rank() {
		return paint.Warn
	}
	return otherwise
}

func (a *app) remedyCell(item *listing.Item, width int) paint.Line {
	remedy, ink := item.StagedOrBest(), paint.Accent
	switch {
	case len(item.Waiting) > 0:
		return a.progress(item.Waiting, width)
	case !item.Searched:
		return paint.Muted.Text("…")
	case remedy == nil && len(item.Result.Remedies) > 0:
		return paint.Warn.Text("harmful")
	case remedy == nil && len(item.Result.NoRemedy) > 0:
		return paint.Warn.Text("none")
	case remedy == nil && item.Result.HasFailingPod():
		return paint.Bad.Text("pod down")
	case remedy == nil:
		return nil
	case item.Staged != "":
		ink = paint.Good
	case remedy.Grant != nil:
		ink = paint.Warn
	}
	if width < wordyRemedy {
		return ink.Text(string(remedy.Kind))
	}
	return paint.Join(ink.Text(string(remedy.Kind)).Fit(briefRemedy+2), paint.Plain.Text(remedy.Summary))
}

// progress shows how far the reading of some images has come.
func (a *app) progress(refs []string, width int) paint.Line {
	bytes := a.session.Progress(refs)
	if bytes.Total == 0 {
		return paint.Muted.Text("waiting")
	}
	figure := paint.Muted.Textf(" %3d%%", 100*bytes.Done/bytes.Total)
	if width >= wordyRemedy {
		figure = paint.Join(figure, paint.Muted.Textf(" of %.1f MB", float64(bytes.Total)/1e6))
	}
	cells := min(12, width-figure.Width())
	filled := int(int64(cells) * bytes.Done / bytes.Total)
	return paint.Join(paint.Accent.Repeat('▬', filled), paint.Faint.Repeat('─', cells-filled), figure)
}

func groupRow(group *listing.Group, width int) paint.Line {
	summary := paint.Muted.Text(report.Count(len(group.Items), "workload"))
	if group.Clears > 0 {
		summary = paint.Join(summary, dot, paint.Good.Textf("fixing it clears %d", group.Clears))
	} else if group.Helps > 0 {
		summary = paint.Join(summary, dot, paint.Plain.Textf("fixing it helps %d", group.Helps))
	}
	name := paint.Heading.Text(cmp.Or(group.Name, "(none)"))
	name = name.FitEnd(min(name.Width(), width-summary.Width()-4))
	return paint.Join(paint.Muted.Text(either(group.Folded, "» ", "▼ ")), name, paint.Gap(2), summary)
}
