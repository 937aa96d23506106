package program

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Unknown judges a program that no family claims.
func Unknown(p *proc.Process) { wrapping(p, p.Args[1:], evidence.General) }

// wrapping judges a program by the arguments that are its own. If the rest is a
// command, as after a tool that fetches secrets or waits for a database, that is followed in doubt.
func wrapping(p *proc.Process, args []string, judge proc.Program) {
	for i := range args {
		if !p.Profiled && startsCommand(p, args, i) {
			application(p, args[:i], judge)
			p.Risk(p.Spawn(args[i:]...), proc.Note{Doubt: "it is only the arguments of " + p.Name() + " that say it runs " + args[i], BlindSpot: model.BlindProgram})
			return
		}
	}
	application(p, args, judge)
}

func startsCommand(p *proc.Process, args []string, i int) bool {
	word, before := args[i], operand(args, max(i-1, 0))
	if before != "--" && (strings.HasPrefix(before, "-") && !strings.Contains(before, "=") || slices.Contains(args[i:], "--") ||
		path.Ext(word) != ".sh" && Find(proc.Executable{Name: path.Base(word)}) == nil) {
		return false
	}
	file, err := p.LookPath(word)
	return err == nil && !p.IsDir(file) && p.Allowed(file)&model.Execute != 0
}

// script is application for a file that an interpreter is given. One in a bin directory is a tool, and may be a wrapper.
func script(p *proc.Process, file string, args []string, judge func(*proc.Process, string)) {
	if dir := path.Base(path.Dir(file)); dir == "bin" || dir == ".bin" {
		wrapping(p, args, func(p *proc.Process) { judge(p, file) })
	} else {
		application(p, args, func(p *proc.Process) { judge(p, file) })
	}
}

// runInstalled runs a command that a package manager finds, perhaps where PATH does not lead.
func runInstalled(p *proc.Process, command []string) {
	switch _, err := p.LookPath(operand(command, 0)); {
	case len(command) == 0:
	case !errors.Is(err, proc.ErrNotExist):
		p.Exec(command...)
	case Find(proc.Executable{Name: command[0]}) != nil:
		p.Applet(command...)
	default:
		application(p, command[1:], evidence.General)
	}
}
