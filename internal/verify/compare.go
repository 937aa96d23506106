package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// comparison sets one container's attempt beside the control, and beside what reading predicted.
type comparison struct {
	facts.Observation
	pod           *facts.Pod
	c             *facts.Container
	view          *imagescan.View
	seen, control attempt
	calls         []deniedCall
	unused        []string // what it may not do, was guessed to, and did not try under traffic
}

// compare works out what is known of a container once this attempt is added to the earlier ones.
func compare(pod *facts.Pod, c *facts.Container, seen, control attempt) *comparison {
	earlier := pod.Inputs.Observed[c.Name]
	m := &comparison{pod: pod, c: c, seen: seen, control: control, Observation: facts.Observation{
		Needs: slices.Clone(earlier.Needs), Confirmed: slices.Clone(earlier.Confirmed), Refuted: slices.Clone(earlier.Refuted),
		Run: &facts.Run{Run: result.Run{Container: c.Name, Ending: seen.ending()}, Process: c.Process, Image: c.Model, Inconclusive: seen.inconclusiveReason},
	}}
	if seen.Outcome == result.NotRun || seen.inconclusiveReason != "" {
		return m
	}
	m.view, _ = imagescan.NewPod(pod.Volumes()).View(c.Model, c.Process) // it has been run, so it has an identity
	if m.calls = deniedCalls(seen, control); control.Outcome != "" {
		m.Run.Control = new(control.ending())
	}
	cause, step, port := causeOf(seen, control), worseStep(seen, control), lostPort(c, seen, control)
	switch {
	case cause == tooSlow:
		m.Run.Inconclusive = "it ran out of time, and its own user is slow too; raise --timeout"
	case step > 0:
		got := seen.answers[step-1]
		m.Run.Failure = fmt.Sprintf("as %s, %s gets %s; as its own user, %s", seen.User, got.step, got.detail, control.answers[step-1].detail)
		m.recordFailure(step)
		for _, later := range worseSteps(seen, control)[1:] {
			m.recordLaterFailure(later)
		}
	case cause == noFailure && port != 0:
		m.Run.Failure = fmt.Sprintf("it does not listen on port %d as %s, and does as its own user", port, seen.User)
		m.recordFailure(0)
	case cause == causedByIdentity:
		m.recordFailure(len(seen.answers))
	case cause == noFailure:
		m.recordSuccess()
		m.compareSecondStart()
	case cause == sameAsControl:
		m.Run.Inconclusive = "it stops in the same way as its own user, so that is not OpenShift's doing; what comes after was not seen"
	default:
		m.Run.Inconclusive = "it does not work as its own user either, so the run does not show whether OpenShift would stop it"
		m.addInferredNeeds()
	}
	m.Run.Denials = listDenials(m.calls, seen, cause == noFailure && port == 0)
	if seen.works() && cause == noFailure && port == 0 {
		return m
	}
	if m.Run.Log = errorLines(seen.log); cause != sameAsControl && m.Run.Control != nil && !control.works() {
		m.Run.Control.Log = errorLines(control.log)
	}
	return m
}

// compareSecondStart is for a container whose first start worked.
func (m *comparison) compareSecondStart() {
	if m.seen.second == nil {
		return
	}
	second, control := *m.seen.second, *cmp.Or(m.control.second, &attempt{})
	if m.Run.SecondStart = new(second.ending()); !m.seen.failsAgain() {
		return
	}
	m.Run.SecondStart.Log, m.Run.SecondStart.Denials = errorLines(second.log), listDenials(deniedCalls(second, control), second, false)
	if second.Outcome != result.NotRun && second.inconclusiveReason == "" && control.Outcome.Works() && causeOf(second, control) == causedByIdentity {
		m.Run.Failed, m.Run.Failure = true, "it starts once as "+second.User+", and not again on the volumes that it filled; as its own user it does"
	}
}

