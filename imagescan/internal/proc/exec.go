package proc

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// DefaultPath is the PATH that a runtime gives a process that has none.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Program stands for an executable: it makes the calls that the real one would.
type Program func(p *Process)

// Executable is a file that is being run.
type Executable struct {
	Name string // the last part of the name that it was called by
	Dir  string // where that name was found; the usual place for one that is Assumed
	Path string // with links resolved; empty if it was not found
	// Interpreter is the name of the program in a script's #! line, seen through
	// env: "bash", "python3". It is empty for a binary.
	Interpreter string
	// Holder is the name that the file was called by, when Name is an applet in it.
	Holder string
	// Assumed is true for a file that an installer may have left: only its name is known.
	Assumed bool
	// Misnamed is true for a binary whose content does not bear out its name.
	Misnamed bool
}

// IsShellScript reports whether the file is a script for sh or one of its kin.
func (e Executable) IsShellScript() bool { return IsShell(e.Interpreter) }

// IsShell reports whether name is that of sh or one of its kin.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"}, name)
}

// IsBusyBox reports whether the program is an applet: a link to BusyBox, or one
// of the hard links that fill /bin in its own image.
func (p *Process) IsBusyBox() bool {
	if p.Exe.Holder == "busybox" || strings.HasPrefix(path.Base(p.Exe.Path), "busybox") {
		return true
	}
	self, busybox := p.Files().At(p.Exe.Path), p.Files().At(path.Dir(p.Exe.Path)+"/busybox")
	return self != nil && busybox != nil && self.Size == busybox.Size
}

// Catalog finds the Program that stands for an executable. For a script it may
// return nil, to have the interpreter run it; for a binary it may not.
type Catalog func(Executable) Program

// LookPath finds the file that a command's name stands for. With ErrUnknown it
// may be there, or not.
func (p *Process) LookPath(name string) (string, error) {
	if strings.Contains(name, "/") || !Known(name) {
		_, err := p.resolve(call{kind: model.FaultExecute, verb: "run", name: name, want: model.Execute}, false)
		return name, err
	}
	var denied string
	var failure error = &pathError{path: name, err: ErrNotExist}
	for _, file := range p.candidates(name) {
		found, err := p.run.Files.Resolve(p.Abs(file), tree.Lookup{})
		switch {
		case !Known(file):
			failure = &pathError{path: name, err: ErrUnknown}
		case errors.Is(err, ErrUnknown):
			failure = p.absent(found, err)
		case err != nil || found.Node.IsDir() && !found.Node.Unsettled:
		case found.Node.Unsettled || p.Allowed(file)&model.Execute != 0:
			return file, nil
		case denied == "":
			denied = file
		}
	}
	if denied != "" {
		return denied, nil
	}
	return name, failure
}

// candidates lists the files that a command's name may stand for, in the order of PATH.
func (p *Process) candidates(name string) (files []string) {
	if strings.Contains(name, "/") {
		return []string{name}
	}
	for dir := range strings.SplitSeq(cmp.Or(p.Getenv("PATH"), DefaultPath), ":") {
		files = append(files, cmp.Or(dir, ".")+"/"+name)
	}
	return files
}

// Spawn runs a command as a child, and returns how it ends. The caller decides
// what a failure means: see Adopt, Risk and Ignore.
func (p *Process) Spawn(argv ...string) Status {
	return p.Try(func(child *Process) { child.exec(argv) })
}

// SpawnInPlace is Spawn for a command that takes this program's place, so that it has to be there.
func (p *Process) SpawnInPlace(argv ...string) Status {
	return p.Try(func(child *Process) {
		child.inPlace = true
		child.exec(argv)
	})
}

// Exec runs a command in place of this program.
func (p *Process) Exec(argv ...string) {
	spawn := p.SpawnInPlace
	// After an option that is not known, a word that is no command may be that option's value.
	if own := p.Args[:max(len(p.Args)-len(argv), 0)]; slices.ContainsFunc(own, func(arg string) bool { return strings.HasPrefix(arg, "-") && arg != "--" }) {
		spawn = p.Spawn
	}
	status := spawn(argv...)
	p.Exit(0)
	if p.Adopt(status) && status.Unsure {
		p.MarkUnknownStatus()
	}
}

