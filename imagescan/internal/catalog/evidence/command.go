package evidence

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
)

// spawn follows a call that runs another program, and reports whether it is one.
func (s scope) spawn(c callee, args arguments) bool {
	command, checked := args.get(0, "args"), true
	switch name := c.last(); {
	case name == "execSync", name == "check_call", name == "check_output":
	case c.name == "os.execvp", c.name == "os.execv", c.name == "os.execvpe":
		if rest := itemsOf(args.get(1, "")); rest != nil {
			command = listOf(append([]string{command}, rest[1:]...))
		}
	case c.name == "subprocess.run":
		checked = args.get(-1, "check") == yes
	case c.name == "os.system", c.name == "subprocess.call", c.name == "subprocess.Popen":
		checked = false
	default:
		return false
	}
	argv := itemsOf(command)
	if argv == nil {
		argv = []string{"/bin/sh", "-c", command}
	}
	if s.doubt != "" || s.tolerated || args.has(-1, "cwd") || args.has(-1, "env") || slices.ContainsFunc(argv, isVague) {
		return true
	}
	status := s.p.At(s.step(c.line)).Spawn(argv...)
	switch {
	case len(status.Causes) == 0:
	case checked:
		s.p.Adopt(status)
	default:
		s.p.Ignore(status)
	}
	return true
}

func isVague(word string) bool { return !proc.Known(word) || strings.TrimSpace(word) == "" }
