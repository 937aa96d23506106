package tui

import (
	"math"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// preview gives the selected entry's outcome in the room that there is.
func (o *overview) preview(width, height int) paint.Block {
	switch entry := o.listing.Selected(); {
	case entry.Item != nil:
		title := paint.Join(paint.Strong.Text(entry.Item.Result.Title()), paint.Gap(2), paint.Muted.Text(whereFrom(&entry.Item.Result)))
		return append(paint.Block{rule(title, width)}, o.previewWorkload(entry.Item, min(width-2, readable), height-1).Indent(paint.Gap(2))...)
	case entry.Group != nil:
		return append(paint.Block{rule(paint.Strong.Text(entry.Group.Name), width)}, previewGroup(entry.Group, min(width-2, readable)).Indent(paint.Gap(2))...)
	}
	return nil
}

func whereFrom(r *result.Result) string {
	if r.Source.Via != "" {
		return r.Source.String() + " (" + r.Source.Via + ")"
	}
	return r.Source.String()
}

// previewWorkload leaves out the evidence, and then all but the headlines, until the remedy is in view.
func (a *app) previewWorkload(item *listing.Item, width, height int) paint.Block {
	findings := slices.DeleteFunc(findingsOf(item), func(f shownFinding) bool {
		return f.Verdict == "" && f.Rule != result.RulePodFailing && f.Rule != result.RulePodContradicts
	})
	for _, withEvidence := range []bool{true, false} {
		lines := append(paint.Block{nil}, a.outcome(item, width)...)
		lines.Space()
		for _, finding := range findings {
			lines.Wrap(findingGlyph(finding.Finding), paint.Plain.Text(finding.headline), width)
			if withEvidence {
				lines.Add(evidence(finding.Finding, width-2).Indent(paint.Gap(2))...)
				lines.Space()
			}
		}
		lines.Space()
		if lines.Add(nextStep(item, width, withEvidence)...); len(lines) <= height {
			return lines
		}
	}
	return a.headlines(item, findings, width, height)
}

// headlines gives a line to each thing, and as many lines to the outcome as the findings and the remedy leave.
func (a *app) headlines(item *listing.Item, findings []shownFinding, width, height int) paint.Block {
	const unbroken, longestNextStep = math.MaxInt32, 3
	ending := nextStep(item, width, false)
	if len(ending) > longestNextStep {
		ending = append(ending[:longestNextStep-1], paint.Join(ending[longestNextStep-1], paint.Muted.Text(" …")))
	}
	lines := a.outcome(item, unbroken)
	lines = lines[:min(len(lines), max(height-len(findings)-len(ending), 1))]
	shown := min(len(findings), max(height-len(lines)-len(ending), 1))
	for i, finding := range findings[:shown] {
		var more paint.Line
		if i == shown-1 && shown < len(findings) {
			more = paint.Muted.Textf("and %d more", len(findings)-shown)
		}
		lines.Add(paint.Spread(paint.Join(findingGlyph(finding.Finding), paint.Plain.Text(finding.headline)), more, width))
	}
	return append(lines, ending...)
}

// outcome says what admission does with a workload, and how far its verdict can be trusted.
func (a *app) outcome(item *listing.Item, width int) paint.Block {
	r := &item.Result
	var block paint.Block
	block.Wrap(nil, paint.Plain.Text(report.Outcome(r)), width)
	for _, remark := range item.Gate.Remarks {
		block.Wrap(gateInks[item.Gate.Status].Text("gate  "), paint.Plain.Text(remark), width)
	}
	if was := item.Was; was != nil {
		block.Wrap(paint.Join(changedMark, paint.Gap(1)), paint.Warn.Textf("without the what-if: %s, %s", was.Verdict, report.Outcome(&was.Result)), width)
	}
	for _, ref := range item.Waiting {
		block.Add(paint.Join(paint.Muted.Text("reading "+ref), paint.Gap(2), a.progress([]string{ref}, wordyRemedy)))
	}
	if r.Admission.Admitted && len(item.Waiting) == 0 {
		block.Wrap(nil, paint.Muted.Text(report.Trust(r.Basis)), width)
		for _, line := range report.NotSeen(r) {
			block.Wrap(nil, paint.Muted.Text(line), width)
		}
	}
	if r.Privilege != result.Restricted {
		block.Wrap(nil, privilegeInk(r.Privilege, paint.Muted).Textf("privilege: %s, as %s", r.Privilege, r.PrivilegeReason), width)
	}
	return block
}

// nextStep gives the remedy that is staged or best, or else the next thing to do.
func nextStep(item *listing.Item, width int, withSteps bool) paint.Block {
	var block paint.Block
	switch remedy := item.StagedOrBest(); {
	case remedy != nil:
		lead := paint.Good.Text(either(item.Staged != "", "staged  ", "fix  "))
		block.Wrap(lead, paint.Join(paint.Strong.Text(remedy.Summary), paint.Muted.Textf(" (%s)", report.Cost(remedy))), width)
		if withSteps {
			block.Add(bullets(stepsOf(remedy), width-lead.Width()).Indent(paint.Gap(lead.Width()))...)
		}
	case len(item.Result.Remedies) > 0:
		block.Wrap(nil, paint.Warn.Text("Every remedy does harm. The Remedies tab says what, and lets you choose one."), width)
	case len(item.Result.NoRemedy) > 0:
		block.Wrap(nil, paint.Warn.Text("No fix was found. The Remedies tab says why each kind fails."), width)
	case item.Verdict == result.Unknown && rules.Find(item.Cause) != nil:
		block.Wrap(paint.Good.Text("next  "), paint.Plain.Text(rules.Find(item.Cause).Fix), width)
	}
	return block
}

func previewGroup(group *listing.Group, width int) paint.Block {
	block := paint.Block{counts(group.Tally)}
	block.Space()
	if group.Clears > 0 {
		block.Wrap(nil, paint.Good.Textf("Fixing this one image clears %s. Press space to stage that.", report.Count(group.Clears, "workload")), width)
	}
	if group.Helps > 0 {
		block.Wrap(nil, paint.Plain.Textf("Fixing it is part of the remedy for %s.", report.Count(group.Helps, either(group.Clears > 0, "more workload", "workload"))), width)
	}
	if cause := rules.Find(group.Name); group.By == listing.ByCause && cause != nil {
		block.Wrap(nil, paint.Strong.Text(cause.Summary), width)
		block.Wrap(nil, paint.Plain.Text(cause.Cause), width)
		block.Space()
		block.Wrap(paint.Good.Text("fix  "), paint.Plain.Text(cause.Fix), width)
	}
	return block
}

func bullets(texts []string, width int) paint.Block {
	var block paint.Block
	for _, text := range texts {
		block.Wrap(paint.Muted.Text("• "), paint.Plain.Text(text), width)
	}
	return block
}
