package evidence

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
)

// The bounds on reading an application.
const (
	maxModules = 24
	maxSource  = 128 << 10 // a larger file is a bundle, in which nothing is plain
)

// The reasons why a statement may not matter.
const (
	doubtBranch    = "it is under a condition that reading cannot decide"
	doubtFunction  = "it is in a function that may not run at start-up"
	doubtVariables = "the variables that it is started with are not known"
)

// application is the state of reading one program's own code. Names of all its
// modules share one table, which is what makes config.LOG_DIR work.
type application struct {
	p         *proc.Process
	python    bool
	dialect   *dialect // if set, the source is made to look like Python
	settings  bool     // what counts is the names' last values
	factory   string   // the function that a server calls to make the application
	root      string
	modules   map[string]bool
	names     map[string]string
	options   map[string]string // the values of its command-line options
	functions map[string]*function
	fields    map[string]string // what methods have assigned to self
	fromUser  map[string]bool   // the names whose values tell who the process is
	results   []string          // what the present function may return
	database  string            // the SQLite file that was last opened
	later     []*function       // callbacks
	atStart   []string          // the functions that a framework calls before it serves
	args      []string
	seen      code
	refused   *proc.Denial // what the last condition found that it may not write
	replaced  bool         // it has handed over to another program
	caught    int          // the denials that handlers have caught
}

type function struct {
	scope      scope
	parameters []token
	body       [][]token
	called     bool
	constructs bool // calling it gives an instance
	ambiguous  bool // another function has the same name
}

// scope is where a statement is, and how sure it is to run.
type scope struct {
	*application
	file          string
	lines         []string
	main          bool
	doubt         string
	tolerated     bool         // a handler catches its errors
	dependsOnUser bool         // it runs because of who the process is
	because       *proc.Denial // it runs because of this
	conditional   bool         // it runs because a condition is known to hold
	depth         int
}

func newApplication(p *proc.Process, file string, python bool) *application {
	return &application{
		p: p, python: python, root: path.Dir(p.Abs(file)), args: p.Args[max(slices.Index(p.Args, file), 0)+1:],
		seen:    code{entry: p.Abs(file), whole: true, inert: true},
		modules: map[string]bool{}, names: map[string]string{}, options: map[string]string{}, functions: map[string]*function{},
		fields: map[string]string{}, fromUser: map[string]bool{},
	}
}

func (app *application) judge(file string) {
	p := app.p
	_, err := p.ReadFile(file)
	if entry, statErr := p.Stat(file); statErr == nil && entry.Size > maxSource {
		_, err = p.Open(file)
	}
	if p.Need(err) {
		// A server such as gunicorn imports the file, and does not run it.
		scope{application: app, main: !app.python || strings.HasPrefix(p.Name(), "python")}.load(file)
	}
	app.finish()
}

func (app *application) inline(source string) {
	app.seen.entry = ""
	if len(source) > maxSource || !proc.Known(source) {
		app.seen.whole, app.seen.inert = false, false
	}
	scope{application: app, main: true}.read(source[:min(len(source), maxSource)])
	app.finish()
}