// Shell is Spawn for a command line, as system(3) runs it.
func (p *Process) Shell(line string) Status { return p.Spawn("/bin/sh", "-c", line) }

// Applet runs another of the programs that this file holds, as busybox does.
func (p *Process) Applet(argv ...string) {
	p.Exe.Holder, p.Exe.Name, p.Args = p.Exe.Name, path.Base(argv[0]), argv
	p.run.machine.catalog(p.Exe)(p)
}

func (p *Process) exec(argv []string) {
	if len(argv) == 0 || !p.Spend() {
		return
	}
	p.frame = p.frame.push(model.Step{})
	file, err := p.LookPath(argv[0])
	exe := Executable{Name: path.Base(argv[0]), Dir: "/usr/bin"}
	if strings.Contains(file, "/") {
		exe.Dir = path.Dir(p.Abs(file))
	}
	switch {
	case errors.Is(err, ErrUnknown):
		if !p.installed(argv[0]) {
			p.unknown(err)
		}
		exe.Assumed = true
		p.creds = p.creds.AfterExec(tree.Meta{})
		p.start(exe, argv)
		return
	case err != nil:
		p.cannotRun(argv[0], err)
		return
	}
	entry, err := p.mayRun(file)
	if err != nil {
		p.cannotRun(file, err)
		return
	}
	p.Use(entry.Path)
	exe.Path, exe.Misnamed = entry.Path, entry.Misnamed
	text, known := "", false
	if !entry.Binary {
		text, known = p.run.machine.text(entry.Node)
	}
	if known && KnownPrefix(text) != "" && !strings.HasPrefix(text, "\x7fELF") {
		p.script(exe, file, text, argv)
		return
	}
	if !entry.Binary && (!known || Blank(text)) {
		exe.Assumed = true
		p.Blind(model.BlindFile, "the content of "+entry.Path+" is not known")
	}
	if err := p.mayHaveCapabilities(entry); err != nil {
		p.cannotRun(file, err)
		return
	}
	p.creds = p.creds.AfterExec(entry.Meta)
	p.start(exe, argv)
}

func (p *Process) mayRun(file string) (Entry, error) {
	c := call{kind: model.FaultExecute, verb: "run", name: file}
	found, err := p.resolve(c, false)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{found.Path, found.Node}
	if entry.IsDir() && !entry.Unsettled {
		return entry, &pathError{path: file, err: ErrIsDir}
	}
	return entry, p.check(c, entry.Path, entry, model.Execute)
}

// mayHaveCapabilities mirrors the kernel's refusal to start a program that would
// lack a capability it takes for granted.
func (p *Process) mayHaveCapabilities(entry Entry) error {
	if entry.Caps == nil || !entry.Caps.Effective {
		return nil
	}
	lacking := slices.DeleteFunc(slices.Clone(entry.Caps.Permitted), func(name string) bool {
		return slices.Contains(p.creds.Bounding, name)
	})
	if len(lacking) == 0 {
		return nil
	}
	return p.Deny(model.Fault{Kind: model.FaultFileCapability, Action: "run " + entry.Path, Path: entry.Path, Capabilities: lacking})
}

// cannotRun fails as whoever tried to run the file would: the runtime, or a shell.
func (p *Process) cannotRun(file string, err error) {
	log := p.Name() + ": " + file + ": {error}"
	if p.Exe.Name == RuntimeName {
		log = "exec " + file + ": " + strings.ToLower(err.Error())
		if name := p.run.machine.Argv[0]; !strings.Contains(name, "/") && path.Base(file) == name && p.Allowed(file)&model.Execute == 0 {
			log = `exec: "` + name + `": executable file not found in $PATH` // its search passes over what it may not run
		}
	}
	absent := model.Fault{Kind: model.FaultNoProgram, Action: "find " + file, Path: file}
	switch {
	case Cause(err) != nil:
	case !p.run.started:
		absent.Log = "executable file `" + file + "` not found: No such file or directory"
		p.run.Risk(p.denial(absent).Fault, Note{})
	case errors.Is(err, ErrNotExist) && p.promised(file):
		absent.Log = p.Name() + ": " + file + ": not found"
		if err = p.Deny(absent); err == nil {
			p.MarkUnknownStatus()
			return
		}
		p.Exit(127)
		p.Need(err)
		return
	}
	if Denied(err) {
		p.Exit(126)
	}
	p.Exit(127)
	p.Need(err, Note{Log: log})
}

