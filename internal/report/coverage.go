package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/result"
)

// Closing is what every format ends with: the decision, and all that the run did not see.
type Closing struct {
	Headline string   // "The gate is incomplete: 1 thing was not judged."
	Stops    []Stop   // what leaves the gate incomplete, whether or not something failed too
	Failures []Stop   // what fails it
	Progress []string // since the baseline, a sentence each
	LeftOut  []string // a sentence each
}

// Stop is one workload, grant or file that keeps the gate from passing.
type Stop struct {
	Subject, Place, Check string
	Text, Settle          string
	Waiver                string // to paste, if one can excuse it
	Config                string // the file to paste them in
}

// ClosingOf words the end of a report that has been through the gate.
func ClosingOf(report *result.Report) Closing {
	gate := gateOf(report)
	c := Closing{Progress: progress(report), LeftOut: leftOut(report.Coverage)}
	type topic struct {
		result int
		effect result.Status
	}
	told, verdicts, things, mistakes := map[topic]bool{}, map[result.Verdict]int{}, 0, 0
	for i := range gate.Objections {
		o, list := &gate.Objections[i], &c.Stops
		if !o.Stands() {
			continue
		} else if o.Effect == result.Failed {
			list = &c.Failures
		}
		if o.Result != nil {
			if told[topic{*o.Result, o.Effect}] {
				continue
			}
			told[topic{*o.Result, o.Effect}] = true
		}
		*list = append(*list, stopOf(gate, o))
		switch {
		case o.Effect == result.Failed, o.Check == result.CheckEmpty:
		case o.Result != nil && o.Finding != nil && report.Results[*o.Result].Findings[*o.Finding].Verdict == result.AtRisk:
			verdicts[result.AtRisk]++
		case o.Result != nil:
			verdicts[result.Unknown]++
		case o.Check == result.CheckMistake:
			mistakes++
		default:
			things++
		}
	}
	counts := slices.DeleteFunc([]string{
		countOf(verdicts[result.AtRisk], "workload is at risk", "workloads are at risk"),
		countOf(verdicts[result.Unknown], "workload is undecided", "workloads are undecided"),
		countOf(things, "thing was not judged", "things were not judged"),
		countOf(mistakes, "line has a mistake", "lines have a mistake"),
	}, func(text string) bool { return text == "" })
	if c.Headline = headline(gate.Status); gate.Status == result.Failed && len(counts) > 0 {
		c.Headline += ". Besides"
	}
	if n := len(counts); n > 1 {
		counts[n-1] = "and " + counts[n-1]
	}
	c.Headline += prefixed(": ", strings.Join(counts, ", ")) + "."
	return c
}

func stopOf(gate *result.Gate, o *result.Objection) Stop {
	s := Stop{Subject: o.Subject, Place: o.Source.String(), Check: o.Check, Text: o.Message, Settle: o.Settle, Waiver: o.Waive, Config: ".sccfit.yaml"}
	if strings.HasPrefix(s.Subject, s.Place) {
		s.Place = ""
	}
	if config := gate.TermsAt(gate.TermsAt(o.Terms).WaiversOf).Config; config != nil {
		s.Config = config.File
	}
	return s
}

// String gives the stop as one sentence.
func (s Stop) String() string {
	return strings.TrimPrefix(strings.TrimPrefix(s.Subject+prefixed(" at ", s.Place)+": ", " at "), ": ") + s.Text + prefixed("; ", s.Settle)
}

// WhyNotJudged says in one line what was not judged, where it is, and why.
func WhyNotJudged(n result.NotJudged) string {
	return Stop{Subject: n.Subject, Place: n.Source.String(), Text: n.Reason}.String()
}

