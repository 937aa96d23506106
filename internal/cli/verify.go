package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
)

func newVerifyCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [TARGET...]",
		Short: "Run each container for real, as the identity that OpenShift would give it",
		Long: `Run each container in podman or Docker, as the identity that admission gives it,
and trace what it is denied. A second run, as its own user, tells OpenShift's
doing from a missing database or password. Many services start well and fail on
their first upload, so give it requests or commands too.

This executes the images. They get no network unless you ask, and never a host
path or extra privilege. Nothing is left afterwards but Docker's build cache.

Exit status: 0 passed; 1 the gate failed; 2 could not run, as with no engine;
3 nothing failed, but a run was inconclusive or something was not read.`,
		Example: terminal.examples(`
  # An image, or the workloads of a directory
  SCCFIT verify quay.io/shop/api:2.1
  SCCFIT verify deploy/ --only deployment/api

  # Exercise it once it is up
  SCCFIT verify quay.io/shop/api:2.1 --request 'PUT /avatars/7 hello' --requests smoke.http

  # Save what it needed, to check later builds with no engine
  SCCFIT verify quay.io/shop/api:2.1 --requests smoke.http --record profiles.yaml

  # Build it first, and give it what it needs to start
  SCCFIT verify deploy/ --dockerfile quay.io/shop/api=Dockerfile --network --env MODE=demo`),
		Args: cobra.ArbitraryArgs,
	}
	input, output, runs := addInputFlags(command, terminal), addOutputFlags(command, terminal), addRunFlags(command, terminal)
	input.config.Remedies.GateObjects = output.objectsToPrivilege
	var only []string
	command.Flags().StringArrayVar(&only, "only", nil, "run just this workload, or with image=REF those that run an image (`KIND/NAME`)")
	record := &recorder{terminal: terminal}
	command.Flags().StringVar(&record.name, "record", "", "save what each program needed as a profile in `FILE`, for scan --profiles")
	command.RunE = func(command *cobra.Command, targets []string) error {
		if err := output.check(); err != nil {
			return err
		}
		if err := runs.check(); err != nil {
			return err
		}
		if err := record.open(); err != nil {
			return err
		}
		s, err := input.load(command.Context(), targets)
		if err != nil {
			return err
		}
		if err := narrow(s, only); err != nil {
			return err
		}
		results, err := runs.judge(command.Context(), s, record.verify)
		if err != nil {
			return err
		}
		if err := record.save(terminal.commandLine(slices.Concat([]string{"scan"}, targets, input.arguments(), []string{"--profiles", record.name})...)); err != nil {
			return err
		}
		fix := slices.Concat([]string{"fix", "--verify"}, targets, input.arguments(), runs.arguments())
		return cmp.Or(output.finish(s.Report(results), terminal.commandLine(fix...)), record.status())
	}
	return command
}
