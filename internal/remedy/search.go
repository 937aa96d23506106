package remedy

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/assess/rules"
)

// maxSteps bounds a plan. One that needs more is no small change.
const maxSteps = 200

// obstacle is something that stops an admitted container, or may.
type obstacle struct {
	container string
	fault     model.Fault
	kubelet   bool // not a fault, but the runAsNonRoot check
	message   string
}

func (o obstacle) definite() bool { return o.fault.Doubt == "" }

// same reports whether two obstacles are the one denial. A denial of the same
// thing by another directory, or for want of another bit, is a new one.
func (o obstacle) same(other obstacle) bool {
	blocker := func(f model.Fault) string {
		if f.Blocker == nil {
			return ""
		}
		return f.Blocker.Path
	}
	a, b := o.fault, other.fault
	return o.container == other.container && o.kubelet == other.kubelet && a.Same(b) &&
		a.Missing == b.Missing && blocker(a) == blocker(b) && lineOf(a) == lineOf(b)
}

// lineOf tells apart the denials that are fixed where they are written, one line at a time.
func lineOf(f model.Fault) model.Step {
	editsText := func(c model.Change) bool { return c.Op == model.OpReplaceLines || c.Op == model.OpReplaceScript }
	if len(f.Repairs) == 0 || !slices.ContainsFunc(f.Repairs[0].Changes, editsText) {
		return model.Step{}
	}
	last := f.LastStep()
	return model.Step{File: last.File, Line: last.Line}
}

func obstacles(pod *facts.Pod) []obstacle {
	var all []obstacle
	for _, c := range pod.Containers {
		if refusal := pod.KubeletRefusal(c); refusal != "" {
			all = append(all, obstacle{container: c.Name, kubelet: true, message: refusal})
		}
		if pod.Unmappable(c) {
			all = append(all, obstacle{container: c.Name, message: pod.UnmappedID(c) + " does not fit in the pod's user namespace"})
		}
		for _, fault := range c.Faults() {
			all = append(all, obstacle{container: c.Name, fault: fault, message: rules.Message(fault)})
		}
	}
	return append(all, nodeObstacles(pod)...)
}

func blocked(pod *facts.Pod) bool {
	return !pod.Decision.Admitted || pod.PodSecurity != nil || slices.ContainsFunc(obstacles(pod), obstacle.definite)
}

// failure is why a kind of plan has none.
type failure struct {
	reason string // empty where that kind has no bearing on the pod
	gaveUp bool   // the search reached a limit, so there may be a plan all the same
}

// buildPlan returns the plan of one strategy, checked for harm, or why there is none. like may be nil.
func (p *Planner) buildPlan(pod *facts.Pod, like *likeness, r *strategy) (*plan, failure) {
	current, failed := (&plan{planner: p, before: pod, strategy: r}).searchOnce(like)
	if current == nil {
		return nil, failed
	}
	if r.identity == ownUser && !r.leavesData && !current.harmless() && len(ownership.Moves(pod, current.after)) > 0 {
		inPlace := *r
		inPlace.leavesData = true
		if other, _ := p.buildPlan(pod, like, &inPlace); other != nil && other.harmless() {
			return other, failure{}
		}
	}
	return current, failure{}
}

// search takes a plan that has no steps yet to one that is whole and checked for harm, or says why there is none.
func (p *plan) search() (*plan, failure) {
	steps, reason, ok := p.strategy.firstSteps(p.before)
	if !ok {
		return nil, failure{reason: reason}
	}
	if p, reason = p.with(steps).admit(); p == nil {
		return nil, failure{reason: reason}
	}
	p, failed := p.settle()
	if p != nil {
		p.outcome = p.check()
	}
	return p, failed
}

// settle takes a plan that is admitted to one that clears every blocker with no needless step, or says why it cannot.
func (p *plan) settle() (*plan, failure) {
	p = p.fixAll()
	left := obstacles(p.after)
	if i := slices.IndexFunc(left, obstacle.definite); i >= 0 {
		if p.gaveUp != "" {
			return nil, failure{fmt.Sprintf("the search gave up, because %s; what is left is that %s", p.gaveUp, left[i].message), true}
		}
		return nil, failure{reason: left[i].message}
	}
	p = p.prune()
	if ok, why := p.worthOffering(); !ok {
		return nil, failure{reason: why}
	}
	return p.keepData().keepPortable(), failure{}
}

