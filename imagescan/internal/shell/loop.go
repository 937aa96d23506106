package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// idleRounds is how often a loop that waits, or that rests on a guess, is followed.
const idleRounds = 2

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
	for idle := 0; ; {
		guesses, pauses, applications := s.p.Guesses(), s.p.Pauses(), s.counts.applications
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
		guessed := s.p.Guesses() > guesses
		if !s.body(loop.Do) {
			return
		}
		result = s.last
		if guessed || s.p.Pauses() > pauses || endless && (s.p.Guesses() > guesses || s.counts.applications > applications) {
			idle++
		}
	}
	s.last = result
}

// leaveIdleLoop takes it that what a loop waits for happens, unless it waits for
// a denial to end, or has no way out.
func (s *shell) leaveIdleLoop(loop *syntax.WhileClause, cond status, endless bool) {
	s.last = status{}
	switch {
	case slices.ContainsFunc(cond.Causes, func(d *proc.Denial) bool { return d.Fault.Kind != "" }):
		s.last, s.flow = code(1).because(cond.reason()), exiting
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
	for idle := 0; idle < idleRounds && s.flow == onward; s.arithmetic(head.Post) {
		guesses, pauses := s.p.Guesses(), s.p.Pauses()
		leave := s.p.Enter(s.script.step(loop))
		more := head.Cond == nil || s.nonZero(head.Cond)
		leave()
		guessed := s.p.Guesses() > guesses
		if !more || !s.body(loop.Do) {
			return
		}
		if guessed || s.p.Pauses() > pauses {
			idle++
		}
	}
}
