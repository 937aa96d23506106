// Package shell interprets sh and bash scripts on an abstract process. Values
// and conditions may be unknown, and every status remembers what decided it, so
// that a script's failure can be traced to the denial or the check behind it.
package shell

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Interpreter is the Program of every shell in one container. It keeps what does
// not change from run to run, and is not safe for concurrent use.
type Interpreter struct {
	scripts  map[source]*script
	exported map[string]function // by the value of the variable that carries each
	sites    map[model.Step]site // the commands that a repair may guard
}

// New returns an Interpreter.
func New() *Interpreter {
	return &Interpreter{
		scripts: map[source]*script{}, exported: map[string]function{}, sites: map[model.Step]site{},
	}
}

// flow is what makes a shell leave the statements that it is in.
type flow int

const (
	onward flow = iota
	breaking
	continuing
	returning
	exiting
)

// shell is one shell process, or a subshell of one.
type shell struct {
	*Interpreter
	p      *proc.Process
	script *script // the text that is being run
	bash   bool
	dash   bool

	name            string // $0
	args            []string
	scopes          []map[string]variable // the global one first
	functions       map[string]function
	calls           []string // the functions being run, innermost last
	options         map[string]bool
	files           map[string]*proc.Stream // descriptors above 2
	dirs            []string                // of pushd
	jobs            []status
	onExit, onError string // traps
	optionAt        int    // how far getopts is into a cluster of letters

	last     status
	flow     flow
	levels   int // of loops that break or continue has yet to leave
	loops    int
	heldBy   []*proc.Denial // what kept this round of a loop from its break
	tested   int            // above 0 where a failure is looked at, so that set -e rests
	guard    reason         // why the shell is on this branch
	seen     reason         // what the present command's words rest on
	captured *status        // of the present command's last substitution
	pipeline *syntax.Stmt   // the pipeline that this subshell is a part of
	replaced *site          // the last set -- that put a change of user first
	counts   *counts        // shared with subshells
}

// counts holds how much a shell and its subshells have run.
type counts struct {
	dependsOnUser int // commands that tell who the process is
	applications  int // programs whose outcome is not known
}

type function struct {
	script *script
	body   *syntax.Stmt
}

// Run is the Program of sh, bash and their kin.
func (in *Interpreter) Run(p *proc.Process) {
	binary := path.Base(cmp.Or(p.Exe.Path, p.Name()))
	s := &shell{
		Interpreter: in, p: p.Fork(), name: p.Args[0], counts: new(counts),
		bash: binary == "bash" || p.Name() == "bash", dash: binary == "dash",
		functions: map[string]function{}, options: map[string]bool{}, files: map[string]*proc.Stream{},
	}
	s.options["posix"] = !s.bash || p.Name() == "sh"
	s.importEnvironment()
	operands := s.setOptions(p.Args[1:])
	if s.options["l"] || s.options["login"] {
		s.sourceIfThere("/etc/profile")
	}
	if !s.options["posix"] {
		s.sourceIfThere(p.Getenv("BASH_ENV"))
	}
	s.main(operands)
	s.runExitTrap()
	p.Exit(0)
	if p.Adopt(s.last.Status) && s.last.Unsure {
		p.MarkUnknownStatus()
	}
}

func (s *shell) main(operands []string) {
	switch {
	case s.options["version"], s.options["noexec"]:
	case s.options["c"] && len(operands) > 0:
		if len(operands) > 1 {
			s.name, s.args = operands[1], operands[2:]
		}
		s.inline(operands[0])
	case len(operands) == 0 || s.options["s"]:
		s.args = operands
		s.inline(s.p.Stdin.ReadAll())
	default:
		file := operands[0]
		if !strings.Contains(file, "/") && !s.p.Exists(file) {
			file, _ = s.p.LookPath(file)
		}
		s.name, s.args, s.p.Exe.Name = operands[0], operands[1:], path.Base(file)
		s.include(file)
	}
}

// inline runs a script that is an argument, or comes on standard input.
func (s *shell) inline(text string) {
	if proc.Blank(text) {
		s.p.Blind(model.BlindFile, "a shell is given a script whose text is not known")
	}
	s.interpret(source{text: text})
}

// include runs a file in this shell.
func (s *shell) include(file string) {
	text, err := s.p.ReadFile(file)
	if err != nil {
		s.last = s.try(func(p *proc.Process) {
			p.Need(err, proc.Note{Log: p.Name() + ": cannot open " + file + ": {error}"})
		})
		if errors.Is(err, proc.ErrUnknown) {
			s.options["unread"] = true
			s.unknownProgram()
		}
		return
	}
	s.p.Use(file)
	entry, _ := s.p.Stat(file)
	if entry.Node != nil && entry.Type == model.Special {
		entry.Path = ""
	}
	s.interpret(source{file: s.p.Original(entry.Path, text), spelled: file, text: text})
}

func (s *shell) sourceIfThere(file string) {
	if file != "" && s.p.Exists(file) {
		s.tested++
		s.include(file)
		s.tested--
		s.flow, s.last = onward, status{}
	}
}

func (s *shell) interpret(src source) {
	outer := s.script
	s.script, s.last = s.parse(src), status{}
	s.statements(s.script.statements)
	if err := s.script.err; err != nil && s.flow == onward {
		s.p.MarkUnknownStatus()
		s.p.Blind(model.BlindSyntax, cmp.Or(src.file, "an inline script")+" could not be parsed: "+err.Error())
	}
	s.script = outer
}

// unknownProgram stands for running text that is not known, such as an installer from the network.
func (s *shell) unknownProgram() {
	if s.p.Building() {
		s.p.Spawn(proc.Unknown)
	}
	s.p.Blind(model.BlindValue, "a script runs a file whose text is not known")
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.p, sub.jobs, sub.loops, sub.onExit, sub.onError = s.p.Fork(), nil, 0, "", ""
	sub.scopes = make([]map[string]variable, len(s.scopes))
	for i, scope := range s.scopes {
		sub.scopes[i] = maps.Clone(scope)
	}
	sub.functions, sub.options, sub.files = maps.Clone(s.functions), maps.Clone(s.options), maps.Clone(s.files)
	sub.calls, sub.dirs = slices.Clip(s.calls), slices.Clip(s.dirs)
	return &sub
}

var optionNames = map[rune]string{'e': "errexit", 'u': "nounset", 'a': "allexport", 'f': "noglob", 'n': "noexec"}

// setOptions applies the options of set, or of the shell's own command line, and returns the rest.
func (s *shell) setOptions(args []string) []string {
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		arg, on := args[0], args[0][0] == '-'
		if args = args[1:]; arg == "--" || arg == "-" {
			break
		}
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			s.options[long] = true
			continue
		}
		for _, letter := range arg[1:] {
			name := cmp.Or(optionNames[letter], string(letter))
			if (letter == 'o' || letter == 'O') && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			s.options[name] = on
		}
	}
	return args
}
