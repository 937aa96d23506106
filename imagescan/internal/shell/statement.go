package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

func (s *shell) statements(list []*syntax.Stmt) {
	outer := s.guard
	for _, st := range list {
		if s.flow != onward {
			break
		}
		s.statement(st)
	}
	s.guard = outer
}

func (s *shell) statement(st *syntax.Stmt) {
	if !s.p.Spend() {
		s.flow, s.last = exiting, status{}
		return
	}
	switch {
	case st.Background:
		sub := s.subshell()
		sub.p.Stdin = nil
		sub.foreground(st)
		s.p.Ignore(inBackground(sub.last.Status))
		s.jobs, s.last = append(s.jobs, sub.last), status{}
	case st.Negated:
		s.tested++
		s.foreground(st)
		s.tested--
		if s.flow == onward && !s.last.Unsure {
			s.last.Code = truth(s.last.Failed()).Code
		}
	default:
		s.foreground(st)
	}
}

// inBackground takes a job for a service, unless all it failed to do is set owners or modes.
func inBackground(job proc.Status) proc.Status {
	job.Server = job.Server || slices.ContainsFunc(job.Causes, func(d *proc.Denial) bool { return !isHousekeeping(d.Fault.Kind) })
	return job
}

// foreground runs a statement with its redirections, and applies set -e.
func (s *shell) foreground(st *syntax.Stmt) {
	if compound(st.Cmd) && len(st.Redirs) == 0 {
		s.command(st)
		return
	}
	defer s.p.Enter(s.script.step(st))()
	s.seen, s.captured = reason{}, nil
	if call, ok := st.Cmd.(*syntax.CallExpr); ok {
		s.call(st, call)
	} else {
		restore, ok := s.redirect(st.Redirs)
		if ok {
			s.command(st)
		}
		if restore(); ok && compound(st.Cmd) {
			return
		}
	}
	s.errexit()
}

func (s *shell) errexit() {
	if s.flow != onward || !s.last.Failed() {
		return
	}
	if s.tested > 0 {
		s.p.Handle(s.last.Status)
		return
	}
	if s.runErrorTrap(); s.flow != onward {
		return
	}
	if s.options["errexit"] {
		s.last = s.quit(s.last)
	} else {
		s.p.Ignore(s.last.Status)
	}
}

// compound reports whether a command only holds others, whose failures set -e has seen already.
func compound(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.Block, *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.FuncDecl, *syntax.TimeClause:
		return true
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt
	}
	return false
}

func (s *shell) command(st *syntax.Stmt) {
	switch cmd := st.Cmd.(type) {
	case nil:
		s.last = status{}
	case *syntax.Block:
		s.statements(cmd.Stmts)
	case *syntax.Subshell:
		sub := s.subshell()
		sub.statements(cmd.Stmts)
		s.last = sub.last
	case *syntax.BinaryCmd:
		if compound(cmd) {
			s.andOr(cmd)
		} else {
			s.pipe(st)
		}
	case *syntax.IfClause:
		s.ifClause(cmd, reason{})
	case *syntax.WhileClause:
		s.whileLoop(cmd)
	case *syntax.ForClause:
		s.forLoop(cmd)
	case *syntax.CaseClause:
		s.caseClause(cmd)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.functions[cmd.Name.Value] = function{s.script, cmd.Body}
		}
		s.last = status{}
	case *syntax.TestClause:
		s.finish(s.test(cmd.X))
	case *syntax.ArithmCmd:
		s.finish(truth(s.nonZero(cmd.X)).because(s.seen))
	case *syntax.LetClause:
		s.let(cmd)
	case *syntax.DeclClause:
		s.finish(s.declareClause(cmd))
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			s.statement(cmd.Stmt)
		}
	default:
		s.p.MarkUnknownStatus()
		s.p.Blind(model.BlindSyntax, "the script uses a construct that is not followed: "+s.script.step(st).Text)
	}
}

// finish sets a command's status, unless expanding its words has ended the shell.
func (s *shell) finish(st status) {
	if s.flow != exiting {
		s.last = st
	}
}

// condition runs statements whose status is looked at, and settles it.
func (s *shell) condition(list ...*syntax.Stmt) status {
	outer := s.guard
	s.guard = reason{}
	s.tested++
	s.statements(list)
	s.tested--
	s.guard = outer
	if s.last.Unsure && s.flow == onward && len(list) > 0 {
		defer s.p.Enter(s.script.step(list[len(list)-1]))()
		s.last = s.decide(s.last)
	}
	return s.last
}

// branch runs statements that are reached for a reason.
func (s *shell) branch(why reason, list ...*syntax.Stmt) {
	outer := s.guard
	s.guard = why
	s.statements(list)
	s.guard = outer
}

