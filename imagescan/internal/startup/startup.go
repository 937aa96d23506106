// Package startup puts the abstract machine together from the shell, the
// standard commands, the known programs and general evidence.
package startup

import (
	"errors"

	"github.com/sccfit/sccfit/imagescan/internal/catalog/evidence"
	"github.com/sccfit/sccfit/imagescan/internal/catalog/program"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel/account"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Trace predicts the start of a container, and leaves on volumes what it writes there.
func Trace(files *tree.Tree, config model.Config, process model.Process, volumes proc.Volumes) model.Trace {
	shells := shell.New()
	machine, err := proc.NewMachine(files, config, process, volumes, catalog(shells, false))
	if err == nil {
		return machine.Start(func(faults []model.Fault, argv []string) { offerRepairs(shells, faults, argv, files) })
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
	return trace
}

// Build returns the tree that a RUN line leaves, and does not change files. Of
// config it reads User, WorkingDir and Env, which should hold the build
// arguments too; a value that is not known is spelled proc.Unknown. For the
// shell form, argv is the SHELL and then the line. Every entry that the line
// makes, or whose owner or mode it sets, gets origin.
func Build(files *tree.Tree, config model.Config, argv []string, origin *model.Origin) *tree.Tree {
	return proc.Build(files, config, argv, origin, catalog(shell.New(), true))
}

func catalog(shells *shell.Interpreter, building bool) proc.Catalog {
	return func(exe proc.Executable) proc.Program {
		if exe.Interpreter == "" && proc.IsShell(exe.Name) {
			return shells.Run
		}
		if standard := command.Find(exe); standard != nil {
			return standard
		}
		if building {
			return command.Installer(exe)
		}
		family := program.Find(exe)
		if family == nil {
			if tool := command.Tool(exe); tool != nil || exe.Interpreter != "" {
				return tool
			}
			family = evidence.General
		}
		return func(p *proc.Process) { p.Application(family) }
	}
}
