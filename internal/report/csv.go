package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// writeRows writes CSV in which no cell is a formula. A spreadsheet runs one that starts with any of =+-@, and shows it as text after an apostrophe.
func writeRows(out io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = strings.TrimSpace(printable.Line(cell)); strings.IndexAny(row[i], "=+-@＝＋－＠") == 0 {
				row[i] = "'" + row[i]
			}
			// Where the list separator is a semicolon, a spreadsheet starts a new cell at one.
			row[i] = afterSemicolon.Replace(row[i])
		}
	}
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	return writer.WriteAll(rows)
}

var afterSemicolon = strings.NewReplacer(";=", "; '=", ";+", "; '+", ";-", "; '-", ";@", "; '@")

// writeCSV writes a row for each workload, and then for each other thing that the gate objects to.
func writeCSV(out io.Writer, report *result.Report, _ Style) error {
	rows := [][]string{strings.Fields("repository commit owner namespace kind name file line via verdict basis privilege scc gate since_baseline rules problem fix_kind fix images digests")}
	each, rest := standings(report)
	baseline := rest.gate.Baseline
	for i, title := range report.Titles() {
		r := &report.Results[i]
		var rules, problems, images, digests []string
		for _, finding := range r.Findings {
			if finding.Verdict != "" {
				rules, problems = append(rules, finding.Rule), append(problems, finding.Message)
			}
		}
		for _, c := range r.Containers {
			images, digests = append(images, c.Image), append(digests, c.Digest)
		}
		since, fix := "", result.Choose(r.Remedies, "")
		if baseline != nil && slices.Contains(baseline.Mended, title) {
			since = "mended"
		} else if baseline != nil && slices.Contains(baseline.New, title) {
			since = "new"
		}
		if fix == nil {
			fix = &result.Remedy{}
		}
		rows = append(rows, []string{
			r.Repository, r.Commit, r.Owner, r.Namespace, r.Kind, r.Name, r.Source.File, lineOf(r.Source), r.Source.Via,
			string(r.Verdict), string(r.Basis), string(r.Privilege), r.Admission.SCC, each[i].word(), since,
			strings.Join(slices.Compact(rules), " "), strings.Join(problems, "; "), string(fix.Kind), fix.Summary, strings.Join(images, " "), strings.Join(digests, " "),
		})
	}
	for _, o := range rest.objections {
		kind, name, _ := strings.Cut(o.Subject, "/")
		if o.Subject == o.Source.String() {
			kind, name = "", ""
		}
		word := standing{rest.gate, []*result.Objection{o}}.word()
		rows = append(rows, []string{
			o.Repository, o.Commit, o.Owner, "", kind, name, o.Source.File, lineOf(o.Source), o.Source.Via, "", "", "", "", word, "", o.Check, o.Message, "", o.Settle, "", "",
		})
	}
	return writeRows(out, rows)
}

func lineOf(at result.Source) string {
	if at.Line == 0 {
		return ""
	}
	return strconv.Itoa(at.Line)
}
