package program

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

// family is what is known of one piece of software.
type family struct {
	name string
	run  proc.Program

	// The lists are separated by spaces, and the first two may hold patterns.
	commands string // the names that it is run by
	mains    string // or the classes and jars that java is given
	queries  string // arguments, besides --version and --help, with which it does not start

	// scripted is for a program that may be a script in another language than the shell's.
	scripted bool
	// replacesScript picks the shell scripts of those names that run replaces. Any other is interpreted.
	replacesScript func(proc.Executable) bool

	// exitStatusVaries is for a program whose exit status a script may branch on: a client,
	// or the user's own code. Any other succeeds unless it is denied something.
	exitStatusVaries bool

	// measured names a case in fixtures/runtime that ran the real program. A
	// family without one yields nothing stronger than a doubt.
	measured string
	// needs and risks are its row in the manual: what it cannot start without, and what fails later.
	needs, risks string

	profile *profile.Profile // if that is what it was made from
	own     bool             // that is the user's own, and is believed
}

func always(proc.Executable) bool { return true }

// Find returns the family of an executable, or nil. It is asked about scripts
// too, before their interpreter is: a family claims npm or gunicorn that way. An
// applet of busybox comes with its own Name, and the Path of busybox.
func Find(exe proc.Executable) proc.Program {
	for _, f := range families() {
		if matches(f.commands, exe.Name) && f.mayBe(exe) {
			return f.start
		}
	}
	for _, f := range profiledFamilies() {
		if isFor(f.profile, exe) && f.mayBe(exe) {
			return f.start
		}
	}
	return nil
}

func (f family) mayBe(exe proc.Executable) bool {
	if exe.IsShellScript() {
		return f.replacesScript != nil && f.replacesScript(exe)
	}
	return exe.Interpreter == "" || exe.Holder != "" || f.scripted
}

// families is table, made once. A family may ask Find, so sync.OnceValue would be a cycle.
func families() []family {
	tabled.once.Do(func() { tabled.families = table() })
	return tabled.families
}

var tabled struct {
	once     sync.Once
	families []family
}

func matches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}

func (f family) start(p *proc.Process) {
	if slices.ContainsFunc(p.Args[1:], f.isQuery) {
		p.Followed()
		return
	}
	// Flags that are not known may override any default.
	if hasUnknownFlags(p.Args) && !p.Either("", true) {
		p.MarkUnknownWrites()
		return
	}
	switch {
	case !f.isBorneOut(p):
		f.runInDoubt(p, "only its name says that "+p.Exe.Path+" is "+f.name)
		evidence.General(p)
		return
	case !f.exitStatusVaries:
		p.Exit(0)
	}
	if p.Followed(); f.measured == "" && !f.own {
		f.runInDoubt(p, "this is known from the documentation of "+f.name+", and was not measured")
	} else {
		f.run(p)
	}
}

func (f family) runInDoubt(p *proc.Process, doubt string) {
	p.Blind(model.BlindProgram, p.Name()+": "+doubt)
	status := p.Inferring().Try(f.run)
	p.Risk(status, proc.Note{Doubt: doubt, BlindSpot: model.BlindProgram})
	if status.Server {
		p.Serve()
	}
}

// isBorneOut reports whether more than the name that a binary was called by says
// that it is the family's: links lead to a file of such a name, which holds that name.
func (f family) isBorneOut(p *proc.Process) bool {
	exe := p.Exe
	if exe.Path == "" || exe.Interpreter != "" || exe.Holder != "" || f.own || f.mains != "" || p.IsBusyBox() {
		return true
	}
	stem := tree.Stem(exe.Path)
	return !exe.Misnamed && (stem == tree.Stem(exe.Name) || slices.ContainsFunc(strings.Fields(f.commands), func(name string) bool { return tree.Stem(name) == stem }))
}

func (f family) isQuery(arg string) bool {
	return arg == "--version" || arg == "--help" || slices.Contains(strings.Fields(f.queries), arg)
}

// hasUnknownFlags looks for an unknown word that is not the value of the flag before it.
func hasUnknownFlags(args []string) bool {
	for i := 1; i < len(args); i++ {
		isValue := strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		if (args[i] == proc.Unknown || args[i] == proc.Maybe) && !isValue {
			return true
		}
	}
	return false
}
