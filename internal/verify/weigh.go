package verify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/verify/trace"
	"github.com/sccfit/sccfit/internal/verify/traffic"
)

// check asks the model about a call that the kernel denied.
func (m *comparison) check(call *deniedCall) (model.Fault, bool) {
	call.need.Actor = cmp.Or(call.need.Actor, m.actor())
	return m.view.Check(call.need)
}

// tracedSuspects returns the calls that a failing attempt went on without, and the one that it failed for, if any.
func (m *comparison) tracedSuspects(step int) (earlier []suspect, cause *suspect) {
	at := causeAmong(m.calls, step)
	for i := range m.calls {
		call := &m.calls[i]
		if i != at && !m.isLost(*call) {
			continue
		}
		fault, denied := m.check(call)
		s := suspect{Denial: diagnose.Denial{Fault: model.Fault{Kind: call.need.Kind, Path: call.Path, Port: call.Port}}, need: call.need, fault: fault, denied: denied}
		if i == at {
			call.effect, cause = Fatal, &s
		} else if call.effect = Lost; len(earlier) < maxInferredNeeds {
			earlier = append(earlier, s)
		}
	}
	return earlier, cause
}

// weighDeniedCalls is for an attempt that works. It returns the control's needs that the attempt did not try.
func (m *comparison) weighDeniedCalls(done []inferredNeed) []inferredNeed {
	var lost, harmless []model.Fault
	for i := range m.calls {
		call := &m.calls[i]
		isLost := m.isLost(*call)
		if !isLost && !call.wanted {
			continue
		}
		fault, denied := m.check(call)
		alike := func(other model.Fault) bool { return denied && sameFix(other, fault) }
		done = slices.DeleteFunc(done, func(s inferredNeed) bool { return alike(s.fault) })
		if !isLost {
			harmless = append(harmless, fault)
			m.tolerate("denied: " + m.seen.describe(call.Event).String())
			continue
		}
		switch call.effect = Lost; {
		case len(lost) == maxInferredNeeds || slices.ContainsFunc(lost, alike):
			continue
		case denied:
			m.lose(call.need, fault, m.howItWentOn(call.Step))
		default:
			m.Run.Lost = append(m.Run.Lost, "it is denied "+m.seen.describe(call.Event).String())
		}
		lost = append(lost, fault)
	}
	done = slices.DeleteFunc(done, m.loseUntried)
	for _, s := range done {
		lost = append(lost, s.fault)
	}
	m.settleGuesses(harmless, lost)
	return done
}

// healthCheck matches the paths whose requests exercise nothing.
var healthCheck = lazy.Regexp(`(?i)health|ready|readiness|live|ping|status|metrics|version`)

// settleGuesses refutes what static analysis could only infer of an opaque program, where the runs show better.
func (m *comparison) settleGuesses(harmless, needed []model.Fault) {
	answered := func(test func(traffic.Step) bool) bool {
		return slices.ContainsFunc(m.seen.answers, func(a answer) bool { return a.grade == served && test(a.step) })
	}
	stored := answered(traffic.Step.Stores)
	exercised := stored || answered(func(step traffic.Step) bool { return !healthCheck.MatchString(step.URL.Path) })
	allServed := !slices.ContainsFunc(m.seen.answers, func(a answer) bool { return a.grade == broken })
	for _, guess := range m.c.Faults() {
		concerns := func(f model.Fault) bool {
			return sameFix(f, guess) || f.Path != "" && guess.Path != "" && model.Within(f.Path, guess.Path)
		}
		switch {
		case guess.Consequence != "" || m.refutes(guess) || slices.ContainsFunc(needed, concerns):
		case slices.ContainsFunc(harmless, guess.Same):
			m.Refuted = append(m.Refuted, guess)
		case !exercised || !allServed || m.c.Trace.Understood || !m.seen.whole() || !m.control.whole():
		case slices.ContainsFunc(harmless, concerns):
			m.Refuted = append(m.Refuted, guess)
		case !m.isAboutTheWholeProgram(guess): // a line of its source or its settings asks for it, and traffic did not get there
		case stored || !m.isEmptyDirectory(guess.Path): // an empty directory is there to be filled, which a GET does not do
			m.Refuted, m.unused = append(m.Refuted, guess), append(m.unused, guess.Action)
		}
	}
}

