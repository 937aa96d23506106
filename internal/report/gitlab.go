package report

import (
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// qualityIssue is an item of GitLab's code-quality report.
type qualityIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var qualitySeverities = map[weight]string{failing: "critical", unfinished: "major", tolerated: "minor", excused: "info"}

var oneLine = strings.NewReplacer(".\n", ". ", "\n", ". ")

// writeGitLab writes a code-quality report. That is a bare list, so what was left out comes as its last item.
func writeGitLab(out io.Writer, report *result.Report, style Style) error {
	all := alerts(report, style.Repository)
	if sentences := leftOut(report.Coverage); len(report.Coverage.Excluded) > 0 {
		const check = "coverage"
		all = append(all, alert{Objection: &result.Objection{Check: check, InBaseline: true}, text: strings.Join(sentences, " "), file: ".sccfit.yaml", fingerprint: check})
	}
	if sentences := progress(report); len(sentences) > 0 {
		const check = "baseline"
		all = append(all, alert{Objection: &result.Objection{Check: check, InBaseline: true}, text: strings.Join(sentences, " "), file: report.Gate.Baseline.File, fingerprint: check})
	}
	issues := make([]qualityIssue, len(all))
	for i, a := range all {
		issues[i] = qualityIssue{
			Description: printable.Line(oneLine.Replace(a.text)), Check: a.Check, Fingerprint: a.fingerprint, Severity: qualitySeverities[a.weight()],
		}
		issues[i].Location.Path, issues[i].Location.Lines.Begin = a.file, max(a.Source.Line, 1)
	}
	return encodeJSON(out, issues)
}
