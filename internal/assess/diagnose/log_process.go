package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/model"
)

// The three errors of the kernel that matter, as C, Go, Node, Java, Ruby and Rust spell them.
var (
	accessDenied = regexp.MustCompile(`(?i)permission denied|\bEACCES\b|AccessDeniedException|access is denied|\berr(?:no|code)[:= ]+13\b|\bos error 13\b`)
	notPermitted = regexp.MustCompile(`(?i)operation not permitted|\bEPERM\b|\berr(?:no|code)[:= ]+1\b`)
	readOnly     = regexp.MustCompile(`(?i)read-only file ?system|\bEROFS\b|No usable temporary directory`)
)

func refused(line string) bool {
	return accessDenied.MatchString(line) || notPermitted.MatchString(line)
}

// knownLine is a model.LogLine that is ready to match.
type knownLine struct {
	model.LogLine
	kind            model.FaultKind
	pattern, unless *regexp.Regexp
}

var knownLines = sync.OnceValue(func() (lines []knownLine) {
	for _, d := range model.FaultDefinitions {
		for _, line := range d.Logs {
			lines = append(lines, knownLine{line, d.Kind, regexp.MustCompile(line.Pattern), regexp.MustCompile(cmp.Or(line.Unless, "^$"))})
		}
	}
	slices.SortStableFunc(lines, func(a, b knownLine) int { return a.Precedence - b.Precedence })
	return lines
})

var (
	errnoWords = map[model.Errno]*regexp.Regexp{model.EACCES: accessDenied, model.EPERM: notPermitted, model.EROFS: readOnly}
	quotedRun  = regexp.MustCompile(`exec: "([^"]+)"`)
)

func (k knownLine) denial(e entry) (Denial, bool) {
	if words := errnoWords[k.Errno]; words != nil && !words.MatchString(e.text) ||
		!k.pattern.MatchString(e.text+e.call()) || k.unless.MatchString(e.text) || k.Pathless && refused(e.text) && pathIn(e.text) != "" {
		return Denial{}, false
	}
	fault, named := model.Fault{Kind: k.kind, Action: k.Action, Capabilities: k.Capabilities}, ""
	switch {
	case strings.Contains(k.Action, "{port}"):
		if fault.Port = e.port(); fault.Port != 0 {
			named = "port " + strconv.Itoa(fault.Port)
		}
	case strings.Contains(k.Action, "{path}"):
		if named = e.path(); quotedRun.MatchString(e.text) {
			named = quotedRun.FindStringSubmatch(e.text)[1]
		}
		fault.Path = named
	default:
		return Denial{Fault: fault}, true
	}
	named = cmp.Or(named, k.Unnamed)
	fault.Action = strings.NewReplacer("{port}", named, "{path}", named).Replace(k.Action)
	return Denial{Fault: fault}, named != ""
}

var (
	portNumber = regexp.MustCompile(`(?i)(?:\bport[ =:]+"?|(?:\d\.\d+|\]|\*|localhost|::|[\s"'(=]):|['"], )(\d{1,5})\b`)
	timeOfDay  = regexp.MustCompile(`\d\d:\d\d:\d\d`)
)

// port returns the low port that an entry or a line near it names, or 0.
func (e entry) port() int {
	for _, line := range slices.Concat([]string{e.text}, e.after, e.before) {
		for _, match := range portNumber.FindAllStringSubmatch(timeOfDay.ReplaceAllString(line, ""), -1) {
			if port, _ := strconv.Atoi(match[1]); port > 0 && port < 1024 {
				return port
			}
		}
	}
	return 0
}

var pythonError = regexp.MustCompile(`^\w*Error: \[Errno \d+\]`)

// call returns the statement that a Python traceback shows above its error,
// which alone says what was attempted.
func (e entry) call() string {
	if !pythonError.MatchString(e.text) {
		return ""
	}
	for _, line := range slices.Backward(e.before) {
		if statement := strings.Trim(line, " \t\r^~"); statement != "" && !strings.HasPrefix(statement, `File "`) {
			return " " + statement
		}
	}
	return ""
}