// promised reports whether a program is the one that a script or a wrapper hands over to, or
// one whose path is in the container's own command, and all that led here was followed.
func (p *Process) promised(file string) bool {
	names := func(argument string) bool { return slices.Contains(strings.Fields(argument), file) }
	unseen := func(spot model.BlindSpot) bool { return spot.Kind != model.BlindProgram }
	ownExit := func(m Met) bool { return m.Fault.Kind == "" }
	return (p.inPlace || strings.Contains(file, "/") && slices.ContainsFunc(p.run.machine.Argv, names)) &&
		!p.Building() && !slices.ContainsFunc(p.run.BlindSpots, unseen) && !slices.ContainsFunc(p.run.Met, ownExit)
}

// script runs a text file. Its setuid bits and capabilities count for nothing.
func (p *Process) script(exe Executable, file, text string, argv []string) {
	line, _, _ := strings.Cut(text, "\n")
	line, hasLine := strings.CutPrefix(line, "#!")
	interpreter := strings.Fields(line)
	if !hasLine || len(interpreter) == 0 {
		interpreter = []string{"/bin/sh"}
	}
	for _, word := range interpreter {
		if exe.Interpreter = path.Base(word); exe.Interpreter != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			break
		}
	}
	if p.run.machine.catalog(exe) == nil {
		p.exec(slices.Concat(interpreter, []string{file}, argv[1:]))
		return
	}
	if _, err := p.Open(file); err != nil {
		p.cannotRun(file, err)
		return
	}
	// The interpreter is what the kernel runs, so its capabilities are the ones that count.
	var meta tree.Meta
	for _, name := range []string{exe.Interpreter, interpreter[0]} {
		binary, _ := p.LookPath(name)
		if entry, err := p.Stat(binary); err == nil && path.Base(name) == exe.Interpreter {
			if err := p.mayHaveCapabilities(entry); err != nil {
				p.cannotRun(binary, err)
				return
			}
			meta = entry.Meta
		}
	}
	p.creds = p.creds.AfterExec(meta)
	p.start(exe, argv)
}

func (p *Process) start(exe Executable, argv []string) {
	p.Exe, p.Args, p.reads, p.Profiled, p.inPlace, p.run.started = exe, argv, LookedAt, false, false, true
	p.run.machine.catalog(exe)(p)
}

// Application runs a Program that stands for an application and not for a
// standard command. It becomes the trace's program, and unless it says otherwise
// it is a blind spot, its output is unknown and its success is only presumed.
func (p *Process) Application(program Program) {
	before, printed, out := p.run.Program, false, p.Stdout
	p.run.Program, p.run.Applications = p.Name(), p.run.Applications+1
	started := p.run.Applications
	if !p.run.serving {
		p.run.Afterwards = nil
	}
	for _, judge := range p.run.ifSetUp {
		judge()
	}
	p.run.ifSetUp = nil
	p.Stdout = &Stream{log: !out.IsKept(), write: func(text string) { printed = true; out.Print(text) }}
	p.MarkUnknownStatus()
	p.reads = Needed
	p.useArguments()
	p.status.followed = false
	if program(p); !p.status.followed {
		p.Blind(model.BlindProgram, "what "+p.Name()+" does when it runs is not known")
		p.blindToLeftovers()
	}
	if !printed {
		out.Print(Maybe)
	}
	p.run.outlived = p.run.outlived || !p.status.Failed() && (len(p.run.failedServers) > 0 || p.run.unknownWrites)
	switch {
	case p.status.Server && !p.status.Failed():
		p.run.serving = true
	case p.run.serving:
		p.run.Program = before
		return
	}
	if p.run.Applications == started { // it started no other
		p.run.Args, p.run.Env, p.run.ProgramCreds = p.Args, p.env, p.creds
	}
}

// IfLast calls judge when the run is over, unless another application has taken
// this one's place as the container's purpose. Only a Doubt can be reported then.
func (p *Process) IfLast(judge Program) {
	if !p.run.serving || p.status.Server {
		fork := p.Fork()
		p.run.Afterwards = func() { judge(fork) }
	}
}
