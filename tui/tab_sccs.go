package tui

import (
	"slices"
	"strconv"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// sccsTab is the SCCs in admission order, under a picture of the project's UIDs.
type sccsTab struct {
	*detail
	window window
	chosen string // an SCC's name, since a what-if may move it
}

func (t *sccsTab) title() (string, int) { return "SCCs", 0 }

// cursor starts at the SCC that admits the pod, or else at the last that it may use.
func (t *sccsTab) cursor() int {
	admission, cursor := &t.item.Result.Admission, 0
	for _, name := range []string{t.chosen, admission.SCC, admission.Pin} {
		if i := slices.IndexFunc(admission.Candidates, func(c result.Candidate) bool { return c.SCC == name }); i >= 0 {
			return i
		}
	}
	for i, candidate := range admission.Candidates {
		if candidate.Usable {
			cursor = i
		}
	}
	return cursor
}

func (t *sccsTab) actions() []action {
	r := &t.item.Result
	candidates := r.Admission.Candidates
	if len(candidates) == 0 {
		return nil
	}
	selected := candidates[t.cursor()]
	var change scan.WhatIf = scan.WhatIfGranted{SCC: selected.SCC, Namespace: r.Namespace, Account: r.Admission.ServiceAccount}
	if selected.Usable {
		change = scan.WhatIfRevoked{SCC: selected.SCC}
	}
	toggle := keyToggleGrant.does(func() { t.chosen = selected.SCC; t.suppose(change) })
	return append(moves(func(by int) { t.chosen = candidates[max(0, min(t.cursor()+by, len(candidates)-1))].SCC }, t.window.height),
		toggle.hinted(either(selected.Usable, "try revoking", "try granting")))
}

func (t *sccsTab) draw(width, height int) paint.Block {
	r := &t.item.Result
	if len(r.Admission.Candidates) == 0 {
		reason := r.Admission.Skipped
		if reason == "" && len(r.Findings) > 0 {
			reason = r.Findings[0].Message
		}
		return emptyState(width, paint.Strong.Text("No SCC is tried for this pod."), reason)
	}
	var screen paint.Block
	if t.inspection != nil && height >= 14 {
		screen = rangePicture(t.inspection.Allocation, t.inspection.UIDs, width-2).Indent(paint.Gap(2))
		screen.Space()
	}
	sccRows, from, to := t.sccRows(width - barWidth)
	screen.Add(sccRows[0])
	t.window.resize(height-len(screen), len(sccRows)-1)
	t.window.reveal(from-1, to-1)
	return append(screen, t.window.show(sccRows[1:], width, height-len(screen))...)
}

// sccRows returns a heading and a line for each SCC. The selected one is told in full, on the lines from one up to another.
func (t *sccsTab) sccRows(width int) (sccRows paint.Block, from, to int) {
	admission, cursor := &t.item.Result.Admission, t.cursor()
	names := 0
	for _, candidate := range admission.Candidates {
		names = max(names, len(candidate.SCC))
	}
	names = min(names, width/4)
	row := func(ink paint.Ink, name, priority, granted string) paint.Line {
		return paint.Join(ink.Text(name).Fit(names), ink.Textf("  %4s  %-7s  ", priority, granted))
	}
	sccRows.Add(paint.Join(paint.Gap(2), row(paint.Muted, "SCC, IN ORDER", "PRIO", "GRANTED"), paint.Muted.Text("OUTCOME")))
	for i, candidate := range admission.Candidates {
		ink, glyph := standing(admission, candidate)
		priority := either(candidate.Priority == 0, "-", strconv.Itoa(int(candidate.Priority)))
		lead := row(ink, candidate.SCC, priority, either(candidate.Usable, "yes", "no"))
		reasons := report.Fate(admission, candidate)
		if i != cursor {
			var more paint.Line
			if len(reasons) > 1 {
				more = paint.Muted.Textf(" +%d", len(reasons)-1)
			}
			line := paint.Join(lead, glyph, ink.Text(reasons[0]))
			sccRows.Add(selectable(paint.Join(line.Fit(min(line.Width(), width-2-more.Width())), more), false, width).OnClick(func() { t.chosen = candidate.SCC }))
			continue
		}
		var lines paint.Block
		room := width - 2 - lead.Width()
		for _, reason := range reasons {
			lines.Wrap(glyph, paint.Plain.Text(reason), room)
		}
		for _, grant := range candidate.GrantedBy {
			lines.Wrap(paint.Gap(2), paint.Accent.Text("granted by "+grant), room)
		}
		if !candidate.Usable {
			lines.Wrap(paint.Gap(2), paint.Muted.Textf("not granted to service account %s", admission.ServiceAccount), room)
		}
		from = len(sccRows)
		sccRows.Add(selectable(paint.Join(lead, lines[0]), true, width))
		sccRows.Add(lines[1:].Indent(paint.Gap(2 + lead.Width()))...)
		to = len(sccRows)
	}
	return sccRows, from, to
}

// standing gives the ink of an SCC's row, and the glyph for whether it fits.
func standing(admission *result.Admission, candidate result.Candidate) (paint.Ink, paint.Line) {
	switch {
	case candidate.SCC == admission.SCC:
		return paint.Good, paint.Good.Text("● ")
	case candidate.Usable && !candidate.Fits:
		return paint.Plain, paint.Bad.Text("× ")
	case candidate.Usable:
		return paint.Plain, paint.Plain.Text("○ ")
	case candidate.Fits:
		return paint.Muted, paint.Muted.Text("○ ")
	}
	return paint.Muted, paint.Muted.Text("× ")
}