func countOf(n int, one, many string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Lines gives the closing as plain text.
func (c Closing) Lines() []string {
	lines := slices.Concat(c.Progress, c.LeftOut, []string{c.Headline})
	for _, s := range c.Stops {
		lines = append(lines, s.String())
	}
	return lines
}

// Waivers gives what to paste in each config file, as YAML.
func (c Closing) Waivers() (files []Pasted) {
	seen := map[[2]string]bool{}
	for _, s := range slices.Concat(c.Stops, c.Failures) {
		if s.Waiver == "" || seen[[2]string{s.Config, s.Waiver}] {
			continue
		}
		i := slices.IndexFunc(files, func(p Pasted) bool { return p.File == s.Config })
		if seen[[2]string{s.Config, s.Waiver}] = true; i < 0 {
			i, files = len(files), append(files, Pasted{File: s.Config})
		}
		files[i].Lines = append(files[i].Lines, s.Waiver)
	}
	return files
}

// WaiverLines gives the objections of a gate, and then the waivers to paste, as plain text.
func WaiverLines(gate *result.Gate) (lines []string) {
	var c Closing
	for i := range gate.Objections {
		s := stopOf(gate, &gate.Objections[i])
		c.Failures, lines = append(c.Failures, s), append(lines, s.Subject+": "+s.Text)
	}
	for _, file := range c.Waivers() {
		lines = append(append(lines, file.instruction()), file.Lines...)
	}
	return lines
}

func (p Pasted) instruction() string {
	return "To accept one on the record, add it under `waivers:` in " + p.File + ", which starts with `version: 1`:"
}

// Pasted is the waivers to paste in one config file.
type Pasted struct {
	File  string
	Lines []string
}

// passReasons word why something was passed over, after a count.
var passReasons = map[result.PassReason][2]string{
	result.OtherFile:         {"file of another type", "files of other types"},
	result.NotKubernetes:     {"file with no Kubernetes object", "files with no Kubernetes object"},
	result.Ignored:           {"path that git ignores", "paths that git ignores"},
	result.ComposeFile:       {"Compose file", "Compose files"},
	result.Owned:             {"object that another workload made", "objects that other workloads made"},
	result.DeployedService:   {"Compose service that a manifest deploys", "Compose services that manifests deploy"},
	result.UnusedPatch:       {"unused patch that changes no pod's security", "unused patches that change no pod's security"},
	result.SamePods:          {"pipeline or run of pods that were judged already", "pipelines or runs of pods that were judged already"},
	result.UnusedValues:      {"values file that is not in use", "values files that are not in use"},
	result.UnreadDockerfile:  {"Dockerfile", "Dockerfiles"},
	result.PlatformNamespace: {"namespace of the platform's own", "namespaces of the platform's own"},
}

func leftOut(coverage result.Coverage) (sentences []string) {
	var passed []string
	for _, p := range coverage.PassedOver {
		words := cmp.Or(passReasons[p.Reason], [2]string{string(p.Reason), string(p.Reason)})
		text := countOf(p.Count, words[0], words[1])
		if len(p.Paths) > 0 {
			text += " (" + someOf(p.Paths, p.Count, 3) + ")"
		}
		passed = append(passed, text)
	}
	if len(passed) > 0 {
		sentences = append(sentences, "Passed over: "+strings.Join(passed, "; ")+".")
	}
	for _, e := range coverage.Excluded {
		sentences = append(sentences, fmt.Sprintf("Excluded by %s: %s.", e.Pattern, cmp.Or(someOf(e.Paths, len(e.Paths), 10), "nothing")))
	}
	return sentences
}

// someOf lists the first few of a number of names.
func someOf(names []string, count, most int) string {
	names = names[:min(len(names), most)]
	if count > len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), count-len(names))
	}
	return strings.Join(names, ", ")
}

var howFarSeen = map[result.Basis]string{result.Observed: "run", result.Traced: "traced", result.OnPermissions: "not run"}

// readiness splits the ready workloads by how far their start-up was seen: " (21 traced, 18 not run)".
func readiness(report *result.Report) string {
	counts := map[result.Basis]int{}
	for i := range report.Results {
		if r := &report.Results[i]; r.Verdict == result.Ready {
			counts[r.Basis]++
		}
	}
	var parts []string
	for _, basis := range []result.Basis{result.Observed, result.Traced, result.OnPermissions} {
		if counts[basis] > 0 {
			parts = append(parts, fmt.Sprint(counts[basis], " ", howFarSeen[basis]))
		}
	}
	if len(parts) > 0 {
		return " (" + strings.Join(parts, ", ") + ")"
	}
	return ""
}

// stopsShown bounds the text's lists of failures and of workloads, each of which has its own section above.
const stopsShown = 10

func (p *page) closing(report *result.Report) {
	c, gate := ClosingOf(report), report.Gate
	for _, sentence := range c.Progress {
		p.paragraph("", plain, sentence)
	}
	for _, sentence := range c.LeftOut {
		p.paragraph("", faint, sentence)
	}
	with := map[result.Status]ink{result.Passed: green, result.Failed: red, result.Incomplete: purple}[gate.Status]
	headline, besides, hasBoth := strings.Cut(c.Headline, ". ")
	if gate.Status != result.Failed {
		p.paragraph("", with, c.Headline)
	} else {
		p.line(p.paint(with, strings.TrimSuffix(headline, ".")+":"))
		p.some(len(gate.Reasons), func(i int) { p.paragraph("  ", plain, gate.Reasons[i]) })
		for _, s := range c.Failures {
			if s.Check == result.CheckLoosened {
				p.paragraph("  "+p.paint(green, "to settle it: "), plain, s.Settle)
			}
		}
	}
	if gate.Status == result.Failed && hasBoth {
		p.paragraph("", purple, besides)
	}
	p.some(len(c.Stops), func(i int) {
		s := c.Stops[i]
		p.tagged("  ", plain, cmp.Or(strings.TrimSpace(s.Subject+"   "+s.Place), "The whole run"), s.Check)
		p.paragraph("    ", plain, s.Text)
		if s.Settle != "" {
			p.paragraph("    "+p.paint(green, "to settle it: "), plain, s.Settle)
		}
	})
	recordable := func(o result.Objection) bool {
		if !o.Stands() || o.Effect != result.Incomplete || o.Result == nil || o.Finding == nil {
			return false
		}
		r := &report.Results[*o.Result]
		return r.Verdict == result.AtRisk && rules.Recordable(r.Findings[*o.Finding])
	}
	if p.RecordCommand != "" && slices.ContainsFunc(gate.Objections, recordable) {
		p.line("To record it, with requests that make it do its work: ", p.paint(cyan, p.RecordCommand))
	}
	for _, file := range c.Waivers() {
		p.paragraph("", faint, file.instruction())
		p.some(len(file.Lines), func(i int) { p.line(p.paint(cyan, file.Lines[i])) })
	}
}

func (p *page) some(count int, show func(i int)) {
	shown := count
	if !p.Full && count > 2*stopsShown {
		shown = stopsShown
	}
	for i := range shown {
		show(i)
	}
	if shown < count {
		p.line(p.paint(faint, fmt.Sprintf("  and %d more; -v lists them all", count-shown)))
	}
}
