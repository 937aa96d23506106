package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// runResult is what one run of a pod has shown.
type runResult struct {
	verifier *verifier
	trial    *result.Trial
	observed map[string]facts.Observation
	traced   map[string]Traced
}

// try runs a pod as it was admitted, with edits to its images, and beside it the control.
func (v *verifier) try(ctx context.Context, pod *facts.Pod, edits []result.ImageEdit) runResult {
	v.notePodDifferences(pod)
	config := v.asAdmitted(pod, v.edited(ctx, edits))
	v.Progress("running it as admitted")
	attempts := v.run(ctx, config)
	v.runControl(ctx, pod, attempts)
	attempts = v.decideUntraced(ctx, config, attempts, func(name string, a attempt) bool {
		return !a.works() || causeOf(a, v.control[name]) != noFailure || lostPort(pod.Container(name), a, v.control[name]) != 0
	})
	v.runControl(ctx, pod, attempts)

	ran := runResult{verifier: v, trial: &result.Trial{Engine: v.engine.String()}, observed: map[string]facts.Observation{}, traced: map[string]Traced{}}
	for _, c := range pod.Containers {
		m := compare(pod, c, attempts[c.Name], v.control[c.Name])
		if ran.observed[c.Name] = m.Observation; m.seen.traced {
			ran.traced[c.Name] = m.traced()
		}
		ran.trial.Runs = append(ran.trial.Runs, m.Run.Run)
		ran.trial.BlindSpots = append(ran.trial.BlindSpots, m.blindSpots(len(v.Traffic) > 0)...)
	}
	ran.trial.Differences = slices.Clone(v.differences)
	return ran
}

// runControl runs the pod as its own user, unless that has been done or could add nothing.
func (v *verifier) runControl(ctx context.Context, pod *facts.Pod, attempts map[string]attempt) {
	twice := slices.ContainsFunc(slices.Collect(maps.Values(attempts)), attempt.failsAgain)
	if (v.control != nil || !wantsControl(pod, attempts)) && (!twice || v.controlTwice) {
		return
	}
	v.Progress("running it as its own user")
	config := v.asOwnUser()
	config.once, v.controlTwice = !twice, twice
	v.control = v.decideUntraced(ctx, config, v.run(ctx, config), func(_ string, a attempt) bool { return !a.works() })
}

func (a attempt) failsAgain() bool { return a.second != nil && !a.second.Outcome.Works() }

// wantsControl is false where each container was not run, or is a known
// program that was seen to start, with no denial and no traffic.
func wantsControl(pod *facts.Pod, attempts map[string]attempt) bool {
	return slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool {
		a := attempts[c.Name]
		done := a.Outcome == result.Started || a.Outcome == result.Exited && c.Init
		return a.Outcome != result.NotRun && (!done || !c.Trace.Understood || len(a.answers) > 0 || len(deniedCalls(a, attempt{})) > 0)
	})
}

// decideUntraced runs a pod again with no tracer if tracing may have changed what came of it.
// That run then decides, and the trace is kept only where it can explain it.
func (v *verifier) decideUntraced(ctx context.Context, config podConfig, traced map[string]attempt, fails func(string, attempt) bool) map[string]attempt {
	if !slices.ContainsFunc(config.containers, func(c containerConfig) bool {
		a := traced[c.Name]
		return a.underTracer && (fails(c.Name, a) || a.failsAgain() || a.elevated() != "")
	}) {
		return traced
	}
	v.Progress("running it again with no tracer")
	config.untraced = true
	decided := v.run(ctx, config)
	for _, c := range config.containers {
		decided[c.Name] = decided[c.Name].explainedBy(traced[c.Name], c.process.NoNewPrivileges)
	}
	return decided
}

// explainedBy adds the trace of an earlier attempt to one that had no tracer.
func (a attempt) explainedBy(traced attempt, noNewPrivileges bool) attempt {
	sameGrade := func(x, y answer) bool { return x.grade == y.grade }
	switch program := traced.elevated(); {
	case !traced.traced:
		a.untraced = cmp.Or(traced.untraced, a.untraced, "the traced run did not get this far")
	case program != "" && !noNewPrivileges:
		a.gainsPrivileges = true
		a.untraced = "it runs " + program + ", whose setuid bit or capabilities tracing cancels"
	case a.Outcome != traced.Outcome || !slices.EqualFunc(a.answers, traced.answers, sameGrade):
		a.untraced = "it fares differently under the tracer"
	default:
		a.traceRecord, a.writes = traced.traceRecord, slices.Concat(traced.writes, a.writes)
		a.events = slices.DeleteFunc(slices.Clone(a.events), func(e trace.Event) bool { return e.Denied() && slices.Contains(a.ports, e.Port) })
		a.answers = slices.Clone(a.answers)
		for i := range a.answers {
			a.answers[i].container = traced.answers[i].container
		}
		if a.second != nil && traced.second != nil {
			a.second = new(a.second.explainedBy(*traced.second, noNewPrivileges))
		}
	}
	return a
}

// saveInSubject makes the result part of the subject's inputs.
func (r runResult) saveInSubject() *result.Trial {
	r.verifier.subject.Inputs.Observed, r.verifier.traced = r.observed, r.traced
	return r.trial
}