// finish follows the functions that nothing was seen to call, and then looks at the program from outside.
func (app *application) finish() {
	if app.replaced {
		app.p.Blind(model.BlindProgram, "what "+app.p.Name()+" does before it hands over is known only in part")
		judgeStep(app.p, app.seen)
		return
	}
	for _, name := range append([]string{app.factory}, app.atStart...) {
		if fn := app.functions[name]; fn != nil && !fn.called {
			fn.scope.invoke(fn, &arguments{})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(app.functions)) {
		app.later = append(app.later, app.functions[name])
	}
	for len(app.later) > 0 && app.p.Spend() {
		fn := app.later[0]
		if app.later = app.later[1:]; !fn.called {
			from := fn.scope
			from.doubt = doubtFunction
			from.invoke(fn, nil)
		}
	}
	general(app.p, app.seen)
}

func (s scope) load(file string) {
	entry, err := s.p.Open(file)
	if proc.Denied(err) {
		s.need(err, 0)
	}
	if s.modules[entry.Path] {
		return
	}
	if err != nil || len(s.modules) >= maxModules || entry.Size > maxSource {
		s.seen.whole, s.seen.inert = false, false
		return
	}
	source, _ := s.p.ReadFile(file) // then it is a mark
	s.seen.whole = s.seen.whole && proc.Known(source)
	s.modules[entry.Path], s.file = true, entry.Path
	s.read(source)
}

func (s scope) read(source string) {
	s.lines = strings.Split(source, "\n")
	s.seen.inert = s.seen.inert && s.dialect == nil && proc.Known(source) && !effectWord.MatchString(source)
	switch {
	case path.Ext(s.file) == ".json":
		s.evaluate(lex(source, false)) // which makes its keys names
	case s.dialect != nil:
		s.dialect.run(s)
	case s.python:
		s.run(pythonStatements(lex(source, true), 0))
	default:
		s.run(scriptStatements(lex(source, false)))
	}
}

// include follows an import, if it is of one of the application's own files.
func (s scope) include(name string) {
	var candidates []string
	if s.main = false; s.python {
		base := strings.ReplaceAll(strings.TrimLeft(name, "."), ".", "/")
		for _, dir := range []string{path.Dir(s.file), s.root, s.p.Dir()} {
			candidates = append(candidates, path.Join(dir, base+".py"), path.Join(dir, base, "__init__.py"))
		}
	} else if strings.HasPrefix(name, ".") {
		base := path.Join(path.Dir(s.file), name)
		candidates = []string{base, base + ".js", base + "/index.js"}
	}
	if i := slices.IndexFunc(candidates, func(file string) bool { return s.p.Exists(file) && !s.p.IsDir(file) }); i >= 0 {
		s.load(candidates[i])
	} else if top, _, _ := strings.Cut(strings.TrimPrefix(name, "node:"), "."); !slices.Contains(inertModules, top) {
		s.seen.inert = false
	}
}

// inertModules are standard ones that make no file, but by a call that effectWord matches.
var (
	inertModules = strings.Fields("os sys re json math time datetime platform socket random secrets string base64 hashlib uuid argparse path crypto")
	effectWord   = lazy.Regexp(`\b(\w*open|system|exec\w*|\w*spawn\w*|mk\w+|makedirs|rename\w*|replace|\w*link|bind|eval|FileType|__import__|getattr)\b|\bimport\s*\(`)
)

// need reports a denial, as far as this scope makes it matter.
func (s scope) need(err error, line int) { s.needFor("", err, line) }

func (s scope) needFor(use model.Use, err error, line int) {
	if proc.Cause(err) == nil || s.p.Profiled && s.doubt != "" && !s.tolerated {
		return
	}
	if s.tolerated {
		s.caught++
		s.doWithout(err, line)
		return
	}
	note := proc.Note{Step: s.step(line), Use: use, Doubt: s.doubt, Log: "Error: EACCES: permission denied, '{path}'"}
	if s.doubt == doubtBranch {
		note.BlindSpot = model.BlindBranch
	}
	switch fault := proc.Cause(err).Fault; {
	case fault.Log != "", s.dialect != nil || fault.Kind == model.FaultUserCheck || fault.Path == "" && s.python:
		note.Log = ""
	case s.python:
		note.Log = pythonError(fault.Kind.Definition().Errno)
	case fault.Kind == model.FaultBind:
		note.Log = "Error: listen EACCES: permission denied"
	case fault.Missing == 0:
		note.Log = "Error: {error}, '{path}'"
	}
	s.p.Need(err, note)
}

// doWithout doubts a program that goes on without a file which was kept for the image's own user to read.
func (s scope) doWithout(err error, line int) {
	fault, owner := proc.Cause(err).Fault, s.p.AsImageUser()
	if fault.Kind == model.FaultRead && !s.p.Profiled && owner != nil && !owner.IsRoot() && opens(owner, fault.Path) {
		s.p.Need(err, proc.Note{Step: s.step(line), Doubt: "it catches the error, and goes on without what the image's own user can read"})
	}
}

// pythonError is the last line of the traceback of a call that is denied.
func pythonError(errno model.Errno) string {
	class := "PermissionError"
	if errno == model.EROFS {
		class = "OSError"
	}
	return fmt.Sprintf("%s: [Errno %d] {error}: '{path}'", class, errno)
}

func (s scope) step(line int) model.Step {
	if line < 1 || line > len(s.lines) {
		return model.Step{}
	}
	written := []rune(strings.TrimSpace(s.lines[line-1]))
	return model.Step{File: s.file, Line: line, Text: string(written[:min(len(written), 160)])}
}
