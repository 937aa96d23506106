package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// cause is why an attempt ended as it did.
type cause int

const (
	noFailure        cause = iota // it works
	causedByIdentity              // who it runs as, or what it may do
	sameAsControl                 // it fails in just that way as its own user
	unclearCause                  // it fails as its own user too, in another way
	tooSlow                       // its own user only just starts, or answers, in time
)

// causeOf compares an attempt with the control, which may not have been run.
func causeOf(seen, control attempt) cause {
	traced := slices.ContainsFunc(deniedCalls(seen, control), func(call deniedCall) bool { return call.wanted && !call.replaced })
	denied := traced || len(diagnose.Denials(seen.log)) > 0
	// A server that gives up with status 0, or whose supervisor outlives it.
	shortfall := control.Outcome == result.Started && (seen.Outcome == result.Exited || seen.Outcome == result.Running && denied)
	switch same, step := sameEnding(seen, control), worseStep(seen, control); {
	case step > 0 && seen.answers[step-1].late && control.answers[step-1].slow:
		return tooSlow
	case step > 0:
		return causedByIdentity
	case seen.Outcome.Works() && !shortfall:
		return noFailure
	case seen.Outcome == result.Stalled && control.Outcome.Works() && control.slow && !denied:
		return tooSlow
	case control.Outcome.Works():
		return causedByIdentity
	case endsInDenial(seen.log) && (!same || endsInDenial(control.log)), traced && !same && !missingDependency.MatchString(seen.log):
		return causedByIdentity
	case same:
		return sameAsControl
	}
	return unclearCause
}

// worseStep returns the first step in which the container does worse than as its own user, or else 0.
func worseStep(seen, control attempt) int { return cmp.Or(worseSteps(seen, control)...) }

// worseSteps lists all those steps, from 1.
func worseSteps(seen, control attempt) (steps []int) {
	for i, got := range seen.answers[:min(len(seen.answers), len(control.answers))] {
		want := control.answers[i].grade
		if worse := got.grade > want || got.grade == notSent && !control.slow; got.container == seen.name && want != notSent && worse {
			steps = append(steps, i+1)
		}
	}
	return steps
}

// lostPort returns a declared port that only the control listens on, or 0. A privileged one
// counts only if it was denied, as a remedy moves it.
func lostPort(c *facts.Container, seen, control attempt) int {
	if seen.Outcome != result.Started {
		return 0
	}
	declared := expectedPorts(c)
	if slices.ContainsFunc(declared, func(port int) bool { return slices.Contains(seen.ports, port) && !slices.Contains(control.ports, port) }) {
		return 0 // it has another to use
	}
	for _, port := range declared {
		denied := slices.ContainsFunc(seen.events, func(e trace.Event) bool { return e.Denied() && e.Port == port })
		if slices.Contains(control.ports, port) && !slices.Contains(seen.ports, port) && (denied || port >= c.Process.PortFloor) {
			return port
		}
	}
	return 0
}

// missingDependency matches the complaint of a program that lacks a service or a setting.
var missingDependency = lazy.Regexp(`(?i)connection refused|ECONNREFUSED|network is unreachable|no such host|ENOTFOUND|EAI_AGAIN|UnknownHost|` +
	`name resolution|name or service not known|could not (?:connect|resolve|translate)|(?:can't|cannot|unable to|failed to) connect|` +
	`(?:is|are) (?:not set|required|not specified)|must be set|` + placeholder)

// endsInDenial reports whether a log names a denial, and no missing dependency after it.
func endsInDenial(log string) bool {
	lines := strings.Split(log, "\n")
	for i, line := range slices.Backward(lines) {
		if missingDependency.MatchString(line) {
			lines = lines[i+1:]
			break
		}
	}
	return len(diagnose.Denials(strings.Join(lines, "\n"))) > 0
}

// varying matches what differs between two runs that say the same: times, PIDs, IDs and addresses.
var varying = lazy.Regexp(`[[:xdigit:]]*\d[[:xdigit:]]*`)

func sameEnding(a, b attempt) bool {
	last := func(log string) string { return varying.ReplaceAllString(strings.Join(lastLines(log, 1), ""), "0") }
	return a.Outcome == b.Outcome && a.status == b.status && last(a.log) == last(b.log)
}

func lastLines(log string, n int) []string {
	var lines []string
	for line := range strings.Lines(log) {
		if line = diagnose.Tidy(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-n):]
}

// errorLines picks the lines of a failed container's log that are worth showing.
func errorLines(log string) []string {
	const most = 3
	var lines []string
	denials := diagnose.Denials(log)
	for _, denial := range denials[max(0, len(denials)-most):] {
		lines = append(lines, denial.Log)
	}
	if endsInDenial(log) {
		return lines
	}
	last := lastLines(log, most)
	missing := slices.DeleteFunc(lastLines(log, 200), func(line string) bool { return !missingDependency.MatchString(line) })
	for _, line := range append(missing[max(0, len(missing)-1):], last...) {
		lines = append(slices.DeleteFunc(lines, func(l string) bool { return l == line }), line)
	}
	return lines
}
