// Package evidence judges a program that no family knows, by what can be seen
// from outside it: its flags, variables and configuration files, the plain
// statements of its entry file, and the files that the image gives to its own user.
package evidence

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// General judges a program by its flags, variables and configuration files, and
// by what the image's own user could do that this one cannot.
func General(p *proc.Process) { general(p, code{}) }

// Configured is General for a program whose family has judged its flags and its configuration.
func Configured(p *proc.Process) { general(p, code{configured: true}) }

// code is what an application's own source showed. It is zero for a program that has none.
type code struct {
	entry string // the file that was run
	// configured is true if its settings need no guesses.
	configured bool
	// whole is true if none of its own files was too large to read, or too many.
	whole bool
	// inert is true if it has no word and no import with which a file could be made.
	inert bool
	// writesSomewhere is true if it writes to a path that could not be worked out.
	writesSomewhere bool
	// unplaced is the first such write that start-up may reach.
	unplaced model.Step
	opened   []string // the files that it is seen to read
}

func general(p *proc.Process, seen code) {
	if p.Profiled {
		p.Followed()
		return
	}
	p = p.Inferring()
	p.Blind(model.BlindProgram, "what "+p.Name()+" does when it runs is not known")
	sources := settingsOf(p)
	for _, settings := range sources {
		if !seen.configured {
			judgeSettings(p, settings)
		}
	}
	p.IfLast(func(p *proc.Process) {
		judgeSettings(p, variablesOf(p))
		judgeExposed(p, slices.Concat(sources...))
		moved := namesWritablePlace(p, slices.Concat(slices.Concat(sources...), variablesOf(p)))
		judgeOwnership(p, moved)
		judgeFramework(p)
		if !moved {
			judgeWorkingDir(p, seen)
		}
	})
	if !seen.inert {
		judgeArguments(p, seen)
		p.MarkUnknownWrites()
	}
}

// Python judges an application by its entry file, which it needs to read, and then as General does.
func Python(p *proc.Process, file string) { newApplication(p, file, true).judge(file) }

// PythonFactory is Python for a file of which a server calls one function.
func PythonFactory(p *proc.Process, file, function string) {
	app := newApplication(p, file, true)
	app.factory = function
	app.judge(file)
}

// Inline is Python, or else Node, for code that is given on the command line.
func Inline(p *proc.Process, source string, python bool) {
	newApplication(p, "-", python).inline(source)
}

// InlineRuby is Inline for Ruby.
func InlineRuby(p *proc.Process, source string) { ruby.inline(p, source) }

// InlinePerl is Inline for Perl.
func InlinePerl(p *proc.Process, source string) { perl.inline(p, source) }

// InlinePHP is Inline for PHP.
func InlinePHP(p *proc.Process, source string) { php.inline(p, source) }

// Node is Python for JavaScript.
func Node(p *proc.Process, file string) { newApplication(p, file, false).judge(file) }

// Ruby is Python for Ruby, of which only single lines are understood.
func Ruby(p *proc.Process, file string) { ruby.judge(p, file) }

// Perl is Ruby for Perl.
func Perl(p *proc.Process, file string) { perl.judge(p, file) }

// PHP is Ruby for PHP.
func PHP(p *proc.Process, file string) { php.judge(p, file) }

// PythonSettings runs a file of settings that is written in Python, and returns what it assigns.
func PythonSettings(p *proc.Process, file string) map[string]string {
	app := newApplication(p, file, true)
	app.settings = true
	scope{application: app}.load(file)
	return app.names
}