// admit has the plan's own SCC admit the pod, pinning it where another would win.
func (p *plan) admit() (*plan, string) {
	if !p.admitted() && p.strategy.grantFree() && canPin(p.after) {
		if p.after.Decision.Pin != "" {
			if unpinned := p.plus(unpin(p.after.Decision.Pin)); unpinned.admitted() {
				return unpinned, ""
			}
		}
		p = p.plus(pin(p.target()))
	}
	if p.admitted() {
		return p, ""
	}
	if refusal := p.after.PodSecurity; refusal != nil {
		return nil, refusal.String()
	}
	// With no pin, another SCC that the pod holds will do if it gives no more than was asked.
	asked, _ := p.before.Privilege()
	if given, _ := p.after.Privilege(); p.after.Decision.Admitted && p.strategy.basic && given.Rank() <= asked.Rank() {
		p.strategy = new(*p.strategy)
		p.strategy.scc = p.after.Decision.SCC
		return p, ""
	}
	switch target := p.after.Candidate(p.target()); {
	case target.SCC == "":
		return nil, cmp.Or(p.after.Inputs.Policy.Admit(facts.Request(p.after.Workload)).Refusal, "the cluster has no SCC "+p.target())
	case !target.Fits():
		return nil, target.Violations[0].Message
	case !target.Usable():
		return nil, "its service account may not use " + target.SCC
	}
	return nil, fmt.Sprintf("%s is tried first, and this release has no pin", p.after.Decision.SCC)
}

func (p *plan) admitted() bool {
	return p.after.Decision.Admitted && p.after.Decision.SCC == p.target() && p.after.PodSecurity == nil
}

// fixAll takes the obstacles in the order in which start-up meets them. Fixing
// one can uncover others, so the pod is judged again after each.
func (p *plan) fixAll() *plan {
	var tried []obstacle
	for {
		left := obstacles(p.after)
		i := slices.IndexFunc(left, func(o obstacle) bool { return !slices.ContainsFunc(tried, o.same) })
		if i < 0 {
			return p
		}
		if len(p.steps) >= p.planner.maxSteps {
			p.gaveUp = fmt.Sprintf("it stops at %d steps", p.planner.maxSteps)
			return p
		}
		tried = append(tried, left[i])
		p = p.fix(left[i])
	}
}

// fix returns the plan with the first step that clears an obstacle, or as it is if none does.
func (p *plan) fix(o obstacle) *plan {
	var unread string
	for _, fix := range p.candidateFixes(o) {
		next := p.plus(fix)
		switch {
		case next == nil || !next.admitted() || slices.ContainsFunc(obstacles(next.after), o.same):
		case p.reachesSameProgram(next):
			next.cleared = append(slices.Clip(p.cleared), o)
			return next
		default:
			unread = cmp.Or(unread, newlyUnread(p.after, next.after))
		}
	}
	if unread != "" && o.definite() {
		p.gaveUp = cmp.Or(p.gaveUp, "start-up could not be followed past a step ("+unread+")")
	}
	return p
}

// newlyUnread says why a start-up that could be followed no longer can.
func newlyUnread(before, after *facts.Pod) string {
	for was, now := range containerPairs(before, after) {
		if was.Trace != nil && was.Trace.Unread == "" && now.Trace.Unread != "" {
			return now.Trace.Unread
		}
	}
	return ""
}

// reachesSameProgram reports whether start-up still gets as far in next as in p. A
// fault that goes only because its step is no longer reached is not fixed.
func (p *plan) reachesSameProgram(next *plan) bool {
	if next == nil || !next.admitted() || newlyUnread(p.after, next.after) != "" {
		return false
	}
	for c, edited := range containerPairs(p.after, next.after) {
		was, now := c.Trace, edited.Trace
		if was != nil && (now.OwnExits > was.OwnExits || was.Understood && endsInOtherProgram(was, now)) {
			return false
		}
	}
	return true
}

// endsInOtherProgram reports whether start-up has lost its program. One that reaches no
// application is named for its first word, which a fix may have taken off.
func endsInOtherProgram(was, now *model.Trace) bool {
	return was.Program != "" && was.Program != now.Program &&
		(was.Program != path.Base(was.Argv[0]) || len(now.Argv) == 0 || was.Argv[0] == now.Argv[0])
}

// prune drops each step that the others have made needless.
func (p *plan) prune() *plan {
	for i, step := range slices.Backward(p.steps) {
		if step.essential {
			continue
		}
		left := obstacles(p.after)
		isNew := func(o obstacle) bool {
			return !slices.ContainsFunc(left, func(old obstacle) bool { return old.same(o) && old.definite() == o.definite() })
		}
		if next := p.with(slices.Delete(slices.Clone(p.steps), i, i+1)); p.reachesSameProgram(next) && !slices.ContainsFunc(obstacles(next.after), isNew) {
			p = next
		}
	}
	return p
}
