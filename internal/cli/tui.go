package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/tui"
)

// wantsTUI reports whether a person has run the bare command at a terminal. A
// format in the config file is for CI, and does not count as asking for one.
func wantsTUI(command *cobra.Command, terminal *terminal, targets []string) bool {
	typed, inFile := configOf(command).typed["output"]
	askedForOutput := command.Flags().Changed("output") && (!inFile || len(typed) > 0)
	return !command.HasParent() && !askedForOutput && !slices.Contains(targets, source.Stdin) &&
		isScreen(terminal.in) && isScreen(terminal.out)
}

func runTUI(ctx context.Context, input *inputFlags, output *outputFlags, targets []string) error {
	first, err := input.toConfig(targets)
	if err != nil {
		return err
	}
	terminal := input.terminal
	return tui.Run(ctx, tui.Options{
		Config: first, In: terminal.in, Out: terminal.out,
		Publish: output.publish, Style: output.style,
		Command: func(now scan.Config, arguments ...string) string {
			arguments = slices.Concat(arguments, now.Targets, input.arguments())
			if arguments[0] != "explain" {
				arguments = append(arguments, input.limitArguments(output)...)
			}
			// The user may have switched project since, and the last of a flag counts.
			if now.Files.Namespace != first.Files.Namespace {
				arguments = append(arguments, "--namespace="+now.Files.Namespace)
			}
			if now.Cluster.AllNamespaces != first.Cluster.AllNamespaces {
				arguments = append(arguments, "--all-namespaces=false")
			}
			return terminal.commandLine(arguments...)
		},
	})
}