// isAboutTheWholeProgram reports whether a fault has no step but the one that starts an opaque program.
func (m *comparison) isAboutTheWholeProgram(fault model.Fault) bool {
	return fault.LastStep().File == "" || slices.ContainsFunc(m.c.Trace.BlindSpots, func(spot model.BlindSpot) bool {
		return spot.Kind == model.BlindProgram && spot.Step == fault.LastStep()
	})
}

func (m *comparison) isEmptyDirectory(name string) bool {
	entries, err := m.view.ReadDir(name)
	return err == nil && len(entries) == 0
}

// loseUntried records a write that its own user makes for a request, where the attempt
// stored nothing at all: a program may look at a mode, and not try.
func (m *comparison) loseUntried(s inferredNeed) bool {
	at := slices.IndexFunc(m.control.events, func(e trace.Event) bool {
		return e.Step > 0 && !e.Denied() && changesFiles(e) && m.inControlsHome(needOf(e, "").Path) == s.Path
	})
	if at < 0 || !m.seen.whole() {
		return false
	}
	event := m.control.events[at]
	stored := slices.ContainsFunc(m.seen.events, func(e trace.Event) bool {
		return e.Step == event.Step && !e.Denied() && changesFiles(e) && !incidental.MatchString(e.Path) && !logPath.MatchString(e.Path)
	})
	if stored || event.Step > len(m.seen.answers) || !m.isLost(deniedCall{Event: event, wanted: true}) {
		return false
	}
	m.lose(s.Need, s.fault, m.howItWentOn(event.Step))
	return true
}

func (m *comparison) howItWentOn(step int) string {
	if step == 0 {
		return "it carries on, but without what it does here as its own user"
	}
	got := m.seen.answers[step-1]
	return got.step.String() + " gets " + got.detail + ", but without what it does here as its own user"
}

// isLost reports whether a denial that the container went on from leaves work undone that matters.
func (m *comparison) isLost(call deniedCall) bool {
	class := classOf(call.Event)
	file, missing := m.view.Stat(call.Path)
	_, _, lasting := m.pod.Stored(m.c, file.Path)
	switch {
	case !call.wanted || class != trace.Write && class != trace.Read && class != trace.Bind:
		return false
	case !lasting && (call.replaced || m.isUnusedDotDirectory(call)), cachePath.MatchString(call.Path):
		return false
	case class != trace.Write:
		return true
	case logPath.MatchString(call.Path):
		return false
	case call.Step > 0:
		return m.seen.answers[call.Step-1].step.Stores() || !m.answersAlike()
	case temporaryPath.MatchString(call.Path):
		return !m.answersAlike()
	case slices.ContainsFunc(m.c.Trace.Unchecked, func(f model.Fault) bool { return f.Path == file.Path }):
		return false
	}
	// What is left is a file of start-up's. Traffic can show that nothing misses it, unless it is kept for later or replaces one.
	exercised := slices.ContainsFunc(m.seen.answers, func(a answer) bool { return a.grade == served && a.step.Stores() })
	return lasting || call.Directory || missing == nil || !exercised || !m.answersAlike()
}

// isUnusedDotDirectory reports whether a call makes a hidden directory in HOME at start-up, which its
// own user leaves empty. Libraries do that for settings that they may never have.
func (m *comparison) isUnusedDotDirectory(call deniedCall) bool {
	if call.Step > 0 || !call.Directory || !strings.HasPrefix(call.need.Path, "~/.") || !m.control.whole() {
		return false
	}
	own := trace.Event{Op: trace.Write, Path: path.Join(m.control.home, call.need.Path[1:])}
	return !newCallSet(m.control, false).below[keyOf(own)]
}

// answersAlike reports whether every answer has the control's status and body.
func (m *comparison) answersAlike() bool {
	return slices.EqualFunc(m.seen.answers, m.control.answers, func(a, b answer) bool { return a.detail == b.detail && a.content == b.content })
}
