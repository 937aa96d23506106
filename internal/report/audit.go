package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// AuditFormats lists the ways to render a report's Audit, the default first. Markdown and HTML need the report's results too.
var AuditFormats = FormatList{{"text", writeAudit}, {"json", writeAuditJSON}, {"markdown", writeAuditMarkdown}, {"html", folding(writeHTML)}}

func writeAuditJSON(out io.Writer, report *result.Report, _ Style) error {
	return encodeJSON(out, report.Audit)
}

func writeAuditMarkdown(out io.Writer, report *result.Report, _ Style) error {
	_, err := fmt.Fprintf(out, "%s\n## Audit of SCC grants\n\n%s, judged against %s.\n%s", markdownMarker, Count(report.Audit.Workloads, "workload"), span(Against(report)),
		cmp.Or(markdownPacket(newPacket(report), wholePage), "\nNo grant above restricted-v2 exists or is asked for.\n"))
	return err
}

// writeAudit prints who may use each SCC, and then the findings.
func writeAudit(out io.Writer, report *result.Report, style Style) error {
	p, audit := newPage(out, style), report.Audit
	p.holders(audit.Holders)
	warnings := 0
	for _, finding := range audit.Findings {
		lead := p.paint(faint, "note") + "  "
		if finding.Severity == result.Warning {
			lead, warnings = p.paint(yellow, "WARN")+"  ", warnings+1
		}
		p.tagged(lead, bold, finding.Message, finding.Check)
		const shown = 10
		for i, evidence := range finding.Evidence {
			if i == shown && !p.Full && len(finding.Evidence) > shown+1 {
				p.line(fmt.Sprintf("      and %d more; -v prints them", len(finding.Evidence)-shown))
				break
			}
			p.paragraph("      ", plain, evidence)
		}
		for _, command := range finding.Commands {
			p.line("      ", p.paint(cyan, command))
		}
		p.line()
	}
	for _, problem := range audit.Problems {
		p.paragraph(p.paint(purple, "NOT READ")+"  ", plain, located(problem.Source, problem.Message))
	}
	for _, unseen := range audit.NotJudged {
		p.paragraph(p.paint(purple, "NOT JUDGED")+"  ", plain, WhyNotJudged(unseen)+prefixed("; ", unseen.Settle))
	}
	for _, note := range audit.Notes {
		p.paragraph(p.paint(faint, "note")+"  ", plain, located(note.Source, note.Message))
	}
	if len(audit.Problems)+len(audit.NotJudged)+len(audit.Notes) > 0 {
		p.line()
	}
	p.paragraph("", bold, fmt.Sprintf("%s, from %s and %s.", Count(warnings, "warning"), Count(len(audit.Holders), "grant"), Count(audit.Workloads, "workload")))
	p.paragraph("", plain, "Judged against "+Against(&result.Report{Policy: audit.Policy})+". Nothing was changed.")
	return p.Flush()
}

// holders prints a table for each SCC. What OpenShift ships takes one line, unless Full.
func (p *page) holders(all []result.Holder) {
	for len(all) > 0 {
		name := all[0].SCC
		end := slices.IndexFunc(all, func(h result.Holder) bool { return h.SCC != name })
		if end < 0 {
			end = len(all)
		}
		if name == result.EverySCC {
			name = "every SCC"
		}
		p.line(p.paint(bold, name))
		var shipped []string
		width := 0
		for _, holder := range all[:end] {
			if !holder.Default || p.Full {
				width = max(width, len(holder.Subject))
			}
		}
		for _, holder := range all[:end] {
			if holder.Default && !p.Full {
				shipped = append(shipped, holder.Subject)
				continue
			}
			p.line("  ", p.paint(plain, fmt.Sprintf("%-*s", width, holder.Subject)), "  ", p.paint(faint, holder.Via))
		}
		if len(shipped) > 0 {
			p.paragraph("  ", faint, "as shipped: "+strings.Join(shipped, ", "))
		}
		all = all[end:]
	}
	p.line()
}
