package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// runFlags say how containers are run, by verify and fix --verify.
type runFlags struct {
	terminal *terminal
	set      *pflag.FlagSet

	options verify.Options
	memory  string
	env     []string
	traffic []trafficArgument
}

func addRunFlags(command *cobra.Command, terminal *terminal) *runFlags {
	f := &runFlags{terminal: terminal, set: pflag.NewFlagSet("run", pflag.ContinueOnError)}
	f.set.StringVar(&f.options.Engine, "engine", "", "run containers in this `ENGINE`: "+strings.Join(engine.Names, " or ")+" (default the first that answers)")
	f.set.BoolVar(&f.options.Network, "network", false, "let containers and builds reach the network")
	f.set.DurationVar(&f.options.Timeout, "timeout", verify.DefaultTimeout, "how long a container may take to get ready, or to end")
	f.set.StringVar(&f.memory, "memory", resource.NewQuantity(verify.DefaultMemory, resource.BinarySI).String(), "the `SIZE` of each container's memory")
	f.set.StringArrayVar(&f.env, "env", nil, "set a variable in every container, or pass one of yours on (`NAME[=VALUE]`)")
	f.addTrafficFlags()
	command.Flags().AddFlagSet(f.set)
	complete(command, "engine", engine.Names)
	return f
}

// check finds mistakes in the flags before any work is done.
func (f *runFlags) check() error {
	if name := f.options.Engine; name != "" && !slices.Contains(engine.Names, name) {
		return fmt.Errorf("--engine %s: choose %s", name, strings.Join(engine.Names, " or "))
	}
	if f.options.Timeout <= 0 {
		return fmt.Errorf("--timeout %s: give a time above zero, as in 90s", f.options.Timeout)
	}
	const leastMemory = 16 << 20
	size, err := resource.ParseQuantity(f.memory)
	if f.options.Memory = size.Value(); err != nil || size.Value() < leastMemory {
		return fmt.Errorf("--memory %s: give a size of 16Mi or more, as in 512Mi or 4Gi", f.memory)
	}
	for _, text := range f.env {
		name, value, isSet := strings.Cut(text, "=")
		if !isSet {
			value, isSet = os.LookupEnv(name)
		}
		if !isSet || name == "" {
			return fmt.Errorf("--env %s: give NAME=VALUE, or the name of a variable that is set", name)
		}
		f.options.Env = append(f.options.Env, model.Variable{Name: name, Value: value})
	}
	f.options.Traffic, err = f.readTraffic()
	return err
}

// arguments spells the flags that were given. A variable's value may be secret, and is left out.
func (f *runFlags) arguments() []string {
	var arguments []string
	f.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "env" && trafficReaders[flag.Name] == nil {
			arguments = append(arguments, strings.TrimSuffix("--"+flag.Name+"="+flag.Value.String(), "=true"))
		}
	})
	for _, variable := range f.options.Env {
		arguments = append(arguments, "--env", variable.Name)
	}
	for _, given := range f.traffic {
		arguments = append(arguments, "--"+given.flag, secret.Mask(given.value))
	}
	return arguments
}

// running is verify.Verify or verify.Prove.
type running func(context.Context, *scan.Scan, scan.Subject, verify.Options) (verify.Verified, error)

// judge is Scan.Judge by running each subject, which is left knowing what its runs showed.
func (f *runFlags) judge(ctx context.Context, s *scan.Scan, run running) ([]result.Result, error) {
	results, failures := make([]result.Result, len(s.Subjects)), make([]error, len(s.Subjects))
	for i, subject := range s.Subjects {
		if guard.Late(ctx) {
			failures[i] = context.Cause(ctx)
			continue
		}
		options := f.options
		options.Progress = func(step string) {
			fmt.Fprintln(f.terminal.err, printable.Line(subject.Workload.Name+": "+step))
		}
		verified, err := run(ctx, s, subject, options)
		switch {
		case guard.Late(ctx):
			failures[i] = context.Cause(ctx)
		case errors.Is(err, verify.ErrNoEngine):
			return nil, f.withoutEngine(s, err)
		case err != nil:
			return nil, err
		default:
			s.Subjects[i], results[i] = verified.Subject, verified.Result
		}
	}
	return s.KeepJudged(results, failures), nil
}

// withoutEngine adds to the error what would have been run.
func (f *runFlags) withoutEngine(s *scan.Scan, err error) error {
	var text strings.Builder
	for _, subject := range s.Subjects {
		for _, command := range verify.Commands(subject, f.options) {
			fmt.Fprintf(&text, "\n\n  # %s\n  %s", subject.Workload, (&terminal{command: command[0]}).commandLine(command[1:]...))
		}
	}
	if text.Len() == 0 {
		return fmt.Errorf("%w\nInstall podman or Docker", err)
	}
	return fmt.Errorf("%w\nInstall podman or Docker. Apart from the passwd entry and the content of volumes, this is what would have been run:%s", err, &text)
}
