// Package startup puts the abstract machine together from the shell, the
// standard commands, the known programs and general evidence.
package startup

import (
	"errors"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/program"
	"github.com/sccfit/sccfit/imagescan/internal/explore"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

// Trace predicts the start of a container, and leaves on volumes what it writes there.
// Its own profiles come before all that is built in.
func Trace(files *tree.Tree, config model.Config, process model.Process, volumes kernel.Volumes, own ...profile.Profile) model.Trace {
	trace, _ := Follow(files, config, process, volumes, own)
	return trace
}

// Follow is Trace, with the record of which variables mattered.
func Follow(files *tree.Tree, config model.Config, process model.Process, volumes kernel.Volumes, own []profile.Profile) (model.Trace, *proc.Reads) {
	shells := shell.New()
	replay, written := program.NewReplay(own, process.Image)
	machine, err := proc.NewMachine(files, config, process, volumes, catalog(shells, written, replay))
	if err == nil {
		trace := explore.Start(machine, func(faults []model.Fault, argv []string) { offerRepairs(shells, faults, argv, files) })
		replay.Conclude(&trace)
		trace.Faults = append(machine.Refused, trace.Faults...)
		return trace, machine.Reads
	}
	volumes.Forget(process.Mounts)
	trace := model.Trace{Argv: proc.Argv(config, process)}
	if errors.Is(err, account.ErrNoUser) {
		trace.Faults = []model.Fault{{
			Kind: model.FaultUnknownUser, Actor: "the runtime", Action: "find user " + config.User + " in /etc/passwd",
			Steps: []model.Step{{Text: "USER " + config.User}}, Path: account.PasswdFile,
			Log: "unable to find user " + config.User + ": no matching entries in passwd file",
		}}
	} else {
		trace.AddBlindSpot(model.BlindSpot{Kind: model.BlindFile, Reason: err.Error()})
	}
	return trace, nil
}

// Build returns the tree that a RUN line leaves, and does not change files. Of
// config it reads User, WorkingDir and Env, which should hold the build
// arguments too; a value that is not known is spelled proc.Unknown. For the
// shell form, argv is the SHELL and then the line. Every entry that the line
// makes, or whose owner or mode it sets, gets origin.
func Build(files *tree.Tree, config model.Config, argv []string, origin *model.Origin) *tree.Tree {
	return explore.Build(files, config, argv, origin, buildCatalog(shell.New()))
}

// basic returns the shell or the standard command that an executable is, or nil.
func basic(shells *shell.Interpreter, exe proc.Executable) proc.Program {
	if exe.Interpreter == "" && proc.IsShell(exe.Name) {
		return shells.Run
	}
	return command.Find(exe)
}

func buildCatalog(shells *shell.Interpreter) proc.Catalog {
	return func(exe proc.Executable) proc.Program {
		if found := basic(shells, exe); found != nil {
			return found
		}
		return command.Installer(exe)
	}
}

func catalog(shells *shell.Interpreter, own []profile.Profile, replay *program.Replay) proc.Catalog {
	application := func(run proc.Program) proc.Program { return func(p *proc.Process) { p.Application(replay.After(run)) } }
	return func(exe proc.Executable) proc.Program {
		if profiled := program.Own(own, exe); profiled != nil {
			return application(profiled)
		}
		if found := basic(shells, exe); found != nil {
			return found
		}
		if family := program.Find(exe); family != nil {
			return application(program.WithEntry(own, family, true))
		}
		if tool := command.Tool(exe); tool != nil {
			return replay.After(program.WithEntry(own, tool, exe.Name == "perl"))
		}
		if exe.Interpreter != "" {
			return nil
		}
		return application(program.WithEntry(own, program.Unprofiled(own), false))
	}
}
