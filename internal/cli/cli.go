// Package cli is the command line: it turns flags into a configuration, and
// errors into exit statuses.
package cli

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/result"
)

// status is an exit status. As an error, it is one that has been explained already.
type status int

const (
	statusFailed      status = 1 // the gate failed
	statusCouldNotRun status = 2
	statusIncomplete  status = 3 // nothing failed, but something was not read
	statusInterrupted status = 130
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf is the error that a gate's outcome ends a command with, if any.
func statusOf(gate *result.Gate) error {
	switch gate.Status {
	case result.Failed:
		return statusFailed
	case result.Incomplete:
		return statusIncomplete
	}
	return nil
}

// Main runs the command line of this process, and returns its exit status.
func Main() int {
	terminal := newTerminal(invokedAs(os.Args[0]))
	log.SetOutput(io.Discard) // Helm's warnings quote values, which may be secret
	err := newRoot(terminal).Execute()
	if exit, explained := errors.AsType[status](err); explained || err == nil {
		return int(exit)
	}
	terminal.complain(err)
	return int(statusCouldNotRun)
}

// invokedAs returns what the user types to run the plugin.
func invokedAs(argv0 string) string {
	if strings.HasPrefix(filepath.Base(argv0), "kubectl-") {
		return "kubectl sccfit"
	}
	return "oc sccfit"
}

func newRoot(terminal *terminal) *cobra.Command {
	root := newScanCommand(terminal)
	root.Use = "sccfit [TARGET...]"
	root.Short = "Find out who a workload runs as on OpenShift, whether it works, and the smallest fix"
	root.Long = "On a terminal, open the targets in the terminal UI. With -o, or in a pipe, do as scan does:\n\n" + root.Long
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: terminal.command}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(terminal.in)
	root.SetOut(terminal.out)
	root.SetErr(terminal.err)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.AddCommand(
		newScanCommand(terminal),
		newExplainCommand(terminal),
		newPlanCommand(terminal),
		newFixCommand(terminal),
		newVerifyCommand(terminal),
		newPreflightCommand(terminal),
		newSnapshotCommand(terminal),
		newAuditCommand(terminal),
		newReportCommand(terminal),
		newVersionCommand(terminal),
	)
	addStopping(root, terminal)
	addConfig(root, terminal)
	return root
}
