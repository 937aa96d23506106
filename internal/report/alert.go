package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/result"
)

// alert is one thing for a forge to show at a line of a file. A finding that the gate lets pass comes as an objection with no effect.
type alert struct {
	*result.Objection
	text        string
	file        string // from the top of the repository
	fingerprint string // unique in the report
	about       *result.Result
	title       string // of that result
}

// alerts leaves out findings that are mere information. The most pressing come first.
func alerts(report *result.Report, repository string) []alert {
	each, rest := standings(report)
	var all []alert
	for i, title := range report.Titles() {
		all = append(all, alertsOf(&report.Results[i], title, each[i])...)
	}
	for _, o := range rest.objections {
		all = append(all, alert{Objection: o, text: objectionText(o)})
	}
	for i := range rest.gate.Waivers {
		if waiver := &rest.gate.Waivers[i]; waiver.State == result.Expired {
			expired := &result.Objection{Check: gate.ExpiredWaiver, Source: waiver.Source, Fingerprint: gate.ExpiredWaiver}
			all = append(all, alert{Objection: expired, text: waiverText(waiver)})
		}
	}
	repeats := map[string]int{}
	for i := range all {
		a := &all[i]
		repeats[a.Fingerprint]++
		a.file, a.fingerprint = a.locate(repository), fmt.Sprintf("%s:%d", a.Fingerprint, repeats[a.Fingerprint])
		a.text += prefixed("\nIt is ", excuse(rest.gate, a.Objection)) + prefixed("\nTo settle it: ", a.Settle) + prefixed("\nTo waive it: ", a.Waive)
	}
	slices.SortStableFunc(all, func(a, b alert) int { return cmp.Compare(a.weight(), b.weight()) })
	return all
}

func alertsOf(r *result.Result, title string, s standing) (all []alert) {
	summary := fmt.Sprintf("Verdict: %s; %s.", r.Verdict, strings.Join(append([]string{Trust(r.Basis)}, NotSeen(r)...), "; "))
	for i := range r.Findings {
		finding := &r.Findings[i]
		o := &result.Objection{Check: finding.Rule, Source: cmp.Or(finding.Source, r.Source), Fingerprint: gate.Fingerprint(r, finding)}
		if at := slices.IndexFunc(s.objections, func(o *result.Objection) bool { return o.Finding != nil && *o.Finding == i }); at >= 0 {
			o = s.objections[at]
		} else if finding.Verdict == "" {
			continue
		}
		lines := slices.Concat([]string{title + ": " + finding.Message + "."}, finding.Evidence, []string{summary})
		if best := result.Choose(r.Remedies, ""); best != nil {
			lines = append(lines, fmt.Sprintf("Fix: %s (%s).", best.Summary, Cost(best)))
		}
		all = append(all, alert{Objection: o, text: strings.Join(lines, "\n"), about: r, title: title})
	}
	for _, o := range s.objections {
		if o.Finding == nil {
			all = append(all, alert{Objection: o, text: title + ": " + o.Message + ".\n" + summary, about: r, title: title})
		}
	}
	return all
}

// weight is how much an alert matters.
type weight int

const (
	failing    weight = iota // it fails the gate
	unfinished               // it leaves the gate incomplete
	tolerated                // the limits let it pass
	excused
)

func (a *alert) weight() weight {
	switch {
	case !a.Stands():
		return excused
	case a.Effect == result.Failed:
		return failing
	case a.Effect == result.Incomplete:
		return unfinished
	}
	return tolerated
}

// locate gives a path from the top of the repository. A forge refuses an alert
// without one, so what has no file, such as an image, gets a path made of its name.
func (a *alert) locate(repository string) string {
	file, subject := a.Source.File, a.Subject
	if a.about != nil {
		subject = a.about.Title()
	}
	if file == "" || file == "-" {
		file = cmp.Or(strings.NewReplacer(" ", "/", ":", "/").Replace(subject), "sccfit")
	} else if absolute, err := filepath.Abs(file); err == nil && repository != "" {
		if relative, err := filepath.Rel(repository, absolute); err == nil {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

// describeRule allows for an id from a report that a later release saved.
func describeRule(id string) *rules.Rule {
	return cmp.Or(gate.Describe(id), &rules.Rule{ID: id, Summary: id, Cause: "This release of sccfit does not know the rule.", Fix: "Upgrade sccfit."})
}
