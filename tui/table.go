package tui

import (
	"cmp"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// columns are the widths of the table's cells. A column of width 0 is left out.
type columns struct{ project, name, user, uid, scc, remedy int }

const (
	markWidth   = 2 // staged or changed
	briefRemedy = 8 // "manifest"
	wordyRemedy = 30
)

var arrow = paint.Muted.Text(" → ")

// layOut gives each column what its widest cell needs, and takes back from the least important while the row is too long.
func layOut(summary listing.Summary, grouping listing.Grouping, width int) columns {
	widest := summary.Widths
	c := columns{
		name: max(widest.Name, len("WORKLOAD")), user: min(max(widest.User, len("USER")), 12),
		uid: max(widest.UID, len("UID")), scc: max(widest.SCC, len("SCC")),
	}
	if summary.ManyProjects && grouping != listing.ByProject {
		c.project = max(widest.Namespace, len("PROJECT"))
	}
	spare := func() int { return width - c.row(nil, nil, nil, nil, nil, nil, nil).Width() - c.remedy }
	for _, step := range []struct {
		column        *int
		least, remedy int
	}{
		{&c.name, 36, wordyRemedy}, {&c.project, 16, wordyRemedy}, {&c.scc, 18, wordyRemedy},
		{&c.user, 5, briefRemedy}, {&c.name, 22, briefRemedy}, {&c.scc, 13, briefRemedy}, {&c.project, 8, briefRemedy},
		{&c.name, 16, briefRemedy}, {&c.project, 0, briefRemedy}, {&c.scc, 0, briefRemedy}, {&c.user, 0, briefRemedy},
	} {
		switch short := step.remedy - spare(); {
		case step.least == 0 && spare() < briefRemedy:
			*step.column = 0
		case step.least > 0 && short > 0:
			*step.column = min(*step.column, max(step.least, *step.column-short))
		}
	}
	c.remedy = spare()
	return c
}

func (c columns) row(verdict, project, name, user, uid, scc, remedy paint.Line) paint.Line {
	var identity paint.Line
	if c.user > 0 {
		identity = paint.Join(paint.Gap(c.user-user.Width()), user.Fit(min(c.user, user.Width())), arrow, uid.Fit(c.uid))
	}
	line := paint.Separate(paint.Gap(2), verdict.Fit(markWidth+verdictWidth), project.Fit(c.project), name.FitEnd(c.name), identity, scc.Fit(c.scc))
	return paint.Join(line, paint.Gap(2), remedy)
}

func (o *overview) table(width, height int) paint.Block {
	b := &o.listing
	var table paint.Block
	if arranged := o.arrangement(); len(arranged) > 0 {
		table.Add(paint.Join(paint.Gap(2+markWidth), arranged))
	}
	if len(b.Entries) == 0 {
		return append(table, emptyState(width, paint.Strong.Text("No workload matches. Press esc to clear the filter."))...)
	}
	inner := width - barWidth - 2
	c, title := layOut(b.Summary, b.Grouping, inner), paint.Muted.Text
	table.Add(paint.Join(paint.Gap(2), c.row(paint.Join(paint.Gap(markWidth), title("VERDICT")),
		title("PROJECT"), title("WORKLOAD"), title("USER"), title("UID"), title("SCC"), title("REMEDY"))))
	table.Add(o.window.list(len(b.Entries), b.Cursor, width, height-len(table), func(i int) paint.Line {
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
	}
	admission := &item.Result.Admission
	user, uid := orElse(item.User, paint.Plain, "?"), orElse(item.UID, paint.Plain, either(admission.Admitted, "?", "-"))
	row := c.row(paint.Join(mark, paint.Gap(1), verdictLabel(item.Verdict)), paint.Muted.Text(item.Result.Namespace),
		paint.Strong.Text(item.Name), user, uid, orElse(admission.SCC, privilegeInk(item.Result.Privilege, paint.Plain), "-"), o.remedyCell(item, c.remedy))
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
	remedy, ink := cmp.Or(item.Remedy(item.Staged), item.Best()), paint.Accent
	switch {
	case len(item.Waiting) > 0:
		return a.progress(item.Waiting, width)
	case !item.Searched:
		return paint.Muted.Text("…")
	case remedy == nil && len(item.Result.Remedies) > 0:
		return paint.Warn.Text("harmful")
	case remedy == nil && len(item.Result.NoRemedy) > 0:
		return paint.Warn.Text("none")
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
