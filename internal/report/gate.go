package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// standing is what the gate made of one result, or of all that is no result.
type standing struct {
	gate       *result.Gate
	objections []*result.Objection
}

// standings gives the standing of each result, and of the rest.
func standings(report *result.Report) (each []standing, rest standing) {
	rest.gate = gateOf(report)
	each = slices.Repeat([]standing{rest}, len(report.Results))
	for i := range rest.gate.Objections {
		o, of := &rest.gate.Objections[i], &rest
		if o.Result != nil {
			of = &each[*o.Result]
		}
		of.objections = append(of.objections, o)
	}
	return each, rest
}

func gateOf(report *result.Report) *result.Gate {
	if report.Gate == nil {
		return &result.Gate{}
	}
	return report.Gate
}

// status is the worst effect among the objections that stand.
func (s standing) status() result.Status {
	status := result.Passed
	for _, o := range s.objections {
		if o.Stands() && status != result.Failed {
			status = o.Effect
		}
	}
	return status
}

// word sums the standing up: "blocks", "unsettled", "waived", "in baseline" or "passes".
func (s standing) word() string {
	switch status := s.status(); {
	case status == result.Failed:
		return "blocks"
	case status == result.Incomplete:
		return "unsettled"
	case slices.ContainsFunc(s.objections, func(o *result.Objection) bool { return o.Waiver != nil }):
		return "waived"
	case len(s.objections) > 0:
		return "in baseline"
	}
	return "passes"
}

// excuses words what excuses any of the objections, each thing once.
func (s standing) excuses() []string {
	var all []string
	for _, o := range s.objections {
		if text := excuse(s.gate, o); text != "" && !slices.Contains(all, o.Check+" is "+text) {
			all = append(all, o.Check+" is "+text)
		}
	}
	return all
}

// excuse words why an objection does not count, or gives "".
func excuse(gate *result.Gate, o *result.Objection) string {
	switch {
	case o.Waiver != nil:
		waiver := &gate.Waivers[*o.Waiver]
		return "waived until " + waiver.Expires + ": " + waiver.Reason
	case o.InBaseline:
		return "in the baseline"
	}
	return ""
}

func objectionText(o *result.Objection) string {
	if o.Subject == "" {
		return o.Message
	}
	return o.Subject + ": " + o.Message
}

// waiverScope words what a waiver covers: "host-access, privilege host for DaemonSet/agent in monitoring".
func waiverScope(w *result.Waiver) string {
	if w.File != "" {
		return "what is not judged in " + w.File
	}
	allowed := slices.Clone(w.Rules)
	if w.Privilege != "" {
		allowed = append(allowed, "privilege "+string(w.Privilege))
	}
	named := slices.DeleteFunc([]string{w.Workload, prefixed("image ", w.Image), w.Grant}, func(name string) bool { return name == "" })
	return strings.Join(allowed, ", ") + " for " + strings.Join(named, ", ") + prefixed(" in ", w.Namespace)
}

// waiverState words what came of a waiver: "applied, until 2030-06-30".
func waiverState(w *result.Waiver) string {
	text := fmt.Sprintf("%s, until %s", w.State, w.Expires)
	if w.State == result.Expired {
		text = "expired on " + w.Expires
	}
	if w.New {
		text += ", new since the baseline"
	}
	return text
}

func waiverText(w *result.Waiver) string {
	return fmt.Sprintf("waiver of %s (%s): %s", waiverScope(w), waiverState(w), w.Reason) + waiverFacts(w)
}

// terms words what the gate asked, and what else shaped it, a sentence each.
func terms(gate *result.Gate) []string {
	var sentences []string
	for i := range len(gate.MoreTerms) + 1 {
		each := gate.TermsAt(i)
		if config := each.Config; config != nil && (len(config.Flags) > 0 || i > 0) {
			sentences = append(sentences, config.File+prefixed(" of ", each.Run)+" sets "+cmp.Or(strings.Join(config.Flags, " "), "no flag")+".")
		}
	}
	if baseline := gate.Baseline; baseline != nil {
		excused := 0
		for _, o := range gate.Objections {
			if o.InBaseline {
				excused++
			}
		}
		sentences = append(sentences, fmt.Sprintf("The baseline %s excuses %s.", baseline.File, Count(excused, "objection")))
	}
	return sentences
}

