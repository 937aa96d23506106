package proc

import (
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Process is one running program.
type Process struct {
	Args []string   // the whole argument vector, the program's name first
	Exe  Executable // what is running

	Stdin, Stdout, Stderr *Stream
	// Profiled is true when a profile says what the application's own code does, so that nothing is inferred.
	Profiled bool
	Umask    model.Mode

	run      *Run
	creds    kernel.Credentials
	env      map[string]string // shared, and copied to be changed
	dir      string
	frame    *frame
	status   *Status // shared with forks
	reads    Use     // what it shows that the process reads a file
	switched string  // the user of the last switch that was waived
	inPlace  bool    // the command that is being looked for takes its caller's place
	guessing bool    // the process is a user whose IDs are not known
}

// Status is how a program or a statement ends.
type Status struct {
	Code int
	// Unsure is true if Code is 0 only for want of a reason to fail.
	Unsure bool
	// Causes are the denials that decided the status.
	Causes []*Denial
	// DependsOnUser is true if the status or the output tells who the process is.
	DependsOnUser bool
	// Server is true if the program means to keep running.
	Server bool

	followed bool
}

// Failed reports whether the status is a definite failure.
func (s Status) Failed() bool { return s.Code != 0 }

// Fork returns a copy whose user, environment, directory and streams can be
// changed apart. It is still the same program: what it needs, p needs.
func (p *Process) Fork() *Process {
	fork := *p
	return &fork
}

// At returns a Fork that acts for a line of a script or of a configuration file.
func (p *Process) At(step model.Step) *Process {
	fork := p.Fork()
	fork.frame = p.frame.push(step)
	return fork
}

// Enter is At for the process itself, until leave is called.
func (p *Process) Enter(step model.Step) (leave func()) {
	outer := p.frame
	p.frame = outer.push(step)
	return func() { p.frame = outer }
}

// Try runs part of a program on a Fork with a status of its own, and returns that.
func (p *Process) Try(part Program) Status {
	fork := p.Fork()
	fork.status = new(Status)
	part(fork)
	return *fork.status
}

// Name is the program's name, as its own messages give it.
func (p *Process) Name() string { return p.Exe.Name }

// Config is the configuration of the image.
func (p *Process) Config() model.Config { return p.run.machine.config }

// Command is the container's own command, with its arguments.
func (p *Process) Command() []string { return p.run.machine.Argv }

// StartWith returns the change that runs a line of shell before the container's command.
func (p *Process) StartWith(line string) model.Change {
	first := p.Command()[0]
	return model.ReplaceArguments([]string{first}, []string{"/bin/sh", "-c", line + ` && exec "$@"`, "sh", first})
}

// RunsImageCommand reports whether the container runs its image's own ENTRYPOINT and CMD.
func (p *Process) RunsImageCommand() bool {
	m := p.run.machine
	return slices.Equal(m.Argv, Argv(m.config, model.Process{}))
}

// Files is the tree with its mounts, to be read without permission checks.
func (p *Process) Files() *tree.Tree { return p.run.Files }

// Building reports whether the process is part of a RUN line.
func (p *Process) Building() bool { return p.run.machine.origin != nil }

// MissVariable notes that a script looked for a variable that is not set.
func (p *Process) MissVariable(name string) {
	if r := p.run; r.machine.moreEnv && len(r.Unset) < MaxFaults && !slices.Contains(r.Unset, name) {
		r.Unset = append(r.Unset, name)
	}
}

// Dir is the working directory.
func (p *Process) Dir() string { return p.dir }

// Abs makes a name absolute, without cleaning it or following links.
func (p *Process) Abs(name string) string {
	return absoluteIn(p.dir, name)
}

func absoluteIn(dir, name string) string {
	if path.IsAbs(name) || KnownPrefix(name) == "" {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Print writes to standard output.
func (p *Process) Print(text string) { p.Stdout.Print(text) }

// Exit sets the exit code, unless the program has failed already. It does not
// stop the Program, which should return.
func (p *Process) Exit(code int) {
	if !p.status.Failed() {
		p.status.Code, p.status.Unsure = code, false
	}
}

// MarkUnknownStatus says that the exit code depends on what is not known.
func (p *Process) MarkUnknownStatus() { p.status.Unsure = !p.status.Failed() }

// DependsOnUser says that the program's answer tells who the process is, as id's does.
func (p *Process) DependsOnUser() { p.status.DependsOnUser = true }

// Status is the program's status so far.
func (p *Process) Status() Status { return *p.status }

// Serve marks the program as one that keeps running. Its failure then counts
// even if the script that starts it goes on.
func (p *Process) Serve() { p.status.Server = true }

// LastMessage is the last line in the container's log.
func (p *Process) LastMessage() string { return p.run.lastMessage }
