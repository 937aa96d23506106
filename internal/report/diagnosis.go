package report

import (
	"io"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/rules"
)

// WriteDiagnoses prints what a pasted error means, and the page of each rule
// that it comes under. next is what to run for the whole picture.
func WriteDiagnoses(out io.Writer, diagnoses []diagnose.Diagnosis, next string, style Style) error {
	p := newPage(out, style)
	for _, diagnosis := range diagnoses {
		p.paragraph("", bold, diagnosis.Summary+".")
		p.line()
		var pages []string
		for _, reason := range diagnosis.Reasons {
			p.reason(reason)
			for _, id := range reason.Rules {
				if !slices.Contains(pages, id) {
					pages = append(pages, id)
				}
			}
		}
		for _, note := range diagnosis.Notes {
			p.line()
			p.paragraph("  ", faint, note)
		}
		for _, id := range pages {
			rule := rules.Find(id)
			p.line()
			p.line(p.paint(bold, rule.ID), ": ", p.paint(plain, rule.Summary))
			p.paragraph("  ", plain, rule.Cause)
			p.paragraph("  "+p.paint(green, "fix  "), plain, rule.Fix)
		}
		p.line()
	}
	p.paragraph("", plain, "An error shows only the first thing in the way. For all of them, and the smallest fix: "+next)
	return p.Flush()
}

func (p *page) reason(reason diagnose.Reason) {
	p.tagged("  ", red, reason.Message, strings.Join(reason.Rules, " or "))
	if reason.Quote != "" {
		p.paragraph("    ", faint, reason.Quote)
	}
	if reason.Doubt != "" {
		p.paragraph("    ", plain, "not certain: "+reason.Doubt)
	}
	if reason.Advice != "" {
		p.paragraph("    "+p.paint(green, "fix  "), plain, reason.Advice)
	}
}