// passOver notes a branch that was not taken. If it would have left the script,
// then what follows is reached for the same reason.
func (s *shell) passOver(why reason, list ...*syntax.Stmt) {
	s.guard = reason{}
	s.holdLoop(why, list)
	if (why.dependsOnUser || why.guessed || len(why.causes)+len(why.wanted) > 0) && callsAny(list, "exit", "return", "exec") {
		s.guard = why
	}
}

// forWantOf watches the branch that follows a test for paths that are missing, until done is called.
func (s *shell) forWantOf(names []string) (done func()) {
	applications := s.counts.applications
	return func() { s.p.FirstRun(names, s.counts.applications > applications) }
}

func (s *shell) andOr(cmd *syntax.BinaryCmd) {
	before := len(s.p.Missed())
	left := s.condition(cmd.X)
	defer s.forWantOf(s.p.Missed()[before:])()
	switch {
	case s.flow != onward:
	case left.Failed() == (cmd.Op == syntax.OrStmt):
		s.branch(left.reason(), cmd.Y)
		if s.flow == onward {
			s.last.wanted = join(s.last.wanted, left.wanted)
		}
	case left.Failed():
		s.passOver(left.reason(), cmd.Y)
	}
}

func (s *shell) ifClause(clause *syntax.IfClause, earlier reason) {
	if len(clause.Cond) == 0 {
		s.branch(earlier, clause.Then...)
		return
	}
	before := len(s.p.Missed())
	cond := s.condition(clause.Cond...)
	defer s.forWantOf(s.p.Missed()[before:])()
	switch {
	case s.flow != onward:
	case !cond.Failed():
		s.branch(cond.reason(), clause.Then...)
	case clause.Else != nil:
		s.holdLoop(cond.reason(), clause.Then)
		s.ifClause(clause.Else, earlier.and(cond.reason()))
	default:
		s.last = status{}
		s.passOver(cond.reason(), clause.Then...)
	}
}

func (s *shell) caseClause(clause *syntax.CaseClause) {
	s.seen = reason{}
	leave := s.p.Enter(s.script.step(clause))
	word := s.literal(clause.Word)
	leave()
	why, falling, ran, guesses := s.seen, false, false, s.p.Guesses()
	for _, item := range clause.Items {
		if s.flow != onward || !falling && !s.caseMatches(item, word) {
			continue
		}
		why.guessed = s.p.Guesses() > guesses
		s.branch(why, item.Stmts...)
		ran = len(item.Stmts) > 0
		if falling = item.Op == syntax.Fallthrough; item.Op == syntax.Break {
			break
		}
	}
	if !ran {
		s.finish(status{})
	}
}

func (s *shell) caseMatches(item *syntax.CaseItem, word string) bool {
	for _, pattern := range item.Patterns {
		leave := s.p.Enter(s.script.step(pattern))
		matches := s.matches(s.pattern(pattern), word)
		if leave(); matches {
			return true
		}
	}
	return false
}

// pipe runs the parts of a pipeline one after another, each in a subshell.
func (s *shell) pipe(st *syntax.Stmt) {
	parts := pipelineParts(st)
	input := s.p.Stdin
	var result, failed status
	for i, part := range parts {
		sub := s.subshell()
		sub.p.Stdin, sub.pipeline = input, st
		if i < len(parts)-1 {
			input = new(proc.Stream)
			sub.p.Stdout = input
		}
		if _, simple := part.Cmd.(*syntax.CallExpr); simple && !sub.callsFunction(part) {
			sub.options["errexit"] = false // the pipeline's status is what counts
		}
		sub.statement(part)
		dependsOnUser := result.DependsOnUser || sub.last.DependsOnUser || sub.seen.dependsOnUser
		if result = sub.last; result.Failed() {
			failed = result.because(reason{causes: failed.Causes})
		}
		result.DependsOnUser = dependsOnUser
	}
	switch {
	case failed.Failed() && s.options["pipefail"]:
		result = failed
	case result.Failed():
		result = result.because(reason{causes: failed.Causes})
	}
	s.last = result
}

func (s *shell) callsFunction(st *syntax.Stmt) bool {
	call, ok := st.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && s.functions[call.Args[0].Lit()].body != nil
}

func pipelineParts(st *syntax.Stmt) []*syntax.Stmt {
	if cmd, ok := st.Cmd.(*syntax.BinaryCmd); ok && !compound(cmd) {
		return append(pipelineParts(cmd.X), pipelineParts(cmd.Y)...)
	}
	return []*syntax.Stmt{st}
}
