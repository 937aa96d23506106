package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

func newScanCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "scan [TARGET...]",
		Short: "Say which SCC admits each workload, as whom, whether it works, and what to change",
		Long: `Say which SCC admits each workload, as whom, whether it will then work, and the
smallest change that makes it work.

A TARGET is a file, a directory, - for standard input, or an image: REF,
docker://REF, oci:DIR, oci-archive:FILE or docker-archive:FILE; or a
KIND/NAME in the cluster. No target means the current project. Files touch a
cluster only with --live. Every connection flag of kubectl is accepted.

Exit status: 0 passed; 1 the gate failed; 2 could not run; 3 nothing failed,
but something is at risk, or was not judged.`,
		Example: terminal.examples(`
  # Manifests, with the images that they name
  SCCFIT scan deploy/

  # What runs in the current project, or in every project
  SCCFIT scan
  SCCFIT scan -A

  # Admission only, against an older release
  SCCFIT scan deploy/ --no-images --openshift 4.16

  # An image that has not been built yet
  SCCFIT scan deploy/ --dockerfile quay.io/shop/web=Dockerfile`),
		Args: cobra.ArbitraryArgs,
	}
	input, output := addInputFlags(command, terminal), addOutputFlags(command, terminal)
	input.config.Remedies.GateObjects = output.objectsToPrivilege
	command.RunE = func(command *cobra.Command, targets []string) error {
		if err := output.check(); err != nil {
			return err
		}
		if wantsTUI(command, terminal, targets) {
			return runTUI(command.Context(), input, output, targets)
		}
		s, err := input.load(command.Context(), targets)
		if err != nil {
			return err
		}
		results, err := s.Judge(command.Context())
		if err != nil {
			return err
		}
		output.recordCommand = terminal.commandLine(slices.Concat([]string{"verify"}, targets, input.arguments(), []string{"--request", "METHOD /PATH", "--record", "profiles.yaml"})...)
		return output.finish(s.Report(results), terminal.commandLine(slices.Concat([]string{"fix"}, targets, input.arguments())...))
	}
	return command
}
