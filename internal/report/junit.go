package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/result"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTally
	Suites []*junitSuite `xml:"testsuite"`
	names  map[string]int
}

type junitTally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitTally
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  *junitOutcome `xml:"system-out"`
}

type junitOutcome struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// writeJUnit makes a suite of each namespace, and a case of each workload. The
// cases follow the gate: what fails it is a failure, what was not read is an
// error, and what is excused is skipped.
func writeJUnit(out io.Writer, report *result.Report, style Style) error {
	all := junitSuites{junitTally: junitTally{Name: "sccfit"}, names: map[string]int{}}
	each, rest := standings(report)
	for i, title := range report.Titles() {
		r := &report.Results[i]
		text := "verdict: " + string(r.Verdict) + "; basis: " + string(r.Basis) + "\n" + details(r, each[i], style.Full)
		all.add(newCase(r.Namespace, title, r.Source, each[i], text))
	}

	const gateSuite = "sccfit gate" // no namespace has a space
	for _, o := range rest.objections {
		all.add(newCase(gateSuite, o.Check+prefixed(" ", o.Subject), o.Source, standing{rest.gate, []*result.Objection{o}}, objectionText(o)+prefixed("; ", o.Settle)+prefixed("\n", o.Waive)))
	}
	for i := range rest.gate.Waivers {
		waiver := &rest.gate.Waivers[i]
		c := newCase(gateSuite, "waiver of "+waiverScope(waiver), waiver.Source, standing{}, waiverText(waiver))
		c.Skipped = &junitOutcome{Message: junitText(waiverState(waiver) + ": " + waiver.Reason)}
		all.add(c)
	}
	about := append([]string{"Judged against " + Against(report) + "."}, terms(rest.gate)...)
	for _, note := range report.Notes {
		about = append(about, "note: "+located(note.Source, note.Message))
	}
	about = append(about, ClosingOf(report).Lines()...)
	all.add(newCase(gateSuite, "terms", result.Source{}, standing{}, strings.Join(about, "\n")))
	slices.SortFunc(all.Suites, func(a, b *junitSuite) int { return cmp.Compare(a.Name, b.Name) })

	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(out, xml.Header+string(data)+"\n")
	}
	return err
}

func newCase(suite, name string, source result.Source, s standing, text string) junitCase {
	c := junitCase{Name: junitText(name), Class: junitText(suite), File: junitText(source.File)}
	told, status := &junitOutcome{Text: junitText(text)}, s.status()
	if i := slices.IndexFunc(s.objections, func(o *result.Objection) bool { return o.Stands() && o.Effect == status }); i >= 0 {
		told.Message = junitText(s.objections[i].Message)
	}
	switch status {
	case result.Failed:
		c.Failure = told
	case result.Incomplete:
		c.Error = told
	case result.Passed:
		if c.Output = told; len(s.objections) > 0 {
			c.Skipped = &junitOutcome{Message: junitText(strings.Join(s.excuses(), "; "))}
		}
	}
	return c
}

// Jenkins and GitLab publish the file that [[ATTACHMENT|PATH]] names, and XML has no way to write the last two.
var junitEscapes = strings.NewReplacer("[[ATTACHMENT|", "[ [ATTACHMENT|", "\ufffe", "\ufffd", "\uffff", "\ufffd")

func junitText(text string) string { return junitEscapes.Replace(printable.Text(text)) }

func (all *junitSuites) add(c junitCase) {
	i := slices.IndexFunc(all.Suites, func(suite *junitSuite) bool { return suite.Name == c.Class })
	if i < 0 {
		i, all.Suites = len(all.Suites), append(all.Suites, &junitSuite{junitTally: junitTally{Name: c.Class}})
	}
	// GitLab keeps only one case of each name.
	if all.names[c.Class+"\n"+c.Name]++; all.names[c.Class+"\n"+c.Name] > 1 {
		c.Name = fmt.Sprintf("%s (%d)", c.Name, all.names[c.Class+"\n"+c.Name])
	}
	all.Suites[i].Cases = append(all.Suites[i].Cases, c)
	all.Suites[i].count(c)
	all.count(c)
}

func (t *junitTally) count(c junitCase) {
	switch t.Tests++; {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}
