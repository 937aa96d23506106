package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
)

func newReportCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge results that were saved as JSON, and render them again",
		Long: `Merge results that were saved with -o json, and render them again in any format.
A FILE of - is standard input. Nothing is judged anew.

Each run is gated as it was when saved, with its own limits, waivers and
baseline, unless flags or --config say otherwise. Waivers expire by today's
date. The exit status is that of scan.`,
		Example: terminal.examples(`
  # One page for every team's results
  SCCFIT report shop.json billing.json -o html=migration.html

  # What got worse between two saved runs
  SCCFIT report today.json --baseline last-week.json`),
		Args: cobra.MinimumNArgs(1),
	}
	output := addOutputFlags(command, terminal)
	command.RunE = func(_ *cobra.Command, files []string) error {
		if err := output.check(); err != nil {
			return err
		}
		merged, err := output.merge(files)
		if err != nil {
			return err
		}
		return output.finish(merged, "")
	}
	return command
}

// merge reads saved results into one report, and takes on the limits under which each was gated.
func (f *outputFlags) merge(files []string) (*result.Report, error) {
	parts, reports := make([]report.Saved, len(files)), make([]*result.Report, len(files))
	for i, file := range files {
		var err error
		if reports[i], err = readSaved(file, f.terminal); err != nil {
			return nil, err
		}
		parts[i] = report.Saved{File: file, Report: reports[i]}
	}
	f.fallBackOn(gate.Recorded(files, reports))
	return report.Merge(parts)
}

func readSaved(name string, terminal *terminal) (*result.Report, error) {
	in := terminal.in
	if name != "-" {
		var err error
		if in, err = input.Open(name); err != nil {
			return nil, err
		}
		defer in.Close()
	}
	saved, err := report.Read(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return saved, nil
}
