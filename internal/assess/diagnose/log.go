package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Denial is a fault as a log tells it. Its Path may be relative or missing, and
// its Actor is empty unless the line names one.
type Denial struct {
	model.Fault

	// ReadOrWrite is true when the line says only that Path could not be
	// opened. Kind is then the likelier of the two.
	ReadOrWrite bool
}

const longestLine = 400

// Denials returns what a log says was denied, in order and each once.
func Denials(log string) []Denial {
	lines := strings.Split(ansi.Strip(log), "\n")
	var denials []Denial
	for i := range lines {
		line := Tidy(lines[i])
		denial, found := denialIn(entry{text: line, before: lines[max(0, i-nearby):i], after: lines[i+1 : min(len(lines), i+1+nearby)]})
		denial.Log, denial.Actor = line, actorIn(line)
		if found && !slices.ContainsFunc(denials, denial.repeats) {
			denials = append(denials, denial)
		}
	}
	return denials
}

// repeats reports whether d adds nothing to an earlier denial.
func (d Denial) repeats(earlier Denial) bool {
	if d.ReadOrWrite && d.Path == "" {
		return true
	}
	same := d.Kind == earlier.Kind || d.ReadOrWrite && earlier.Kind != model.FaultChown && earlier.Kind != model.FaultNotOwner
	return same && d.Path == earlier.Path && (d.Port == earlier.Port || d.Port == 0)
}

// nearby is how far a traceback or an error's fields reach, in lines.
const nearby = 6

// entry is a line of a log among its neighbours.
type entry struct {
	text          string
	before, after []string
}

// Tidy makes a line of a log fit to show.
func Tidy(line string) string {
	line = strings.Join(strings.Fields(strings.ReplaceAll(ansi.Strip(line), `\"`, `"`)), " ")
	if len(line) > longestLine { // the error is at the end of a long line
		line = "..." + strings.ToValidUTF8(line[len(line)-longestLine:], "")
	}
	return line
}

func denialIn(e entry) (Denial, bool) {
	for _, line := range knownLines() {
		if denial, found := line.denial(e); found {
			return denial, true
		}
	}
	return fileDenial(e)
}

var (
	actorPrefix = regexp.MustCompile(`^(?:\S*/)?([a-z][\w.+-]*)(?:\[\d+\])?: `)
	severity    = regexp.MustCompile(`(?i)^(?:error|err|fatal|panic|warn|warning|info|debug|exec|caused|listen|bind|open)$|Exception$|Error$`)
)

func actorIn(line string) string {
	if match := actorPrefix.FindStringSubmatch(line); match != nil && !severity.MatchString(match[1]) {
		return match[1]
	}
	return ""
}

func (d Denial) rules() []string {
	switch {
	case !d.ReadOrWrite || d.Use == model.UseHome:
		return []string{d.Rule()}
	case d.Kind == model.FaultRead:
		return []string{d.Rule(), model.FaultWrite.Definition().Rule}
	}
	return []string{d.Rule(), model.FaultRead.Definition().Rule}
}

func readLog(text string) Diagnosis {
	diagnosis := Diagnosis{Stage: StartUp, Summary: "The pod was admitted, and its container was then denied something"}
	for _, denial := range Denials(text) {
		diagnosis.add(Reason{Message: cmp.Or(denial.Actor, "the program") + " cannot " + denial.Action, Quote: denial.Log, Rules: denial.rules()})
	}
	return diagnosis
}
