package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/guard"
)

// How long a command has to end by itself, once it has been told to.
const (
	timeToStop    = time.Second
	timeToReport  = guard.Grace + 5*time.Second
	timeToCleanUp = time.Minute // to undo a write, remove containers, or give the screen back
)

// addStopping has every command end at a signal, and gives --deadline to those that read a cluster or judge.
func addStopping(root *cobra.Command, terminal *terminal) {
	for _, command := range append(slices.Clip(root.Commands()), root) {
		var deadline time.Duration
		if command.Flags().Lookup("kubeconfig") != nil {
			command.Flags().DurationVar(&deadline, "deadline", 0, "end the run after this `DURATION`, such as 10m, with what is known by then")
		}
		run := command.RunE
		if run == nil {
			continue
		}
		command.RunE = func(command *cobra.Command, arguments []string) error {
			if deadline < 0 {
				return fmt.Errorf("--deadline %s: give a time above zero, as in 10m", deadline)
			}
			if err := checkNoneMasked(command.Flags()); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), stopSignals()...)
			defer stop()
			interactive := wantsTUI(command, terminal, arguments)
			if deadline > 0 && !interactive {
				ctx, stop = guard.WithDeadline(ctx, deadline)
				defer stop()
			}
			command.SetContext(ctx)
			cleansUp := interactive || command.Name() == "fix" || command.Name() == "verify"
			return statusAfter(ctx, await(ctx, cleansUp, func() error { return run(command, arguments) }), terminal)
		}
	}
}

func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // by nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// await runs a command. Once ctx has ended it waits only so long, since a read from a pipe, say, cannot be stopped.
func await(ctx context.Context, cleansUp bool, run func() error) error {
	overdue, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() {
		switch {
		case cleansUp:
			time.Sleep(timeToCleanUp)
		case guard.Late(ctx):
			time.Sleep(timeToReport)
		default:
			time.Sleep(timeToStop)
		}
		giveUp(context.Cause(ctx))
	})()
	failure, err := guard.Call(overdue, run)
	return cmp.Or(err, failure)
}

// statusAfter puts an error down to the signal or the deadline, if one came before it.
func statusAfter(ctx context.Context, err error, terminal *terminal) error {
	if _, explained := errors.AsType[status](err); explained || err == nil || ctx.Err() == nil {
		return err
	}
	if !guard.Late(ctx) {
		return statusInterrupted
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	terminal.complain(err)
	return statusIncomplete
}
