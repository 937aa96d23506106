package verify

import (
	"cmp"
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
}

// compare returns what is known of a container once this attempt is added to the earlier ones.
func compare(pod *facts.Pod, c *facts.Container, seen, control attempt) facts.Observation {
	earlier := pod.Inputs.Observed[c.Name]
	m := &comparison{pod: pod, c: c, seen: seen, control: control, Observation: facts.Observation{
		Needs: slices.Clone(earlier.Needs), Confirmed: slices.Clone(earlier.Confirmed), Refuted: slices.Clone(earlier.Refuted),
		Run: &facts.Run{Run: result.Run{Container: c.Name, Ending: seen.Ending}, Process: c.Process, Image: c.Model, Inconclusive: seen.inconclusiveReason},
	}}
	if seen.Outcome == result.NotRun || seen.inconclusiveReason != "" {
		return m.Observation
	}
	m.view, _ = imagescan.NewPod(pod.Volumes()).View(c.Model, c.Process) // it has been run, so it has an identity
	if control.Outcome != "" {
		m.Run.Control = new(control.Ending)
		m.Run.Control.Detail = cmp.Or(control.inconclusiveReason, control.Detail)
	}
	cause := causeOf(seen, control)
	switch cause {
	case noFailure:
		m.recordSuccess()
		return m.Observation
	case causedByIdentity:
		m.Run.Failed = true
		m.recordFailure()
	case sameAsControl:
		m.Run.Inconclusive = "it stops in the same way as its own user, so that is not OpenShift's doing; what comes after was not seen"
	case unclearCause:
		m.Run.Inconclusive = "it does not work as its own user either, so the run does not show whether OpenShift would stop it"
		m.addInferredNeeds()
	}
	if m.Run.Log = errorLines(seen.log); cause != sameAsControl && m.Run.Control != nil && !control.Outcome.Works() {
		m.Run.Control.Log = errorLines(control.log)
	}
	return m.Observation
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
	done := m.controlNeeds()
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
		if need.Doubt = "it carries on, but without what it does here as its own user"; at >= 0 && fault.Use == "" {
			m.Refuted = slices.DeleteFunc(m.Refuted, func(f model.Fault) bool { return f.Same(fault) })
			if !slices.ContainsFunc(m.c.Faults(), func(f model.Fault) bool { return sameFix(f, fault) && !m.refutes(f) }) {
				m.need(need)
			}
		} else {
			m.tolerate("it logs: " + denial.Log)
		}
	}
	for _, s := range done {
		if !slices.ContainsFunc(m.c.Faults(), func(f model.Fault) bool { return sameFix(f, s.fault) }) {
			m.tolerate("it cannot " + s.fault.Action + ", as its own user does")
		}
	}
}

func (m *comparison) refutes(fault model.Fault) bool {
	return slices.ContainsFunc(m.Refuted, func(refuted model.Fault) bool { return refuted.Same(fault) })
}

func (m *comparison) tolerate(what string) {
	const most = 6
	if len(m.Run.Tolerated) < most {
		m.Run.Tolerated = append(m.Run.Tolerated, what)
	}
}

// recordFailure is for an attempt that fails for who it is. The last denial is taken for
// the cause: the earlier ones, it got past.
func (m *comparison) recordFailure() {
	denials, inferred := diagnose.Denials(m.seen.log), m.newInferredNeeds()
	explained := false
	for i, denial := range denials {
		last := i == len(denials)-1
		need, fault, denied := m.needOf(denial)
		if at := m.predicted(denial, fault); at >= 0 {
			confirmed := m.c.Faults()[at]
			if explained = true; last || confirmed.Doubt == "" {
				confirmed.Log = denial.Log
				m.Confirmed = append(m.Confirmed, confirmed)
			}
			continue
		}
		switch {
		case !denied:
			continue
		case !last && !need.Kind.FixableWithoutGrant():
			continue
		case !last:
			need.Doubt = "it logs this, and goes on a little further"
		case !need.Kind.FixableWithoutGrant() && len(inferred) > 0:
			// Only a grant fixes this, so it is not believed while a path may be the cause.
			continue
		}
		m.need(need)
		inferred = slices.DeleteFunc(inferred, func(s inferredNeed) bool { return sameFix(s.fault, fault) })
	}
	if !explained || !m.c.Trace.Understood {
		for _, s := range inferred {
			m.need(s.Need)
		}
	}
}

func (m *comparison) addInferredNeeds() {
	for _, s := range m.newInferredNeeds() {
		m.need(s.Need)
	}
}

// newInferredNeeds are the control's needs that are denied, and that no fault covers yet.
func (m *comparison) newInferredNeeds() []inferredNeed {
	return slices.DeleteFunc(m.controlNeeds(), func(s inferredNeed) bool {
		return slices.ContainsFunc(m.c.Faults(), func(fault model.Fault) bool { return sameFix(fault, s.fault) })
	})
}

func (m *comparison) need(need model.Need) {
	same := func(n model.Need) bool {
		return n.Kind == need.Kind && n.Path == need.Path && n.Port == need.Port && n.Action == need.Action
	}
	if !slices.ContainsFunc(m.Needs, same) {
		m.Needs = append(m.Needs, need)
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