// recordSuccess is for an attempt that works.
func (m *comparison) recordSuccess() {
	for _, fault := range m.c.Faults() {
		onReplacedVolume := slices.ContainsFunc(m.pod.Volumes(), func(v model.Volume) bool { return v.Name == fault.Volume && isReplaced(v) })
		// A short run does not reach what goes wrong once a server is up.
		passed := m.seen.Outcome == result.Started && fault.EndsStartUp() || m.seen.Outcome == result.Exited && fault.Consequence == ""
		if passed && !onReplacedVolume {
			m.Refuted = append(m.Refuted, fault)
		}
	}
	if at := slices.IndexFunc(m.seen.answers, func(a answer) bool { return a.grade == broken && a.container == m.seen.name }); at >= 0 {
		got := m.seen.answers[at]
		m.Run.Inconclusive = fmt.Sprintf("%s gets %s, and does no better as its own user, so what it would do was not seen", got.step, got.detail)
	}
	done := m.controlNeeds()
	if m.seen.traced {
		done = m.weighDeniedCalls(done)
	}
	if !m.seen.whole() {
		done = m.weighLoggedDenials(done)
	}
	for _, s := range done {
		if !m.seen.gainsPrivileges && !slices.ContainsFunc(m.c.Faults(), func(f model.Fault) bool { return sameFix(f, s.fault) }) {
			m.tolerate("it cannot " + s.fault.Action + ", as its own user does")
		}
	}
}

// weighLoggedDenials is for an attempt that works, and has no whole trace. It returns the control's needs that its log does not name.
func (m *comparison) weighLoggedDenials(done []inferredNeed) []inferredNeed {
	for _, denial := range diagnose.Denials(m.seen.log) {
		need, fault, denied := m.needOf(denial)
		if !denied {
			continue
		}
		at := slices.IndexFunc(done, func(s inferredNeed) bool { return sameFix(s.fault, fault) })
		if at >= 0 {
			done = slices.Delete(done, at, at+1)
		}
		// What it complains of, does as its own user and means to keep is lost work.
		if at >= 0 && fault.Use == "" {
			m.lose(need, fault, "it carries on, but without what it does here as its own user")
		} else {
			m.tolerate("it logs: " + denial.Log)
		}
	}
	return done
}

// lose records work that a container goes on without, unless reading has found that already.
func (m *comparison) lose(need model.Need, fault model.Fault, doubt string) {
	m.Refuted = slices.DeleteFunc(m.Refuted, func(f model.Fault) bool { return f.Same(fault) && f.Doubt != "" })
	if need.Doubt = doubt; !slices.ContainsFunc(m.c.Faults(), func(f model.Fault) bool { return sameFix(f, fault) && !m.refutes(f) }) {
		m.need(need)
	}
}

func (m *comparison) refutes(fault model.Fault) bool {
	return slices.ContainsFunc(m.Refuted, func(refuted model.Fault) bool { return refuted.Same(fault) })
}

func (m *comparison) tolerate(what string) {
	const most = 6
	if len(m.Run.Tolerated) < most && !slices.Contains(m.Run.Tolerated, what) {
		m.Run.Tolerated = append(m.Run.Tolerated, what)
	}
}

// suspect is a denial that a failure may be due to.
type suspect struct {
	diagnose.Denial
	need   model.Need
	fault  model.Fault
	denied bool // by the model too
}

// suspects lists the denials of an attempt that fails in a step. The likeliest cause is last.
func (m *comparison) suspects(step int) []suspect {
	suspects, cause := m.tracedSuspects(step)
	for _, denial := range diagnose.Denials(m.seen.log) {
		logged := suspect{Denial: denial}
		logged.need, logged.fault, logged.denied = m.needOf(denial)
		same := func(s suspect) bool {
			return logged.denied && s.denied && s.fault.Kind == logged.fault.Kind && (sameFix(s.fault, logged.fault) || !s.fault.Kind.FixableWithoutGrant())
		}
		if cause != nil && same(*cause) {
			cause.Log, cause.need.Log = denial.Log, denial.Log
		} else if at := slices.IndexFunc(suspects, same); at >= 0 {
			suspects[at].Log, suspects[at].need.Log = denial.Log, denial.Log
		} else if cause != nil && step == 0 && logged.denied && logged.need.Path == "" && logged.need.Port == 0 {
			suspects, cause = append(suspects, *cause), &logged // a check of the program's own, which is no call
		} else if cause == nil || logged.denied {
			suspects = append(suspects, logged)
		}
	}
	if cause != nil {
		return append(suspects, *cause)
	}
	return suspects
}

