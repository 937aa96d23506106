package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// idleRounds is how often a loop that waits, or that rests on a guess, is followed.
const idleRounds = 2

// retryRounds is how often a loop is followed that waits in order to try again what it was denied.
const retryRounds = 128

// round tells what one round of a loop has done.
type round struct {
	p                          *proc.Process
	guesses, pauses, tolerated int
}

func (s *shell) newRound() round { return round{s.p, s.p.Guesses(), s.p.Pauses(), s.p.Tolerated()} }

func (r round) guessed() bool { return r.p.Guesses() > r.guesses }

func (r round) paused() bool { return r.p.Pauses() > r.pauses }

// retries reports whether the round was denied something, and all else in it is known.
func (r round) retries() bool { return r.p.Tolerated() > r.tolerated && !r.guessed() }

// body runs one round of a loop, and reports whether the loop goes on.
func (s *shell) body(list []*syntax.Stmt) bool {
	s.loops++
	s.branch(reason{}, list...)
	s.loops--
	if s.flow != breaking && s.flow != continuing {
		return s.flow == onward && s.p.Spend()
	}
	if s.levels--; s.levels > 0 {
		return false
	}
	again := s.flow == continuing
	s.flow = onward
	return again
}

func (s *shell) whileLoop(loop *syntax.WhileClause) {
	endless := len(loop.Cond) == 1 && slices.Contains([]string{"true", ":", "[ 1 ]", "[ true ]", "false"}, s.script.step(loop.Cond[0]).Text)
	var result status
	mayEnd := !endless || callsAny(loop.Do, "break", "return", "exit")
	for idle, rounds := 0, 0; ; rounds++ {
		this, applications := s.newRound(), s.counts.applications
		cond := s.condition(loop.Cond...)
		if s.flow != onward {
			return
		}
		if cond.Failed() != loop.Until {
			break
		}
		if idle == idleRounds {
			s.leaveIdleLoop(loop, cond, endless)
			return
		}
		guessed := this.guessed()
		if s.heldBy = nil; !s.body(loop.Do) {
			return
		}
		result = s.last
		retries := mayEnd && rounds < retryRounds && this.retries() && s.counts.applications == applications
		if !retries && (guessed || this.paused() || endless && (this.guessed() || s.counts.applications > applications)) {
			idle++
		}
	}
	s.last = result
}

// holdLoop notes a way out of a loop that a denial has closed.
func (s *shell) holdLoop(why reason, notRun []*syntax.Stmt) {
	if len(why.causes) > 0 && s.loops > 0 && callsAny(notRun, "break") {
		s.heldBy = why.causes
	}
}

// leaveIdleLoop takes it that what a loop waits for happens, unless it waits for
// a denial to end, or has no way out.
func (s *shell) leaveIdleLoop(loop *syntax.WhileClause, cond status, endless bool) {
	s.last = status{}
	switch {
	case slices.ContainsFunc(cond.Causes, func(d *proc.Denial) bool { return d.Fault.Kind != "" }):
		s.last, s.flow = code(1).because(cond.reason()), exiting
	case endless && slices.ContainsFunc(s.heldBy, func(d *proc.Denial) bool { return d.Fault.Kind != "" }):
		s.last, s.flow = code(1).because(reason{causes: s.heldBy}), exiting
	case endless && !callsAny(loop.Do, "break", "return"):
		s.flow = exiting
	}
}

func (s *shell) forLoop(loop *syntax.ForClause) {
	switch head := loop.Loop.(type) {
	case *syntax.WordIter:
		s.forEach(loop, head)
	case *syntax.CStyleLoop:
		s.count(loop, head)
	}
}

func (s *shell) forEach(loop *syntax.ForClause, head *syntax.WordIter) {
	items, step := s.args, s.script.step(loop)
	if head.InPos.IsValid() {
		leave := s.p.Enter(step)
		items = s.fields(head.Items...)
		leave()
	}
	s.finish(status{})
	for _, item := range items {
		if s.flow != onward {
			return
		}
		if item == proc.Maybe && !s.p.At(step).Either("", true) {
			continue
		}
		s.seen = reason{}
		if s.set(head.Name.Value, item); !s.body(loop.Do) {
			return
		}
	}
}

func (s *shell) count(loop *syntax.ForClause, head *syntax.CStyleLoop) {
	s.arithmetic(head.Init)
	s.finish(status{})
	for idle, rounds := 0, 0; idle < idleRounds && s.flow == onward; s.arithmetic(head.Post) {
		this := s.newRound()
		leave := s.p.Enter(s.script.step(loop))
		more := head.Cond == nil || s.nonZero(head.Cond)
		leave()
		guessed := this.guessed()
		if !more || !s.body(loop.Do) {
			return
		}
		if rounds++; guessed || this.paused() && (rounds > retryRounds || !this.retries()) {
			idle++
		}
	}
}
