package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

func writeText(out io.Writer, report *result.Report, style Style) error {
	p := newPage(out, style)
	manyNamespaces := slices.ContainsFunc(report.Results, func(r result.Result) bool { return r.Namespace != report.Results[0].Namespace })
	each, rest := standings(report)
	estate := report.IsEstate()
	var healthy []*result.Result
	for i := range report.Results {
		r := &report.Results[i]
		if len(report.Results) > 1 && !p.Full && needsNoAttention(r, each[i]) {
			healthy = append(healthy, r)
			continue
		}
		p.heading(r, manyNamespaces)
		if owner := whose(r.Provenance); estate && owner != "" {
			p.paragraph("  ", faint, owner)
		}
		p.body(r)
		p.excuses(each[i])
		p.line()
	}
	for _, r := range healthy {
		p.heading(r, manyNamespaces, inBrief(r, estate))
	}
	if len(healthy) > 0 {
		p.line()
	}
	for _, problem := range report.Problems {
		p.paragraph(p.paint(purple, strings.ToUpper(ProblemLabel(problem)))+"  ", plain, located(problem.Source, problem.Message))
	}
	for _, note := range report.Notes {
		p.paragraph(p.paint(faint, "note")+"  ", plain, located(note.Source, note.Message))
	}
	if len(report.Problems)+len(report.Notes) > 0 {
		p.line()
	}
	p.gateTerms(rest)
	p.layers(report.Layers)
	p.summary(report)
	return p.Flush()
}

// needsNoAttention reports whether a workload runs with no privilege, and there is nothing more to say of it.
func needsNoAttention(r *result.Result, s standing) bool {
	return r.Verdict.Severity() == result.Info && r.Privilege == result.Restricted && r.Trial == nil && len(s.objections)+len(r.Remedies)+len(r.Data) == 0 &&
		!slices.ContainsFunc(r.Findings, func(f result.Finding) bool { return f.Rule != overridden })
}

// inBrief gives "by restricted-v2 as 1000680000:0, not run".
func inBrief(r *result.Result, estate bool) string {
	text := strings.TrimPrefix(Outcome(r), "admitted ")
	if r.Verdict == result.Ready {
		text += ", " + howFarSeen[r.Basis]
	}
	if estate {
		text += prefixed("; ", whose(r.Provenance))
	}
	return text + prefixed("; ", otherPlaces(r))
}

// ProblemLabel says what kind of problem it is.
func ProblemLabel(problem result.Problem) string {
	if problem.Mistake {
		return "mistake"
	}
	return "not read"
}

func located(source result.Source, message string) string {
	if source.File == "" {
		return message
	}
	return source.String() + ": " + message
}

func (p *page) heading(r *result.Result, withNamespace bool, more ...string) {
	title, where := r.Title(), place(r.Source)
	if withNamespace {
		title += " in " + r.Namespace
	}
	if r.Kind == result.KindDockerfile {
		where = ""
	}
	if r.Published != nil {
		where = alsoKnownAs(r.Published)
	}
	p.line(p.paint(verdictInk[r.Verdict], strings.ToUpper(string(r.Verdict))), "  ", p.paint(bold, title), "   ", p.paint(faint, strings.Join(append([]string{where}, more...), "   ")))
}

// whose gives "in git.example/shop/web, owned by @shop/web".
func whose(p result.Provenance) string {
	return strings.TrimPrefix(prefixed("in ", p.Repository)+prefixed(", owned by ", p.Owner), ", ")
}

// place gives "base/web.yaml:3 (overlay prod)".
func place(at result.Source) string {
	if at.Via == "" {
		return at.String()
	}
	return at.String() + " (" + at.Via + ")"
}

// otherPlaces words where a workload's copies are, or gives "". A rendering of the same lines is named alone.
func otherPlaces(r *result.Result) string {
	var places []string
	for _, at := range r.AlsoAt {
		if at.String() == r.Source.String() && at.Via != "" {
			places = append(places, at.Via)
		} else {
			places = append(places, place(at))
		}
	}
	return prefixed("the same in ", strings.Join(places, ", "))
}

// overridden is the rule whose finding reads best as part of the outcome.
const overridden = "user-overridden"

func (p *page) body(r *result.Result) {
	outcome, findings := Outcome(r), r.Findings
	if i := slices.IndexFunc(findings, func(f result.Finding) bool { return f.Rule == overridden }); i >= 0 && len(r.Containers) == 1 && r.Containers[0].ImageUser != nil {
		outcome += "; the image's USER " + *r.Containers[0].ImageUser + " is overridden"
		findings = slices.Delete(slices.Clone(findings), i, i+1)
	}
	if len(r.AlsoAt) > 0 {
		p.paragraph("  ", faint, otherPlaces(r))
	}
	p.paragraph("  ", plain, outcome)
	if r.Privilege != result.Restricted {
		p.paragraph("  ", plain, fmt.Sprintf("privilege: %s, as %s", r.Privilege, r.PrivilegeReason))
	}
	if r.Admission.Admitted {
		p.paragraph("  ", faint, Trust(r.Basis))
		for _, line := range NotSeen(r) {
			p.paragraph("    ", faint, line)
		}
	}
	p.trial(r.Trial)
	if len(findings) > 0 {
		p.line()
	}
	for _, finding := range findings {
		p.finding(r, finding)
	}
	p.jobs(r.Data)
	p.remedies(r)
}

func (p *page) finding(r *result.Result, finding result.Finding) {
	message, with := finding.Message, bold
	if len(r.Containers) > 1 && finding.Container != "" {
		message = finding.Container + ": " + message
	}
	if finding.Severity == result.Info {
		message, with = "note: "+message, plain
	}
	p.tagged("  ", with, message, finding.Rule)

	if finding.Verdict == result.Rejected && finding.Field != "" {
		place := finding.Field
		if finding.Source.File != "" {
			place = finding.Source.String() + ": " + place
		}
		p.paragraph("    ", plain, strings.Join(append([]string{place}, finding.Evidence...), ", "))
		return
	}
	steps := finding.Steps
	if len(steps) > 1 && steps[0].File == "" {
		steps = steps[1:] // the container's command, which every finding would repeat
	}
	for _, step := range steps {
		p.paragraph("    ", cyan, Step(step))
	}
	for _, evidence := range finding.Evidence {
		p.paragraph("    ", plain, evidence)
	}
	if finding.Log != "" {
		p.paragraph("    "+p.paint(faint, finding.LogLabel()), faint, finding.Log)
	}
}

func (p *page) summary(report *result.Report) {
	counts := report.Counts()
	var tally []string
	for _, verdict := range result.Verdicts {
		if n := counts[verdict]; n > 0 {
			tally = append(tally, p.paint(verdictInk[verdict], fmt.Sprintf("%d %s", n, verdict)))
		}
	}
	places := 0
	for i := range report.Results {
		places += 1 + len(report.Results[i].AlsoAt)
	}
	total := Count(len(report.Results), noun(report))
	if places > len(report.Results) {
		total += fmt.Sprintf(" in %d places", places)
	}
	p.line(p.paint(bold, total), prefixed(": ", strings.Join(tally, ", ")), readiness(report))
	p.paragraph("", plain, "Judged against "+Against(report)+".")
	if p.FixCommand != "" && slices.ContainsFunc(report.Results, func(r result.Result) bool { return len(r.Remedies) > 0 }) {
		p.line("See the fixes as a diff: ", p.paint(cyan, p.FixCommand))
	}
	if report.Gate != nil {
		p.closing(report)
	}
}
