package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// The three errors of the kernel that matter, as C, Go, Node, Java, Ruby and Rust spell them.
var (
	accessDenied = lazy.Regexp(`(?i)permission denied|\bEACCES\b|file\.AccessDeniedException|AccessDeniedException(?:: |\[)[./]|Access to the path .* is denied|` +
		`\berr(?:no|code)[:= ]+13\b|\bos error 13\b|error number 13\b`)
	notPermitted = lazy.Regexp(`(?i)operation not permitted|\bEPERM\b|\berr(?:no|code)[:= ]+1\b`)
	readOnly     = lazy.Regexp(`(?i)read-only file ?system|\bEROFS\b|No usable temporary directory`)
	anyErrno     = lazy.Regexp(accessDenied.String() + "|" + notPermitted.String() + "|" + readOnly.String())
)

// knownLine is a model.LogLine that is ready to match.
type knownLine struct {
	model.LogLine
	kind            model.FaultKind
	pattern, unless *lazy.Pattern
}

var knownLines = sync.OnceValue(func() (lines []knownLine) {
	for _, d := range model.FaultDefinitions {
		for _, line := range d.Logs {
			lines = append(lines, knownLine{line, d.Kind, lazy.Regexp(line.Pattern), lazy.Regexp(cmp.Or(line.Unless, "^$"))})
		}
	}
	slices.SortStableFunc(lines, func(a, b knownLine) int { return a.Precedence - b.Precedence })
	return lines
})

var (
	errnoWords = map[model.Errno]*lazy.Pattern{model.EACCES: accessDenied, model.EPERM: notPermitted, model.EROFS: readOnly}
	quotedRun  = lazy.Regexp(`exec: "([^"]+)"`)
)

func (k knownLine) denial(e entry) (Denial, bool) {
	if words := errnoWords[k.Errno]; words != nil && !words.MatchString(e.text) ||
		!k.pattern.MatchString(e.text+e.call()) || k.unless.MatchString(e.text) || k.Pathless && anyErrno.MatchString(e.text) && pathIn(e.text) != "" {
		return Denial{}, false
	}
	fault, named := model.Fault{Kind: k.kind, Action: k.Action, Capabilities: k.Capabilities, Doubt: k.Doubt}, ""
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
		return Denial{Fault: fault, Or: k.Or}, true
	}
	named = cmp.Or(named, k.Unnamed)
	fault.Action = strings.NewReplacer("{port}", named, "{path}", named).Replace(k.Action)
	return Denial{Fault: fault, Or: k.Or}, named != ""
}

var (
	portNumber = lazy.Regexp(`(?i)(?:\bport[ =:]+"?|(?:\d\.\d+|\]|[*+]|localhost|::|[\s"'(=]):|['"], )(\d{1,5})\b`)
	timeOfDay  = lazy.Regexp(`\d\d:\d\d:\d\d`)
)

// lowestOpenPort and those above it are refused only by SELinux or the like, whatever the UID.
const lowestOpenPort = 1024

// port returns the lowest port that an entry names, or else a low one that a line near it does, or 0.
func (e entry) port() int {
	if own := portsIn(e.text + e.call()); len(own) > 0 {
		return slices.Min(own)
	}
	for _, line := range slices.Concat(e.after, e.before) {
		if near := portsIn(line.text); len(near) > 0 && slices.Min(near) < lowestOpenPort {
			return slices.Min(near)
		}
	}
	return 0
}

func portsIn(line string) (ports []int) {
	for _, match := range portNumber.FindAllStringSubmatch(timeOfDay.ReplaceAllString(line, ""), -1) {
		if port, _ := strconv.Atoi(match[1]); port > 0 {
			ports = append(ports, port)
		}
	}
	return ports
}

var (
	pythonError = lazy.Regexp(`^\w*Error: \[Errno \d+\]`)
	// libraryFrame is a call of the standard library in a stack trace of Java or .NET.
	libraryFrame = lazy.Regexp(`^\s*at (?:java\.base/)?((?:java|sun|System)\.(?:io|nio|IO|Net)\.[\w.<>$]+)`)
)

// call returns what a stack trace shows of the call that failed: the statement above
// a Python error, or the frames below one of Java or .NET.
func (e entry) call() (call string) {
	if !pythonError.MatchString(e.text) {
		for _, line := range e.after {
			if frame := libraryFrame.FindStringSubmatch(line.text); frame != nil {
				call += " " + frame[1]
			} else if !strings.Contains(line.text, "---") { // .NET's inner exception
				break
			}
		}
		return call
	}
	for _, line := range slices.Backward(e.before) {
		if statement := strings.Trim(line.text, " \t^~"); statement != "" && !strings.HasPrefix(statement, `File "`) {
			return " " + statement
		}
	}
	return ""
}
