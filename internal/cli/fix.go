package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/fix"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
)

// fixing is one run of the fix command. Only the diff goes to stdout, so that it can be piped to git apply.
type fixing struct {
	terminal *terminal
	input    *inputFlags
	runs     *runFlags
	limit    *outputFlags

	write   bool
	verify  bool
	full    bool
	only    []string
	change  string
	amend   []string
	logs    logFlags
	options edit.Options
}

func newFixCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [TARGET...]",
		Short: "Show the smallest remedy for each workload as a diff, or write it",
		Long: `Show the smallest remedy for each workload as a diff, or write it to the files.

Every remedy has been applied to the model and judged again. A grant is chosen
only where no plan without one exists. The diff goes to standard output and the
reasons to standard error. Nothing in a cluster is ever changed: for its
workloads, standard output holds only commands, and a diff goes to standard error.

A change that suits only OpenShift goes to an overlay, a values file or a test
for OpenShift in a chart, unless --in-place is given. Nothing is written outside
the targets. After --write, the targets are scanned again.

Exit status: 0 every workload that needs a remedy has one; 1 one has none;
2 could not run; 3 something was not read, a change could not be written, a log
led to no fault, or a workload is not as promised afterwards.`,
		Example: terminal.examples(`
  # Review the changes, then write them
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile --write

  # Run the remedy too, to find what reading cannot see inside a compiled program
  SCCFIT fix deploy/ --dockerfile quay.io/shop/web=Dockerfile --verify

  # Take a crashing pod's log as evidence
  oc logs deployment/web --previous | SCCFIT fix deploy/ --only deployment/web --from-log -

  # Keep one workload's UID instead
  SCCFIT fix deploy/ --only statefulset/db --remedy nonroot

  # Repair a vendor's image with one added layer, and no builder
  SCCFIT fix deploy/ --remedy image --amend quay.io/shop/app:3-openshift --write`),
	}
	f := &fixing{terminal: terminal, input: addInputFlags(command, terminal), runs: addRunFlags(command, terminal)}
	f.limit = addPrivilegeLimit(f.input)
	flags, search := command.Flags(), &f.input.config.Remedies
	flags.BoolVar(&f.write, "write", false, "apply the changes to the files")
	flags.BoolVarP(&f.full, "verbose", "v", false, "print each remedy whole, with the Job that hands its data over")
	flags.BoolVar(&f.verify, "verify", false, "build and run each remedy in podman or Docker, and improve it until it works")
	flags.StringVar(&search.Want, "remedy", "", "choose the plan of this `ID`, not the best: "+strings.Join(remedy.IDs(), ", "))
	flags.BoolVar(&search.KeepAccount, "keep-account", false, "grant to a workload's service account even if it is default, or shared")
	flags.StringArrayVar(&f.only, "only", nil, "fix just this workload, or with image=REF those that run an image (`KIND/NAME`)")
	flags.StringVar(&f.change, "change", "", "make just the change of this `ID` in a plan")
	flags.StringVar(&f.options.Overlay, "overlay", "", "put the changes in a new kustomize overlay in `DIR`, and leave the base alone")
	flags.BoolVar(&f.options.InPlace, "in-place", false, "these files serve only OpenShift, so a change that would harm the cluster being left may go into them")
	flags.StringArrayVar(&f.amend, "amend", nil, "with --write, write the image REF with one added layer to a new tag, or to oci:DIR (`[REF=]DESTINATION`)")
	f.logs.add(flags)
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
	logs, err := f.readLogs(targets)
	if err != nil {
		return err
	}
	s, err := f.input.load(ctx, targets)
	if err != nil {
		return err
	}
	whole := *s // what --only leaves out must be no worse off either
	if err := narrow(s, f.only); err != nil {
		return err
	}
	explained, err := f.takeLogs(s, logs)
	if err != nil {
		return err
	}
	results, err := f.judge(ctx, s)
	if err != nil {
		return err
	}
	if f.change != "" {
		if results = fix.Narrow(s, results, f.change); len(results) == 0 {
			return fmt.Errorf("--change %s: no workload needs that change now; it is made already, waits for an earlier one, or is from a plan for other files or flags; run plan again", f.change)
		}
	}
	decisions, choices := fix.Choose(s, results)
	amendments, refused := f.takeAmendments(s, choices)
	if err := cmp.Or(f.explain(decisions, amendments), refused); err != nil {
		return err
	}
	if len(f.only) > 0 {
		f.explainWaivers(results)
	}
	changes, err := during(ctx, s, "drafting and checking the edits", func() *edit.Changeset {
		changes, _ := edit.Plan(choices, f.options) // its errors are in Skipped too
		return changes
	})
	if err != nil {
		return err
	}
	if err := f.amendImages(ctx, s, amendments); err != nil {
		return err
	}
	var broken []result.Problem
	if f.write {
		if broken, err = fix.Write(ctx, &whole, changes); err != nil {
			return err
		}
	}
	if err := f.show(s, changes); err != nil {
		return err
	}
	undone := !explained || len(changes.Skipped)+len(broken) > 0 || f.write && len(changes.Fragments) > 0 && len(amendments) == 0
	status := fix.Status(s, decisions, undone)
	if f.change != "" && !undone { // the plan lists what was not judged
		status = result.Passed
	}
	changes.Notes = append(changes.Notes, s.Platform.PatchNotes(results)...)
	f.conclude(s, changes, broken, status)
	f.concludeAmendments(amendments)
	f.offerWaivers(decisions)
	return statusOf(&result.Gate{Status: status})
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

// explainWaivers names the waivers that leave workloads without a remedy.
func (f *fixing) explainWaivers(results []result.Result) {
	for _, judged := range results {
		if (fix.Decision{Result: judged}).WasSearched() {
			continue
		}
		for _, w := range f.limit.privilegeGate(judged).Waivers {
			if w.State == result.Applied && w.Privilege != "" {
				f.say("%s is left as it is, since the waiver at %s allows it privilege %s. To get a fix, take that waiver out.", judged.Title(), w.Source, w.Privilege)
			}
		}
	}
}

func (f *fixing) judge(ctx context.Context, s *scan.Scan) ([]result.Result, error) {
	if f.verify {
		return f.runs.judge(ctx, s, verify.Prove)
	}
	return s.Judge(ctx)
}
