package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// Crash is what the end of a failed container's log says of why it failed.
type Crash struct {
	Denials []Denial // those that may be why; one that the program may have got past has a Doubt
	// Outlived is the line of the last denial that the program is known to have got past.
	Outlived string
	// OtherCause is true if LastWords name a cause that has nothing to do with the UID.
	OtherCause bool
	// Suspect is true if LastWords speak of users or permissions, and are no denial that is known.
	Suspect   bool
	LastWords string
}

var (
	otherCause = lazy.Regexp(`(?i)connection (?:refused|reset|timed out)|ECONNREFUSED|ENOTFOUND|ETIMEDOUT|no such host|UnknownHost|` +
		`name or service not known|could not (?:resolve|translate|connect)|no route to host|i/o timeout|authentication failed|access denied for user|` +
		`out of ?memory|no space left|certificate (?:verify failed|signed by unknown|has expired)|ModuleNotFound|ClassNotFound|cannot find module|` +
		`\b(?:Key|Syntax)Error|unknown (?:flag|option|directive)|invalid config|missing (?:required|env)|\b(?:is not set|must be set|is required)\b`)
	suspect = lazy.Regexp(`(?i)\b(?:permissions?|not permitted|privileges?|(?:as|only|be|not|non)[ -]?root|root (?:is|user|access)|uid|owned by|` +
		`read-?only file|(?:cannot|can't|unable to|could not|failed to) write|(?:not |n't |un)writ(?:e)?able)\b`)
	progress = lazy.Regexp(`(?i)\b(?:starting|started|listening|serving|connecting|connected|ready to)\b`)
	failed   = lazy.Regexp(`(?i)error|fail|fatal|exception|panic|segmentation|\b(?:cannot|can't|unable)\b`)
	negated  = lazy.Regexp(`(?i)\b(?:not|while|exit\w*)\b`)
)

// shutdown is how many lines a server prints on its way down, stack traces apart.
const shutdown = 12

// ReadCrash reads the last lines of a container that has failed. What it was denied before it met another cause did not stop it.
func ReadCrash(log string) (crash Crash) {
	lines := Lines(log)
	// These count the lines that follow, as a denial's LinesAfter does.
	sinceCause, sinceProgress, sinceError := len(lines), len(lines), len(lines)
	for i, line := range slices.Backward(lines) {
		after := linesAfter(lines[i+1:])
		if after > shutdown || crash.OtherCause {
			break
		}
		kind := kindOf(line)
		if kind == causeLine || kind == suspectLine && !crash.Suspect || crash.LastWords == "" && strings.TrimSpace(line.printed) != "" {
			crash.LastWords = Tidy(secret.Mask(line.printed))
		}
		switch kind {
		case causeLine:
			crash.OtherCause, crash.Suspect, sinceCause = true, false, after
		case suspectLine:
			crash.Suspect = true
		case progressLine:
			sinceProgress = min(sinceProgress, after)
		case errorLine:
			sinceError = min(sinceError, after)
		case plainLine:
		}
	}
	for _, denial := range DenialsIn(lines) {
		switch {
		case denial.LinesAfter > sinceCause, denial.Warning && denial.LinesAfter > min(shutdown, sinceError):
			crash.Outlived = denial.Log
			continue
		case denial.Warning: // with no error after it, as where a program logs its own stack trace as warnings
			denial.Doubt = cmp.Or(denial.Doubt, "it logs this only as a warning")
		case denial.Doubt == "" && denial.LinesAfter > min(shutdown, sinceProgress):
			denial.Doubt = "it logs this, and goes on for a while"
		}
		crash.Denials = append(crash.Denials, denial)
	}
	return crash
}

type lineKind int

const (
	plainLine    lineKind = iota
	causeLine             // an error that no UID explains
	suspectLine           // one that a UID may
	errorLine             // any other
	progressLine          // the program is still at work
)

func kindOf(line Line) lineKind {
	text, isWarning := line.text, warning.MatchString(line.text)
	isSuspect := suspect.MatchString(text) && !elsewhere.MatchString(text)
	switch {
	case len(DenialsIn([]Line{line})) > 0:
	case isSuspect && !isWarning && linesAfter([]Line{line}) > 0: // which no line of a stack trace is
		return suspectLine
	case otherCause.MatchString(text) && !isWarning:
		return causeLine
	case otherCause.MatchString(text):
		return progressLine
	case failed.MatchString(text):
		return errorLine
	case progress.MatchString(text) && !negated.MatchString(text):
		return progressLine
	}
	return plainLine
}
