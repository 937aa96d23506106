package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/migration"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

func newPlanCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "plan [TARGET...]",
		Short: "Show the whole migration as an ordered list of changes",
		Long: `Show the whole migration as an ordered list of changes: one for each Dockerfile,
base image, chart, grant or set of like edits. Those that unblock the most
workloads come first, after whatever they wait for. Each has its owner, its
files, the command that writes just that change, and the running total.

The targets are those of scan, or results that were saved with -o json.
Nothing is written but the outputs that you name.

Exit status: 0 the plan was made, whatever is in it; 2 could not run.`,
		Example: terminal.examples(`
  # A folder of checkouts, as a page for everyone and a list for the tracker
  SCCFIT plan checkouts/ -o html=plan.html -o markdown=plan.md

  # From what each team's CI saved, against last month
  SCCFIT plan shop.json billing.json --baseline last-month.json`),
		Args: cobra.ArbitraryArgs,
	}
	p := &planning{terminal: terminal, input: addInputFlags(command, terminal), output: addFormatFlags(command, terminal, report.PlanFormats)}
	p.input.config.Remedies.GateObjects = p.output.objectsToPrivilege
	command.Flags().Lookup("output").Annotations = map[string][]string{notFromFile: {}}
	command.Flags().BoolVar(&p.options.InPlace, "in-place", false, "plan for fix --in-place: these files serve only OpenShift")
	command.RunE = func(command *cobra.Command, targets []string) error {
		if err := p.output.check(); err != nil {
			return err
		}
		from := p.fromScan
		if p.commands = p.input.commands(targets, p.output, p.options); slices.ContainsFunc(targets, isSavedResults) {
			from, p.commands = p.fromSaved, p.input.commands([]string{"."}, p.output, p.options)
		}
		judged, plan, err := from(command.Context(), targets)
		if err != nil {
			return err
		}
		judged = p.output.publish(judged)
		migration.AddGateSteps(plan, p.scan, judged, p.commands)
		plan.Policy, plan.NotJudged = judged.Policy, judged.Coverage.NotJudged
		judged.Plan = redact.All(plan)
		return p.output.write(judged, p.output.style(""))
	}
	return command
}

// planning is one run of the plan command.
type planning struct {
	terminal *terminal
	input    *inputFlags
	output   *outputFlags
	options  edit.Options
	commands migration.Commands
	scan     *scan.Scan // nil for saved results
}

var savedResults = lazy.Regexp(`\A\s*\{\s*"schemaVersion"`)

func isSavedResults(target string) bool {
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := input.ReadText(target) // scanning it reports that
	return savedResults.MatchString(text)
}

func (p *planning) fromScan(ctx context.Context, targets []string) (*result.Report, *result.Plan, error) {
	s, err := p.input.load(ctx, targets)
	if err != nil {
		return nil, nil, err
	}
	results, err := s.Judge(ctx)
	if err != nil {
		return nil, nil, err
	}
	p.scan = s
	plan, err := during(ctx, s, "trying each change of the plan", func() *result.Plan { return migration.Plan(s, results, p.options, p.commands) })
	return s.Report(results), plan, err
}

func (p *planning) fromSaved(_ context.Context, files []string) (*result.Report, *result.Plan, error) {
	merged, err := p.output.merge(files)
	if err != nil {
		return nil, nil, err
	}
	return merged, migration.PlanSaved(merged.Results, p.commands), nil
}

// commands spells other commands on the same input, which find the same remedies.
func (f *inputFlags) commands(targets []string, limit *outputFlags, options edit.Options) migration.Commands {
	same := slices.Concat(targets, f.arguments(), f.limitArguments(limit))
	return func(name string, flags ...string) string {
		if name == "fix" && options.InPlace {
			flags = append([]string{"--in-place"}, flags...)
		}
		return f.terminal.commandLine(slices.Concat([]string{name}, same, flags)...)
	}
}

// limitArguments repeats --max-privilege if it was typed, since it decides which workloads are offered a remedy.
func (f *inputFlags) limitArguments(limit *outputFlags) []string {
	if _, fromFile := configOf(f.command).typed["max-privilege"]; f.command.Flags().Changed("max-privilege") && !fromFile {
		return []string{"--max-privilege=" + limit.maxPrivilege}
	}
	return nil
}
