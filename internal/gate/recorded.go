package gate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sccfit/sccfit/internal/result"
)

// Recorded returns the limits under which saved reports were gated, so that their merger is gated alike
// without the config files or the baseline at hand. Each run keeps its own terms and waivers: Recorded
// renumbers what is in the reports to say which. files names them.
func Recorded(files []string, reports []*result.Report) Limits {
	var limits Limits
	var distinct []*result.Gate
	var offsets []int
	memory := &remembered{excused: map[string]bool{}}
	for i, report := range reports {
		gate := cmp.Or(report.Gate, &result.Gate{Terms: Default})
		alike := slices.IndexFunc(distinct, func(other *result.Gate) bool { return sameTerms(gate, other) })
		if alike < 0 {
			alike, distinct, offsets = len(distinct), append(distinct, gate), append(offsets, len(limits.Terms))
			limits.add(gate, files[i])
		}
		renumber(report, offsets[alike])
		if gate.Baseline != nil {
			limits.Baseline = memory
		}
		memory.add(report, gate)
		for _, o := range gate.Objections {
			if o.Check == result.CheckEmpty && len(reports) > 1 {
				o.Subject = cmp.Or(o.Subject, files[i])
			}
			if o.Check == result.CheckEmpty && o.Subject != "" {
				limits.carried = append(limits.carried, o)
			}
		}
	}
	if len(distinct) == 1 { // there is nothing to tell apart
		limits.Terms = append([]result.Terms{distinct[0].Terms}, distinct[0].MoreTerms...)
	}
	return limits
}

func sameTerms(a, b *result.Gate) bool {
	return reflect.DeepEqual(a.Terms, b.Terms) && reflect.DeepEqual(a.MoreTerms, b.MoreTerms) &&
		slices.EqualFunc(a.Waivers, b.Waivers, func(x, y result.Waiver) bool {
			return scope(x) == scope(y) && x.Expires == y.Expires && x.Terms == y.Terms
		})
}

func (l *Limits) add(gate *result.Gate, file string) {
	offset := len(l.Terms)
	for i := range len(gate.MoreTerms) + 1 {
		terms := *gate.TermsAt(i)
		terms.Run, terms.WaiversOf = cmp.Or(terms.Run, file), terms.WaiversOf+offset
		l.Terms = append(l.Terms, terms)
	}
	for _, waiver := range gate.Waivers {
		waiver.Terms += offset
		l.Waivers = append(l.Waivers, waiver)
	}
}

func renumber(report *result.Report, offset int) {
	for i := range report.Results {
		report.Results[i].Terms += offset
	}
	for i := range report.Grants {
		report.Grants[i].Terms += offset
	}
	for i := range report.Problems {
		report.Problems[i].Terms += offset
	}
	for i := range report.Coverage.NotJudged {
		report.Coverage.NotJudged[i].Terms += offset
	}
}

// remembered is what comparisons with a baseline came to.
type remembered struct {
	baseline *result.Baseline
	excused  map[string]bool // by key
	raised   []objection
}

// keys names each objection by what it is about. An earlier release may have made other fingerprints.
func keys(report *result.Report, objections []result.Objection) []string {
	all, seen := make([]string, len(objections)), map[string]int{}
	for i, o := range objections {
		key := o.Check + "\x00" + o.Subject
		if o.Result != nil {
			r := &report.Results[*o.Result]
			key = fmt.Sprint(o.Check, "\x00", identity(r), "\x00", r.Terms)
		}
		seen[key]++
		all[i] = fmt.Sprint(key, "\x00", seen[key])
	}
	return all
}

func (m *remembered) add(report *result.Report, gate *result.Gate) {
	if was := gate.Baseline; was != nil && m.baseline == nil {
		m.baseline = &result.Baseline{File: was.File, Gone: slices.Clone(was.Gone)}
	} else if was != nil { // what one part of a run did not judge, another may have
		m.baseline.Gone = slices.DeleteFunc(m.baseline.Gone, func(title string) bool { return !slices.Contains(was.Gone, title) })
	}
	if was := gate.Baseline; was != nil {
		m.baseline.Mended, m.baseline.New = append(m.baseline.Mended, was.Mended...), append(m.baseline.New, was.New...)
	}
	for i, key := range keys(report, gate.Objections) {
		o := gate.Objections[i]
		excused, seen := m.excused[key]
		if m.excused[key] = o.InBaseline && (excused || !seen); o.Check == result.CheckLoosened && !seen {
			m.raised = append(m.raised, objection{Objection: o})
		}
	}
}

func (m *remembered) excuse(objections []objection, report *result.Report, gate *result.Gate, _ time.Time) []objection {
	gate.Baseline = m.baseline
	plain := make([]result.Objection, len(objections))
	for i := range objections {
		plain[i] = objections[i].Objection
	}
	for i, key := range keys(report, plain) {
		objections[i].InBaseline = m.excused[key]
	}
	return append(objections, m.raised...)
}
