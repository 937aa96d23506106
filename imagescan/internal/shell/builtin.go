package shell

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// readAll names the builtin behind $(< file). No script can spell it.
const readAll = "\x00cat"

// builtin returns the builtin of that name, or nil.
func (s *shell) builtin(name string) func(args []string) status {
	switch name {
	case "true", "false":
		return func([]string) status { return truth(name == "true").because(s.guard) }
	case ":", "hash", "alias", "unalias", "disown", "jobs", "fg", "bg", "enable", "complete", "times":
		return func([]string) status { return status{} }
	case "echo":
		return s.echo
	case "printf":
		return s.printf
	case "test":
		return s.testBuiltin
	case "[":
		return func(args []string) status { return s.testBuiltin(args[:max(len(args)-1, 0)]) }
	case "pwd", "kill":
		return s.asBuiltin(name)
	case readAll:
		return s.asBuiltin("cat")
	case "exit", "return":
		return func(args []string) status { return s.leave(name, args) }
	case "break", "continue":
		return func(args []string) status { return s.leaveLoop(name, args) }
	case "declare", "typeset", "local", "export", "readonly":
		return func(args []string) status { return s.declareWords(&declaration{builtin: name}, args) }
	case "mapfile", "readarray":
		return s.mapfile
	case ".", "source":
		return s.source
	case "command", "builtin":
		return s.plainCommand
	}
	return s.stateBuiltin(name)
}

func (s *shell) stateBuiltin(name string) func(args []string) status {
	switch name {
	case "exec":
		return s.exec
	case "eval":
		return s.eval
	case "set":
		return s.setBuiltin
	case "shopt":
		return s.shopt
	case "shift":
		return s.shift
	case "unset":
		return s.unset
	case "cd":
		return s.cd
	case "pushd":
		return s.pushd
	case "popd":
		return s.popd
	case "umask":
		return s.umask
	case "read":
		return s.read
	case "getopts":
		return s.getopts
	case "wait":
		return s.wait
	case "type":
		return s.typeBuiltin
	case "trap":
		return s.trap
	case "ulimit":
		return s.ulimit
	case "compgen":
		return s.compgen
	}
	return nil
}

func (s *shell) echo(args []string) status {
	if s.dash { // its echo always reads escapes, and knows only -n
		end := "\n"
		if len(args) > 0 && args[0] == "-n" {
			args, end = args[1:], ""
		}
		s.p.Print(command.Unescape(strings.Join(args, " ")) + end)
		return status{}
	}
	return s.asBuiltin("echo")(args)
}

func (s *shell) printf(args []string) status {
	if len(args) > 2 && args[0] == "-v" {
		s.set(args[1], command.Format(args[2], args[3:]))
		return status{}
	}
	return s.asBuiltin("printf")(args)
}

// leave is exit and return.
func (s *shell) leave(name string, args []string) status {
	st := s.last
	if len(args) > 0 {
		n, err := strconv.Atoi(args[0])
		st = code(n & 0xff).because(s.seen)
		st.Unsure = err != nil
	}
	if len(st.Causes) == 0 {
		st = st.because(s.guard)
	}
	switch {
	case name == "return":
		s.flow = returning
	case st.Failed():
		return s.end(st, proc.Deliberate)
	default:
		if st.DependsOnUser && !st.guessed {
			s.p.StopEarly()
		}
		s.flow = exiting
	}
	return st
}

func (s *shell) leaveLoop(name string, args []string) status {
	if s.loops == 0 {
		return status{}
	}
	s.flow, s.levels = breaking, 1
	if name == "continue" {
		s.flow = continuing
	}
	if len(args) > 0 {
		n, _ := strconv.Atoi(args[0])
		s.levels = min(max(n, 1), s.loops)
	}
	return status{}
}

func (s *shell) exec(args []string) status {
	_, argv := command.ParseLeading(args, "a")
	if len(argv) == 0 {
		return status{}
	}
	st := s.external(argv, (*proc.Process).SpawnInPlace)
	s.flow, s.onExit = exiting, ""
	return st
}

