package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

// GitHub refuses an upload that goes beyond these.
const (
	mostSARIFResults   = 25_000
	longestDescription = 1024
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

var sarifLevels = []string{"error", "warning", "note"}

// sarifWriter gathers a run. Findings that are mere information are left out, as each would be an alert.
type sarifWriter struct {
	run        sarifRun
	gate       *result.Gate
	repository string
	repeats    map[string]int // by fingerprint
}

func writeSARIF(out io.Writer, report *result.Report, style Style) error {
	each, rest := standings(report)
	w := &sarifWriter{gate: rest.gate, repository: style.Repository, repeats: map[string]int{}}
	w.run.Tool.Driver = sarifDriver{Name: "sccfit", Version: style.Version, Rules: []sarifRule{}}
	w.run.Results, w.run.Invocations = []sarifResult{}, []sarifInvocation{{Successful: true}}
	w.run.Properties = sarifSummary{Gate: w.gate.Status, Against: Against(report), Workloads: []sarifWorkload{}, Waivers: w.gate.Waivers}

	for i, title := range report.Titles() {
		w.addWorkload(&report.Results[i], title, each[i])
	}
	for _, o := range rest.objections {
		w.add(o, o.Subject, objectionText(o), nil)
	}
	for i := range w.gate.Waivers {
		if waiver := &w.gate.Waivers[i]; waiver.State == result.Expired {
			w.add(&result.Objection{Check: expiredWaiver, Source: waiver.Source, Fingerprint: expiredWaiver}, "", waiverText(waiver), nil)
		}
	}
	for _, sentence := range terms(w.gate) {
		w.notify("note", sentence)
	}
	for _, note := range report.Notes {
		w.notify("note", located(note.Source, note.Message))
	}
	slices.SortStableFunc(w.run.Results, func(a, b sarifResult) int {
		return slices.Index(sarifLevels, a.Level) - slices.Index(sarifLevels, b.Level)
	})
	if more := len(w.run.Results) - mostSARIFResults; more > 0 {
		w.run.Results = w.run.Results[:mostSARIFResults]
		w.notify("warning", fmt.Sprintf("the %d least pressing results are left out, to stay within GitHub's limit", more))
	}
	return encodeJSON(out, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{w.run}})
}

func (w *sarifWriter) addWorkload(r *result.Result, title string, s standing) {
	about := sarifWorkload{Workload: title, Namespace: r.Namespace, Verdict: r.Verdict, Basis: r.Basis, Privilege: r.Privilege}
	w.run.Properties.Workloads = append(w.run.Properties.Workloads, about)
	summary := fmt.Sprintf("Verdict: %s; %s.", r.Verdict, strings.Join(append([]string{Trust(r.Basis)}, NotSeen(r)...), "; "))

	for i := range r.Findings {
		finding := &r.Findings[i]
		if finding.Verdict == "" {
			continue
		}
		o := &result.Objection{Check: finding.Rule, Source: cmp.Or(finding.Source, r.Source), Fingerprint: gate.Fingerprint(r, finding)}
		if at := slices.IndexFunc(s.objections, func(o *result.Objection) bool { return o.Finding != nil && *o.Finding == i }); at >= 0 {
			o = s.objections[at]
		}
		lines := slices.Concat([]string{title + ": " + finding.Message + "."}, finding.Evidence, []string{summary})
		if len(r.Remedies) > 0 {
			lines = append(lines, fmt.Sprintf("Fix: %s (%s).", r.Remedies[0].Summary, Cost(&r.Remedies[0])))
		}
		w.add(o, r.Title(), strings.Join(lines, "\n"), &about)
	}
	for _, o := range s.objections {
		if o.Finding == nil {
			w.add(o, r.Title(), title+": "+o.Message+".\n"+summary, &about)
		}
	}
}

// add makes only what fails the gate an error, so that code scanning blocks exactly
// when the gate does. A finding that the gate lets pass comes as an objection with no effect.
func (w *sarifWriter) add(o *result.Objection, subject, text string, about *sarifWorkload) {
	alert := sarifResult{RuleID: o.Check, RuleIndex: w.rule(o.Check), Level: "warning", Properties: about}
	switch why := excuse(w.gate, o); {
	case why != "":
		alert.Level, text = "note", text+"\nIt is "+why // GitHub does not read suppressions
	case o.Effect == result.Failed:
		alert.Level = "error"
	}
	switch {
	case o.Waiver != nil:
		alert.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted", Justification: excuse(w.gate, o)}}
	case o.InBaseline:
		alert.BaselineState = "unchanged"
	case w.gate.Baseline != nil && o.Effect == result.Failed:
		alert.BaselineState = "new"
	}
	w.repeats[o.Fingerprint]++
	alert.Fingerprints.Line = fmt.Sprintf("%s:%d", o.Fingerprint, w.repeats[o.Fingerprint])
	alert.Message, alert.Locations = sarifMessage(text), []sarifLocation{w.locate(o.Source, subject)}
	w.run.Results = append(w.run.Results, alert)
}

func (w *sarifWriter) rule(id string) int {
	known := &w.run.Tool.Driver.Rules
	if i := slices.IndexFunc(*known, func(rule sarifRule) bool { return rule.ID == id }); i >= 0 {
		return i
	}
	rule := describeRule(id)
	*known = append(*known, sarifRule{
		ID: id, Short: sarifText{clip(rule.Summary, longestDescription)}, Full: sarifText{clip(rule.Cause, longestDescription)},
		Help: sarifText{rule.Cause + "\n\n" + rule.Cure},
	})
	return len(*known) - 1
}

func (w *sarifWriter) notify(level, text string) {
	invocation := &w.run.Invocations[0]
	invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(text)})
}

// In a message, [text](target) is a link.
var sarifEscapes = strings.NewReplacer(`](`, `] (`)

func sarifMessage(text string) sarifText {
	return sarifText{sarifEscapes.Replace(printable.Text(text))}
}

// locate gives a path from the top of the repository. GitHub refuses a result
// without one, so what has no file, such as an image, gets a path made of its name.
func (w *sarifWriter) locate(source result.Source, subject string) sarifLocation {
	file := source.File
	if file == "" || file == "-" {
		file = cmp.Or(strings.NewReplacer(" ", "/", ":", "/").Replace(subject), "sccfit")
	} else if absolute, err := filepath.Abs(file); err == nil && w.repository != "" {
		if relative, err := filepath.Rel(w.repository, absolute); err == nil {
			file = relative
		}
	}
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(filepath.Clean(file))}).String()
	location.Physical.Region.StartLine = max(source.Line, 1)
	return location
}