// recordFailure is for an attempt that fails for who it is. The last denial is taken for
// the cause: the earlier ones, it got past.
func (m *comparison) recordFailure(step int) {
	m.Run.Failed = true
	suspects := m.suspects(step)
	inferred := m.newInferredNeeds()
	explained := false
	for i, s := range suspects {
		last := i == len(suspects)-1
		if at := m.predicted(s.Denial, s.fault); at >= 0 {
			confirmed := m.c.Faults()[at]
			if explained = true; last || confirmed.Doubt == "" {
				confirmed.Log = s.Log
				m.Confirmed = append(m.Confirmed, confirmed)
			}
			continue
		}
		switch {
		case !s.denied:
			continue
		case !last && !s.need.Kind.FixableWithoutGrant():
			continue
		case !last:
			s.need.Doubt = "it is denied this, and goes on a little further"
		case !s.need.Kind.FixableWithoutGrant() && len(inferred) > 0:
			// Only a grant fixes this, so it is not believed while a path may be the cause.
			continue
		}
		m.need(s.need)
		inferred = slices.DeleteFunc(inferred, func(other inferredNeed) bool { return sameFix(other.fault, s.fault) })
	}
	if !explained || !m.c.Trace.Understood {
		for _, s := range inferred {
			m.need(s.Need)
		}
	}
}

// recordLaterFailure is for a further step that goes worse. It may only follow from the first, unless it has a denial of its own.
func (m *comparison) recordLaterFailure(step int) {
	at := causeAmong(m.calls, step)
	if at < 0 || m.calls[at].Step != step || m.calls[at].effect != Lost {
		return
	}
	call := &m.calls[at]
	call.effect = Fatal
	fault, denied := m.check(call)
	if known := slices.IndexFunc(m.c.Faults(), func(f model.Fault) bool { return sameFix(f, fault) }); denied && known >= 0 {
		confirmed := m.c.Faults()[known]
		confirmed.Log = "" // which is only a prediction
		m.Confirmed = append(m.Confirmed, confirmed)
	} else if denied {
		m.need(call.need)
	}
}

func (m *comparison) addInferredNeeds() {
	for _, s := range m.newInferredNeeds() {
		m.need(s.Need)
	}
}

// newInferredNeeds are the control's needs that are denied, that no fault covers yet, and that the attempt did not do without.
func (m *comparison) newInferredNeeds() []inferredNeed {
	covered := slices.Clone(m.c.Faults())
	for i := range m.calls {
		if call := &m.calls[i]; call.wanted && call.effect == Harmless && (m.Run.Failed || call.replaced) {
			fault, _ := m.check(call) // one that is not denied is like no other
			covered = append(covered, fault)
		}
	}
	return slices.DeleteFunc(m.controlNeeds(), func(s inferredNeed) bool {
		return slices.ContainsFunc(covered, func(fault model.Fault) bool { return sameFix(fault, s.fault) })
	})
}

func (m *comparison) need(need model.Need) {
	same := func(n model.Need) bool {
		return n.Kind == need.Kind && n.Path == need.Path && n.Port == need.Port && n.Action == need.Action
	}
	if at := slices.IndexFunc(m.Needs, same); at < 0 {
		m.Needs = append(m.Needs, need)
	} else if need.Doubt == "" {
		m.Needs[at].Doubt, m.Needs[at].Log = "", need.Log
	}
}

// predicted finds the fault that a denial in the log is, or returns -1. checked
// is what the model makes of the denial.
func (m *comparison) predicted(denial diagnose.Denial, checked model.Fault) int {
	faults := m.c.Faults()
	if at := slices.IndexFunc(faults, func(fault model.Fault) bool { return sameFix(fault, checked) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(faults, func(fault model.Fault) bool {
		switch {
		case fault.Kind != denial.Kind && (!denial.ReadOrWrite || fault.Blocker == nil):
			return false
		case fault.Kind == model.FaultBind:
			return denial.Port == 0
		case !fault.Kind.FixableWithoutGrant():
			return true
		}
		return denial.Path == "" || fault.Path == denial.Path || !path.IsAbs(denial.Path) && path.Base(denial.Path) == path.Base(fault.Path)
	})
}

// sameFix reports whether one fix would do for two faults.
func sameFix(a, b model.Fault) bool {
	switch {
	case a.Same(b):
		return true
	case a.Kind != b.Kind || a.Blocker == nil || b.Blocker == nil || a.Blocker.Path != b.Blocker.Path:
		return false
	}
	siblings := !a.Directory && !b.Directory && path.Dir(a.Path) == a.Blocker.Path && path.Dir(b.Path) == a.Blocker.Path
	return model.Within(a.Path, b.Path) || model.Within(b.Path, a.Path) || siblings
}
