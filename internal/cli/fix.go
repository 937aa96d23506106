package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
)

// fixing is one run of the fix command. Only the diff goes to stdout, so that it can be piped to git apply.
type fixing struct {
	terminal *terminal
	input    *inputFlags
	runs     *runFlags

	write   bool
	verify  bool
	only    []string
	amend   []string
	options edit.Options

	unfixed, unread int
}

func newFixCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [TARGET...]",
		Short: "Show the smallest remedy for each workload as a diff, or write it",
		Long: `Show the smallest remedy for each workload as a diff, or write it to the files.

Every remedy has been applied to the model and judged again. A grant is chosen
only where no plan without one exists. The diff goes to standard output and the
reasons to standard error. Nothing in a cluster is ever changed.

Exit status: 0 every workload that needs a remedy has one; 1 one has none;
2 could not run; 3 something was not read.`,
		Example: terminal.examples(`
  # Review the changes, then write them
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile --write

  # Run the remedy too, to find what reading cannot see inside a compiled program
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile --verify

  # Keep one workload's UID instead
  SCCFIT fix deploy/ --only statefulset/db --remedy nonroot

  # Repair a vendor's image with one added layer, and no builder
  SCCFIT fix vendor.example/app:3 --amend quay.io/shop/app:3-openshift --write`),
	}
	f := &fixing{terminal: terminal, input: addInputFlags(command, terminal), runs: addRunFlags(command, terminal)}
	flags, search := command.Flags(), &f.input.config.Remedies
	flags.BoolVar(&f.write, "write", false, "apply the changes to the files")
	flags.BoolVar(&f.verify, "verify", false, "build and run each remedy in podman or Docker, and improve it until it works")
	flags.StringVar(&search.Want, "remedy", "", "choose the plan of this `ID`, not the best: "+strings.Join(remedy.IDs(), ", "))
	flags.BoolVar(&search.KeepAccount, "keep-account", false, "grant to a workload's service account even if it is default, or shared")
	flags.StringArrayVar(&f.only, "only", nil, "fix just this workload (`KIND/NAME`)")
	flags.StringVar(&f.options.Overlay, "overlay", "", "put the changes in a new kustomize overlay in `DIR`, and leave the base alone")
	flags.StringArrayVar(&f.amend, "amend", nil, "with --write, write the image REF with one added layer to a new tag, or to oci:DIR (`[REF=]DESTINATION`)")
	complete(command, "remedy", remedy.IDs())
	command.RunE = func(command *cobra.Command, targets []string) error {
		if search.Want != "" && !slices.Contains(remedy.IDs(), search.Want) {
			return fmt.Errorf("--remedy %s: choose %s", search.Want, strings.Join(remedy.IDs(), ", "))
		}
		if err := f.runs.check(); err != nil {
			return err
		}
		if given := f.runs.arguments(); len(given) > 0 && !f.verify {
			return fmt.Errorf("%s is for running containers; add --verify", given[0])
		}
		return f.run(command.Context(), targets)
	}
	return command
}

func (f *fixing) run(ctx context.Context, targets []string) error {
	s, err := f.input.load(ctx, targets)
	if err != nil {
		return err
	}
	if err := narrow(s, f.only); err != nil {
		return err
	}
	results, err := f.judge(ctx, s)
	if err != nil {
		return err
	}
	choices, err := f.choose(s, results)
	if err != nil {
		return err
	}
	amendments, err := f.takeAmendments(s, choices)
	if err != nil {
		return err
	}
	changes := &edit.Changeset{}
	if len(choices) > 0 {
		if changes, err = guard.Try(ctx, func() (*edit.Changeset, error) { return edit.Plan(choices, f.options) }); err != nil {
			return err
		}
	}
	if err := f.amendImages(ctx, s, amendments); err != nil {
		return err
	}
	if err := f.carryOut(ctx, changes); err != nil {
		return err
	}
	f.concludeAmendments(amendments)
	for _, problem := range s.Inventory.Problems {
		f.say("not read: %s: %s", problem.Source, problem.Message)
	}
	switch {
	case f.unfixed+len(changes.Skipped) > 0:
		return statusFailed
	case f.unread+len(s.Inventory.Problems) > 0 || len(s.Subjects) == 0:
		return statusIncomplete
	}
	return nil
}

// narrow keeps the subjects that --only names. The others still count for side effects.
func narrow(s *scan.Scan, only []string) error {
	var kept []scan.Subject
	for _, what := range only {
		named, err := pick(s, what)
		if err != nil {
			return err
		}
		kept = append(kept, named...)
	}
	if len(only) > 0 {
		s.Subjects = kept
	}
	return nil
}

func (f *fixing) judge(ctx context.Context, s *scan.Scan) ([]result.Result, error) {
	if f.verify {
		return f.runs.judge(ctx, s, verify.Prove)
	}
	return s.Judge(ctx)
}

// choose picks a remedy for each workload that needs one, and says why.
func (f *fixing) choose(s *scan.Scan, results []result.Result) ([]edit.Choice, error) {
	var choices []edit.Choice
	want := s.Config.Remedies.Want
	for i, judged := range results {
		if judged.Verdict == result.Unknown {
			f.unread++
			f.say("%s is unknown, so no fix is offered: %s", judged.Title(), judged.Findings[0].Message)
		}
		if len(judged.Remedies)+len(judged.NoRemedy) == 0 {
			continue
		}
		chosen := result.Choose(judged.Remedies, want)
		switch {
		case chosen != nil:
			choices = append(choices, s.Subjects[i].Choice(*chosen))
		case judged.Verdict.Blocks():
			f.unfixed++
		}
		if chosen == nil && len(judged.Remedies) > 0 {
			judged.NoRemedy = []string{fmt.Sprintf("it has no %s plan; its best is --remedy %s", want, judged.Remedies[0].ID)}
		}
		if err := report.WriteRemedy(f.terminal.err, &judged, chosen, styleOf(f.terminal.err)); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

func (f *fixing) carryOut(ctx context.Context, changes *edit.Changeset) error {
	out := f.terminal.out
	if f.write {
		if err := changes.Write(ctx); err != nil {
			return err
		}
	}
	err := report.WriteDiff(out, changes.Diff(), isScreen(out), styleOf(out))
	if changes.Stdin != nil {
		_, failure := out.Write(changes.Stdin.After)
		err = errors.Join(err, failure)
	}
	for _, command := range changes.Commands {
		fmt.Fprintln(out, printable.Text(command))
	}
	for _, note := range changes.Notes {
		f.say("note: %s", note.Message)
	}
	for _, skipped := range changes.Skipped {
		f.say("not fixed: %s", skipped.Message)
	}
	switch files := report.Count(len(changes.Files), "file"); {
	case changes.Empty():
		f.say("No file needs to change.")
	case len(changes.Files) == 0:
	case f.write:
		f.say("Wrote %s.", files)
	default:
		f.say("%s would change. Add --write to apply.", files)
	}
	return err
}

func (f *fixing) say(format string, arguments ...any) {
	fmt.Fprintln(f.terminal.err, printable.Line(fmt.Sprintf(format, arguments...)))
}