// progress words what has changed since the baseline, a sentence each.
func progress(report *result.Report) (sentences []string) {
	const shown = 10
	baseline := cmp.Or(gateOf(report).Baseline, &result.Baseline{})
	say := func(format string, titles []string) {
		if len(titles) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, someOf(titles, len(titles), shown)))
		}
	}
	say("Mended since the baseline: %s. Save the baseline again, or it will excuse their faults if they return.", baseline.Mended)
	say("New or worse since the baseline: %s.", baseline.New)
	say("No longer judged: %s.", baseline.Gone)
	return sentences
}

// limits words the gate's thresholds.
func limits(gate *result.Gate) string {
	text := "on privilege above " + string(gate.MaxPrivilege)
	if gate.FailOn != "" {
		text = fmt.Sprintf("on the verdict %q or worse, and %s", gate.FailOn, text)
	}
	if len(gate.MoreTerms) > 0 {
		text += ", except where a folder or a merged run has limits of its own"
	}
	return "The gate fails " + text + "."
}

func headline(status result.Status) string {
	switch status {
	case result.Passed:
		return "The gate passed"
	case result.Failed:
		return "The gate failed"
	case result.Incomplete:
		return "The gate is incomplete"
	}
	return "Not gated"
}

// details is a result as the text format gives it, without its heading.
func details(r *result.Result, s standing, full bool) string {
	var text strings.Builder
	p := newPage(&text, Style{Full: full})
	p.body(r)
	p.excuses(s)
	_ = p.Flush() // a builder takes all
	return text.String()
}

func (p *page) excuses(s standing) {
	excuses := s.excuses()
	if len(excuses) > 0 {
		p.line()
	}
	for _, text := range excuses {
		p.paragraph("  "+p.paint(yellow, "gate "), plain, text)
	}
}

// gateTerms prints all that made the gate milder than it looks.
func (p *page) gateTerms(rest standing) {
	for _, o := range rest.objections {
		text := located(o.Source, objectionText(o)) + prefixed("; ", excuse(rest.gate, o))
		if o.Check == result.CheckGrant {
			p.paragraph(p.paint(red, "GRANT")+"  ", plain, text)
		} else if !o.Stands() && o.Subject != o.Source.String() {
			p.paragraph(p.paint(purple, "NOT JUDGED")+"  ", plain, text)
		}
	}
	for i := range rest.gate.Waivers {
		waiver, with := &rest.gate.Waivers[i], plain
		if waiver.State == result.Expired {
			with = yellow
		}
		p.paragraph("", with, located(waiver.Source, waiverText(waiver)))
	}
	for _, sentence := range terms(rest.gate) {
		p.paragraph("", faint, sentence)
	}
}

// Excuses words the waivers, and all else that made the gate milder than it looks, a sentence each.
func Excuses(gate *result.Gate) []string {
	var sentences []string
	for i := range gate.Waivers {
		sentences = append(sentences, located(gate.Waivers[i].Source, waiverText(&gate.Waivers[i])))
	}
	return slices.Concat(sentences, terms(gate), []string{limits(gate)})
}

// AtGate is what the gate made of one result.
type AtGate struct {
	Word    string        // "blocks", "unsettled", "waived", "in baseline" or "passes"
	Status  result.Status // of the objections that stand
	Remarks []string      // the excuses, and the objections that the verdict does not account for
}

// EachAtGate gives that for each of a report's results.
func EachAtGate(report *result.Report) []AtGate {
	each, _ := standings(report)
	all := make([]AtGate, len(each))
	for i, s := range each {
		all[i] = AtGate{Word: s.word(), Status: s.status(), Remarks: s.excuses()}
		for _, o := range s.objections {
			if o.Stands() && (o.Finding == nil || report.Results[i].Findings[*o.Finding].Verdict == "") {
				all[i].Remarks = append(all[i].Remarks, o.Message)
			}
		}
	}
	return all
}
