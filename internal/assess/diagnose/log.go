package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// Denial is a fault as a log tells it. Its Path may be relative or missing, and
// its Actor is empty unless the line names one.
type Denial struct {
	model.Fault

	// ReadOrWrite is true when the line says only that Path could not be
	// opened. Kind is then the likelier of the two.
	ReadOrWrite bool
	// Or is another kind that the line fits as well.
	Or model.FaultKind

	Warning    bool // the program gives it as less than an error
	LinesAfter int  // how many more it printed after the last time, stack traces apart
}

// maxDenials bounds what is taken from one log.
const maxDenials = 200

// Denials returns what a log says was denied, in order and each once.
func Denials(log string) []Denial {
	return slices.DeleteFunc(DenialsIn(Lines(log)), func(d Denial) bool { return d.Doubt != "" })
}

// DenialsIn also returns the errors that may have another cause, each with a Doubt.
func DenialsIn(lines []Line) []Denial {
	var denials []Denial
	harmless := map[string]bool{} // a long log says the same few things, with other numbers
	for i, line := range lines {
		shape := strings.Map(withoutDigit, line.text)
		if harmless[shape] && !strings.Contains(line.text, "13") || len(denials) == maxDenials {
			continue
		}
		e := entry{text: oneLine(line.text), before: lines[max(0, i-nearby):i], after: lines[i+1 : min(len(lines), i+1+nearby)]}
		denial, found := denialIn(e)
		if !found {
			harmless[shape] = !anyErrno.MatchString(e.text)
			continue
		}
		denial.Log, denial.Logged, denial.Actor = Tidy(secret.Mask(line.printed)), true, actorIn(e.text)
		denial.Warning, denial.LinesAfter = warning.MatchString(e.text), linesAfter(lines[i+1:])
		if at := slices.IndexFunc(denials, denial.repeats); at < 0 {
			denials = append(denials, denial)
		} else {
			denials[at].LinesAfter = denial.LinesAfter
		}
	}
	return denials
}

func withoutDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

var warning = lazy.Regexp(`(?i)^.{0,60}?\b(?:warn(?:ing)?|info|notice|debug)\b`)

// linesAfter counts the next lines that are no part of a stack trace.
func linesAfter(lines []Line) (count int) {
	for _, line := range lines[:min(len(lines), 500)] {
		if text := line.text; text != "" && !unicode.IsSpace(rune(text[0])) {
			count++
		}
	}
	return count
}

// repeats reports whether d adds nothing to an earlier denial.
func (d Denial) repeats(earlier Denial) bool {
	if d.Path == "" && earlier.Doubt == "" && (d.ReadOrWrite || d.Kind == earlier.Kind && d.Kind.IsWrite()) {
		return true
	}
	same := d.Kind == earlier.Kind || (d.ReadOrWrite || d.Doubt != "") && earlier.Kind != model.FaultChown && earlier.Kind != model.FaultNotOwner
	return same && (earlier.Doubt == "" || d.Doubt != "") && d.Path == earlier.Path && (d.Port == earlier.Port || d.Port == 0)
}

// nearby is how far a traceback or an error's fields reach, in lines.
const nearby = 6

// entry is a line of a log among its neighbours.
type entry struct {
	text          string
	before, after []Line
}

func denialIn(e entry) (Denial, bool) {
	if elsewhere.MatchString(e.text) {
		return Denial{}, false
	}
	for _, line := range knownLines() {
		if denial, found := line.denial(e); found {
			return denial, denial.Kind != model.FaultBind || denial.Port < lowestOpenPort
		}
	}
	return fileDenial(e)
}

var (
	actorPrefix = lazy.Regexp(`^(?:\S*/)?([a-z][\w.+-]*)(?:\[\d+\])?: `)
	severity    = lazy.Regexp(`(?i)^(?:error|err|fatal|panic|warn|warning|info|debug|exec|caused|listen|bind|open)$|Exception$|Error$`)
)

func actorIn(line string) string {
	if match := actorPrefix.FindStringSubmatch(line); match != nil && !severity.MatchString(match[1]) {
		return match[1]
	}
	return ""
}

func (d Denial) rules() []string {
	switch {
	case d.Or != "":
		return []string{d.Rule(), d.Or.Definition().Rule}
	case !d.ReadOrWrite || d.Use == model.UseHome:
		return []string{d.Rule()}
	case d.Kind == model.FaultRead:
		return []string{d.Rule(), model.FaultWrite.Definition().Rule}
	}
	return []string{d.Rule(), model.FaultRead.Definition().Rule}
}

func readLog(text string) Diagnosis {
	diagnosis := Diagnosis{Stage: StartUp, Summary: "The pod was admitted, and its container was then denied something"}
	for _, denial := range DenialsIn(Lines(text)) {
		verb := " cannot "
		if denial.Doubt != "" {
			verb = " may be unable to "
		}
		diagnosis.add(Reason{Message: cmp.Or(denial.Actor, "the program") + verb + denial.Action, Quote: denial.Log, Rules: denial.rules(), Doubt: denial.Doubt})
	}
	return diagnosis
}
