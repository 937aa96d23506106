package remedy

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sccfit/sccfit/internal/distinct"
)

// sysctlScript gathers the sysctls that a command sets. It needs no image, and
// takes every branch: the question is what the command could ever do.
type sysctlScript struct {
	variables map[string]string // empty where the value is not known
	set       []corev1.Sysctl
	doesMore  bool
}

// sysctlsSetBy returns what a container sets, or nil if it may do anything else.
func sysctlsSetBy(c *corev1.Container) []corev1.Sysctl {
	if len(c.Command) == 0 {
		return nil
	}
	s := &sysctlScript{variables: map[string]string{}}
	for _, variable := range c.Env {
		s.variables[variable.Name] = variable.Value
	}
	if s.call(slices.Concat(c.Command, c.Args)); s.doesMore {
		return nil
	}
	return s.set
}

// harmless are the commands that leave nothing behind once their container has ended.
var harmless = strings.Fields("[ : cat echo exit false printf set test true ulimit")

// unknownWord stands for a word whose value is only known when the script runs.
const unknownWord = "\x00"

func (s *sysctlScript) call(argv []string) {
	switch name := path.Base(argv[0]); {
	case name == "sysctl":
		s.sysctl(argv[1:])
	case name == "sh" || name == "bash" || name == "ash" || name == "dash":
		i := slices.IndexFunc(argv[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }) + 1
		if i < 2 || !strings.Contains(strings.Join(argv[1:i], ""), "c") {
			s.doesMore = true
			return
		}
		s.script(argv[i])
	case (name == "exec" || name == "busybox") && len(argv) > 1:
		s.call(argv[1:])
	case !slices.Contains(harmless, name):
		s.doesMore = true
	}
}

func (s *sysctlScript) sysctl(arguments []string) {
	for _, word := range arguments {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"):
			quiet := slices.Contains([]string{"--write", "--quiet", "--ignore", "--values"}, word) || strings.Trim(word, "-wqen") == ""
			s.doesMore = s.doesMore || !quiet
		case assigns || word == unknownWord:
			s.write(name, value)
		}
	}
}

func (s *sysctlScript) write(name, value string) {
	s.doesMore = s.doesMore || value == "" || strings.ContainsAny(name+value, unknownWord+"$")
	s.set = distinct.Append(s.set, corev1.Sysctl{Name: strings.ReplaceAll(name, "/", "."), Value: value})
}

func (s *sysctlScript) script(text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		s.doesMore = true
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node)
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				s.assign(node.Name.Value, s.word(node.Value))
			}
		case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
			s.doesMore = true
		}
		return true
	})
}

// assign forgets a variable that has two values, since either branch may run.
func (s *sysctlScript) assign(name, value string) {
	if _, again := s.variables[name]; again {
		value = unknownWord
	}
	s.variables[name] = value
}

func (s *sysctlScript) statement(statement *syntax.Stmt) {
	var argv []string
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		for _, word := range call.Args {
			argv = append(argv, s.word(word))
		}
		s.call(argv)
	}
	for _, redirect := range statement.Redirs {
		target := s.word(redirect.Word)
		name, isSysctl := strings.CutPrefix(target, "/proc/sys/")
		switch {
		case redirect.Op == syntax.DplOut || redirect.Op == syntax.RdrIn || target == "/dev/null":
		case isSysctl && len(argv) == 2 && argv[0] == "echo":
			s.write(name, argv[1])
		default:
			s.doesMore = true
		}
	}
}

func (s *sysctlScript) word(word *syntax.Word) string {
	known := true
	text, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(func(name string) string {
		known = known && (s.variables[name] != "" || name == "IFS")
		return s.variables[name]
	})}, word)
	if err != nil || !known || strings.Contains(text, unknownWord) {
		return unknownWord
	}
	return text
}
