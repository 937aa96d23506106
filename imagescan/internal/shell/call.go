package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
)

// special lists the builtins whose errors end a POSIX shell.
var special = []string{":", ".", "eval", "exec", "export", "readonly", "set", "shift", "unset"}

// call runs a simple command.
func (s *shell) call(st *syntax.Stmt, call *syntax.CallExpr) {
	var argv []string
	starts := make([]int, len(call.Args))
	for i, word := range call.Args {
		starts[i] = len(argv)
		argv = append(argv, s.fields(word)...)
	}
	if s.flow != onward {
		return
	}
	s.remember(st, argv, starts)
	words := s.seen
	restore, ok := s.redirect(st.Redirs)
	switch {
	case !ok:
		if s.flow == onward && s.options["posix"] && len(argv) > 0 && slices.Contains(special, argv[0]) {
			s.last = s.quit(s.last)
		}
	case len(argv) == 0:
		s.assignAll(call.Assigns)
	case len(argv) == 1 && argv[0] == "exec":
		s.last = status{}
		return // its redirections stay
	default:
		s.withAssignments(call.Assigns, func() {
			s.seen = words
			s.dispatch(argv, true)
		})
	}
	restore()
	s.blameWords(words)
}

// blameWords puts a failure down to the denial that spoilt one of the command's words, if any did.
func (s *shell) blameWords(words reason) {
	if s.last.Failed() && s.flow == onward {
		if causes := words.indirect().causes; len(causes) > 0 {
			s.last.Causes = causes
		}
	}
}

func (s *shell) assignAll(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		s.assign(assign)
	}
	if s.captured != nil {
		s.finish(*s.captured)
	} else {
		s.finish(status{})
	}
}

// withAssignments runs a command with variables of its own.
func (s *shell) withAssignments(assigns []*syntax.Assign, run func()) {
	if len(assigns) == 0 {
		run()
		return
	}
	scope := map[string]variable{}
	s.scopes = append(s.scopes, scope)
	for _, assign := range assigns {
		if assign.Name != nil {
			v := s.variable(assign.Name.Value)
			v.exported, v.readonly = true, false
			scope[assign.Name.Value] = v
			s.assign(assign)
		}
	}
	if s.flow == onward {
		run()
	}
	s.scopes = s.scopes[:len(s.scopes)-1]
}

func (s *shell) dispatch(argv []string, functions bool) {
	if fn, ok := s.functions[argv[0]]; ok && functions {
		s.invoke(fn, argv)
		return
	}
	if builtin := s.builtin(argv[0]); builtin != nil {
		s.last = builtin(argv[1:])
		return
	}
	s.last = s.external(argv, (*proc.Process).Spawn)
}

func (s *shell) invoke(fn function, argv []string) {
	args, script, loops, pipeline := s.args, s.script, s.loops, s.pipeline
	s.args, s.script, s.loops, s.pipeline = argv[1:], fn.script, 0, nil
	s.scopes, s.calls = append(s.scopes, map[string]variable{}), append(s.calls, argv[0])
	s.statement(fn.body)
	s.scopes, s.calls = s.scopes[:len(s.scopes)-1], s.calls[:len(s.calls)-1]
	s.args, s.script, s.loops, s.pipeline = args, script, loops, pipeline
	if s.flow == returning {
		s.flow = onward
	}
}

// process returns the shell's process with the exported variables as its environment.
func (s *shell) process() *proc.Process {
	p := s.p.Fork()
	p.SetEnviron(s.environment())
	return p
}

func (s *shell) external(argv []string, spawn func(*proc.Process, ...string) proc.Status) status {
	p := s.process()
	if _, exported := p.LookupEnv("PATH"); !exported {
		p.Setenv("PATH", s.value("PATH"))
	}
	st := status{Status: spawn(p, argv...)}
	if st.Code == 127 && len(st.Causes) == 0 && s.options["unread"] {
		st = status{Status: proc.Status{Unsure: true}} // a function of a file that was not read
	}
	if st.DependsOnUser {
		s.counts.dependsOnUser++
	}
	if st.Unsure || st.Server {
		s.counts.applications++
		s.guard = reason{} // what follows is more likely about this program
	}
	if name := path.Base(argv[0]); name == "test" || name == "expr" || strings.HasSuffix(name, "grep") {
		st = st.because(s.seen)
	}
	return st
}

// asBuiltin runs a standard command as a builtin, which needs no file in the image.
func (s *shell) asBuiltin(name string) func([]string) status {
	return func(args []string) status {
		return s.try(func(p *proc.Process) {
			p.Args = append([]string{name}, args...)
			command.Standard(name)(p)
		})
	}
}
