package report

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// GitHub refuses an upload that goes beyond these.
const (
	mostSARIFResults   = 25_000
	longestDescription = 1024
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// Only what fails the gate is an error. What is excused is a note, since GitHub does not read suppressions.
var sarifLevels = map[weight]string{failing: "error", unfinished: "warning", tolerated: "warning", excused: "note"}

type sarifWriter struct {
	run  sarifRun
	gate *result.Gate
}

func writeSARIF(out io.Writer, report *result.Report, style Style) error {
	w := &sarifWriter{gate: gateOf(report)}
	w.run.Tool.Driver = sarifDriver{Name: "sccfit", Version: style.Version, Rules: []sarifRule{}}
	w.run.Results, w.run.Invocations = []sarifResult{}, []sarifInvocation{{Successful: true}}
	w.run.Properties = sarifSummary{Gate: w.gate.Status, Against: Against(report), Workloads: []sarifWorkload{}, Waivers: w.gate.Waivers, Coverage: report.Coverage}
	for i, title := range report.Titles() {
		w.run.Properties.Workloads = append(w.run.Properties.Workloads, *aboutWorkload(&report.Results[i], title))
	}
	all := alerts(report, style.Repository)
	for _, a := range all[:min(len(all), mostSARIFResults)] {
		w.add(a)
	}
	if more := len(all) - mostSARIFResults; more > 0 {
		w.notify("warning", fmt.Sprintf("the %d least pressing results are left out, to stay within GitHub's limit", more))
	}
	for _, note := range report.Notes {
		w.notify("note", located(note.Source, note.Message))
	}
	for _, sentence := range slices.Concat(terms(w.gate), progress(report), leftOut(report.Coverage), []string{ClosingOf(report).Headline}) {
		w.notify("note", sentence)
	}
	return encodeJSON(out, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{w.run}})
}

func aboutWorkload(r *result.Result, title string) *sarifWorkload {
	if r == nil {
		return nil
	}
	return &sarifWorkload{Workload: title, Namespace: r.Namespace, Verdict: r.Verdict, Basis: r.Basis, Privilege: r.Privilege}
}

func (w *sarifWriter) add(a alert) {
	added := sarifResult{
		RuleID: a.Check, RuleIndex: w.rule(a.Check), Level: sarifLevels[a.weight()], Message: sarifMessage(a.text),
		Properties: aboutWorkload(a.about, a.title), Suppressions: []sarifSuppression{}, // on every result, or on none
	}
	switch {
	case a.Waiver != nil:
		added.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted", Justification: excuse(w.gate, a.Objection)}}
	case a.InBaseline:
		added.BaselineState = "unchanged"
	case w.gate.Baseline != nil && a.Effect == result.Failed:
		added.BaselineState = "new"
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = (&url.URL{Path: a.file}).String(), max(a.Source.Line, 1)
	added.Fingerprints.Line, added.Locations = a.fingerprint, []sarifLocation{location}
	w.run.Results = append(w.run.Results, added)
}

func (w *sarifWriter) rule(id string) int {
	known := &w.run.Tool.Driver.Rules
	if i := slices.IndexFunc(*known, func(rule sarifRule) bool { return rule.ID == id }); i >= 0 {
		return i
	}
	rule := describeRule(id)
	*known = append(*known, sarifRule{
		ID: id, Short: sarifText{clip(rule.Summary, longestDescription)}, Full: sarifText{clip(rule.Cause, longestDescription)},
		Help: sarifText{rule.Cause + "\n\n" + rule.Fix},
	})
	return len(*known) - 1
}

func (w *sarifWriter) notify(level, text string) {
	invocation := &w.run.Invocations[0]
	invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(text)})
}

// In a message, [text](target) is a link, and {0} is a placeholder.
var sarifEscapes = strings.NewReplacer(`](`, `] (`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText {
	return sarifText{sarifEscapes.Replace(printable.Text(text))}
}