func (s *shell) eval(args []string) status {
	text := strings.Join(args, " ")
	if proc.Blank(text) {
		s.p.Blind(model.BlindValue, "a script evaluates text that is not known")
		return status{}
	}
	s.interpret(source{text: text, derived: true})
	return s.last
}

func (s *shell) source(args []string) status {
	if len(args) == 0 {
		return code(2)
	}
	file := args[0]
	if !strings.Contains(file, "/") {
		for dir := range strings.SplitSeq(s.value("PATH"), ":") {
			if s.p.Exists(dir + "/" + args[0]) {
				file = dir + "/" + args[0]
				break
			}
		}
	}
	if outer := s.args; len(args) > 1 {
		s.args = args[1:]
		defer func() { s.args = outer }()
	}
	_, err := s.p.Open(file)
	s.include(file)
	if s.flow == returning {
		s.flow = onward
	}
	if err != nil && s.last.Failed() && s.options["posix"] {
		return s.quit(s.last)
	}
	return s.last
}

// plainCommand is command and builtin.
func (s *shell) plainCommand(args []string) status {
	options, argv := command.ParseLeading(args, "")
	switch {
	case len(argv) == 0:
		return status{}
	case options.Has("v", "V"):
		return s.locate(argv, false)
	}
	s.dispatch(argv, false)
	return s.last
}

func (s *shell) typeBuiltin(args []string) status {
	options, names := command.ParseLeading(args, "")
	return s.locate(names, options.Has("t"))
}

// locate prints what each name stands for, or only its kind.
func (s *shell) locate(names []string, kindOnly bool) status {
	for _, name := range names {
		kind, place := "builtin", name
		if _, ok := s.functions[name]; ok {
			kind = "function"
		} else if s.builtin(name) == nil {
			p := s.process()
			file, err := p.LookPath(name)
			if err != nil && (!errors.Is(err, proc.ErrUnknown) || !p.Either("command "+name, true)) {
				return code(1)
			}
			kind, place = "file", file
		}
		if kindOnly {
			place = kind
		}
		s.p.Print(place + "\n")
	}
	return status{}
}

func (s *shell) setBuiltin(args []string) status {
	if len(args) == 0 || len(args) == 1 && (args[0] == "-o" || args[0] == "+o") {
		s.p.Print(proc.Maybe)
		return status{}
	}
	rest := s.setOptions(args)
	if len(rest) > 0 || slices.Contains(args, "--") {
		s.args = rest
	}
	return status{}
}

func (s *shell) shopt(args []string) status {
	options, names := command.ParseLeading(args, "")
	for _, name := range names {
		if !options.Has("s", "u") {
			return truth(s.options[name])
		}
		s.options[name] = options.Has("s")
	}
	return status{}
}

func (s *shell) shift(args []string) status {
	n, err := strconv.Atoi(cmp.Or(strings.Join(args, ""), "1"))
	if err != nil || n < 0 || n > len(s.args) {
		return code(1)
	}
	s.args = s.args[n:]
	return status{}
}

func (s *shell) wait(args []string) status {
	options, ids := command.ParseLeading(args, "")
	s.p.Pause()
	var st status
	for i, job := range s.jobs {
		named := len(ids) > 0 && ids[len(ids)-1] == strconv.Itoa(firstJob+i)
		if named || options.Has("n") && !st.Failed() { // a job that fails is the first to end
			st = job
		}
	}
	return st
}

func (s *shell) compgen(args []string) status {
	options, prefix := command.ParseLeading(args, "AGW")
	var found []string
	switch {
	case options.Has("G"):
		found, _ = s.p.Glob(options.Value("G"))
	case options.Has("v", "e"), options.Value("A") == "variable":
		found = s.names(strings.Join(prefix, ""))
	default:
		found = []string{proc.Maybe}
	}
	for _, name := range found {
		s.p.Print(name + "\n")
	}
	return truth(len(found) > 0)
}
