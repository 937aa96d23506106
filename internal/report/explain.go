package report

import (
	"fmt"
	"io"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/result"
)

// WriteExplanation prints a result whole, with every SCC in admission order and why it lost.
func WriteExplanation(out io.Writer, r *result.Result, style Style) error {
	style.Full = true
	p := newPage(out, style)
	p.heading(r, true)
	p.body(r)
	if admission := &r.Admission; len(admission.Candidates) > 0 {
		assumed := ""
		if admission.UIDRangeAssumed {
			assumed = " (assumed)"
		}
		p.line()
		p.paragraph("", plain, fmt.Sprintf("SCCs in admission order, for service account %s and the UID range %s%s:",
			admission.ServiceAccount, admission.UIDRange, assumed))
		p.line()
		p.candidates(admission)
	}
	return p.Flush()
}

func (p *page) candidates(admission *result.Admission) {
	width := 0
	for _, candidate := range admission.Candidates {
		width = max(width, len(candidate.SCC))
	}
	row := func(name, priority, usable string) string {
		return fmt.Sprintf("  %-*s  %8s  %-6s  ", width, name, priority, usable)
	}
	p.line(p.paint(faint, row("SCC", "PRIORITY", "USABLE")+"OUTCOME"))
	for _, candidate := range admission.Candidates {
		priority, usable, with := "-", "no", faint
		if candidate.Priority != 0 {
			priority = fmt.Sprint(candidate.Priority)
		}
		if candidate.Usable {
			usable, with = "yes", plain
		}
		if candidate.SCC == admission.SCC {
			with = green
		}
		lead, under := p.paint(with, row(candidate.SCC, priority, usable)), row("", "", "")
		for _, reason := range Fate(admission, candidate) {
			p.paragraph(lead, with, reason)
			lead = under
		}
		for _, grant := range candidate.GrantedBy {
			p.paragraph(under, faint, "granted by "+grant)
		}
	}
}

// Fate says why an SCC won or lost, a line for each reason.
func Fate(admission *result.Admission, candidate result.Candidate) []string {
	switch {
	case candidate.SCC == admission.SCC:
		return []string{"admits the pod"}
	case !candidate.Fits:
		reasons := make([]string, len(candidate.Violations))
		for i, violation := range candidate.Violations {
			reasons[i] = violation.Message
		}
		return reasons
	case !candidate.Usable:
		return []string{"would fit, but is not granted"}
	case admission.Pin != "":
		return []string{"fits, but the pod is pinned to " + admission.Pin}
	}
	return []string{"fits, but " + admission.SCC + " comes first"}
}

// WriteRule prints a rule's page.
func WriteRule(out io.Writer, rule *rules.Rule, style Style) error {
	if style.Width == 0 {
		style.Width = 100
	}
	p := newPage(out, style)
	p.line(p.paint(bold, rule.ID), ": ", p.paint(plain, rule.Summary))
	p.line()
	p.paragraph("  ", plain, rule.Cause)
	p.line()
	p.paragraph("  "+p.paint(green, "fix  "), plain, rule.Fix)
	return p.Flush()
}
