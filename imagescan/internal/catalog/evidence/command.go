package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// spawn follows a call that runs another program, and reports whether it is one.
func (s scope) spawn(c callee, args arguments) bool {
	argv, checked := commandOf(args.get(0, "args")), true
	switch name := c.last(); {
	case strings.HasPrefix(c.name, "os.exec"):
		s.handOver(c, args)
		return true
	case name == "execSync", name == "check_call", name == "check_output":
	case name == "execFileSync", name == "spawnSync", name == "spawn" && !s.python:
		argv, checked = append([]string{args.get(0, "")}, itemsOf(args.get(1, ""))...), name == "execFileSync"
		if args.has(1, "") && !isList(args.get(1, "")) {
			return true
		}
	case c.name == "subprocess.run":
		checked = args.get(-1, "check") == yes
	case c.name == "os.system", c.name == "subprocess.call", c.name == "subprocess.Popen":
		checked = false
	default:
		return false
	}
	if s.doubt != "" || s.tolerated || slices.ContainsFunc(argv, isVague) {
		return true
	}
	child := s.p.At(s.step(c.line))
	if args.has(-1, "cwd") && child.Chdir(args.get(-1, "cwd")) != nil {
		return true
	}
	status := child.Spawn(argv...)
	switch {
	case len(status.Causes) == 0:
	case args.has(-1, "env"):
		s.p.Risk(status, proc.Note{Doubt: doubtVariables})
	case checked:
		s.p.Adopt(status)
	default:
		s.p.Ignore(status)
	}
	return true
}

// handOver follows os.exec and its kin, with which an entrypoint ends.
func (s scope) handOver(c callee, args arguments) {
	argv := itemsOf(args.get(1, ""))
	if strings.HasPrefix(c.last(), "execl") && len(args.positional) > 1 {
		argv = slices.Clone(args.positional[1:])
	}
	if len(argv) > 0 {
		argv[0] = cmp.Or(args.get(0, ""), argv[0])
	}
	if len(argv) == 1 && strings.Contains(argv[0], " ") {
		argv = commandOf(argv[0])
	}
	p := s.p.At(s.step(c.line))
	switch {
	case s.doubt == doubtFunction || s.replaced || p.Status().Failed():
	case len(argv) == 0 || isVague(argv[0]):
		p.Blind(model.BlindStep, p.Name()+" hands over to a command that could not be worked out")
	case s.doubt != "" || strings.HasSuffix(c.last(), "e"): // with variables of its own
		p.Risk(p.Spawn(argv...), proc.Note{Doubt: cmp.Or(s.doubt, doubtVariables)})
	default:
		p.Exec(argv...)
		s.replaced = true
	}
}

// commandOf reads a list as a command's words, and any other value as a line for the shell.
func commandOf(value string) []string {
	if argv := itemsOf(value); argv != nil {
		return argv
	}
	return []string{"/bin/sh", "-c", value}
}

func isVague(word string) bool { return !proc.Known(word) || strings.TrimSpace(word) == "" }
