package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
)

// outputFlags say how a report is gated and printed.
type outputFlags struct {
	recordCommand string // for the report

	terminal *terminal
	command  *cobra.Command

	formats                        []string
	failOn, maxPrivilege, baseline string
	full                           bool

	known   report.FormatList
	outputs []output
	limits  gate.Limits
	earlier *result.Report // the baseline, if there is one
}

const never = "never"

var failLevels = []string{string(result.Rejected), string(result.Fails), string(result.AtRisk), string(result.Unknown), never}

func addOutputFlags(command *cobra.Command, terminal *terminal) *outputFlags {
	return addFormatFlags(command, terminal, report.Formats)
}

// addFormatFlags is addOutputFlags for a command with formats of its own.
func addFormatFlags(command *cobra.Command, terminal *terminal, known report.FormatList) *outputFlags {
	f := &outputFlags{terminal: terminal, command: command, known: known}
	flags := command.Flags()
	choice := func(value *string, name, initial, usage string, values []string) {
		flags.StringVar(value, name, initial, usage+": "+strings.Join(values, ", "))
		complete(command, name, values)
	}
	flags.StringArrayVarP(&f.formats, "output", "o", nil,
		"print this `FORMAT`, or write it with FORMAT=FILE; may be repeated: "+strings.Join(known.Names(), ", ")+" (default text)")
	complete(command, "output", known.Names())
	choice(&f.failOn, "fail-on", string(result.Fails), "exit 1 at this `VERDICT` or worse", failLevels)
	choice(&f.maxPrivilege, "max-privilege", string(result.NonRoot), "exit 1 above this `LEVEL`", privilegeNames())
	flags.StringVar(&f.baseline, "baseline", "", "fail only on what is new or more privileged since this `FILE`, saved with -o json")
	flags.BoolVarP(&f.full, "verbose", "v", false, "print every workload and every remedy whole, with the YAML of its grant")
	return f
}

func privilegeNames() []string {
	var names []string
	for _, level := range result.Privileges {
		names = append(names, string(level))
	}
	return names
}

// checkTerms works out the terms and waivers of this command's own flags and config file.
func (f *outputFlags) checkTerms() error {
	config := configOf(f.command)
	terms := result.Terms{MaxPrivilege: result.Privilege(f.maxPrivilege), Settings: config.settings}
	if !slices.Contains(failLevels, f.failOn) {
		return fmt.Errorf("%s %s: choose %s", config.place("fail-on"), f.failOn, strings.Join(failLevels, ", "))
	}
	if f.failOn != never {
		terms.FailOn = result.Verdict(f.failOn)
	}
	if terms.MaxPrivilege.Rank() < 0 {
		return fmt.Errorf("%s %s: choose %s", config.place("max-privilege"), f.maxPrivilege, strings.Join(privilegeNames(), ", "))
	}
	if config.file != nil {
		f.limits.Waivers, terms.Config = config.file.waivers, config.describe(f.command.Flags())
	}
	f.limits.Terms, f.limits.Now = []result.Terms{terms}, time.Now()
	return nil
}

// addFolders adds the terms of each folder that has a config file of its own. Its waivers are those of the outermost file.
func (f *outputFlags) addFolders() error {
	folders := configOf(f.command).folders
	for i, own := range folders {
		if err := own.output.checkTerms(); err != nil {
			return err
		}
		terms := own.output.limits.Terms[0]
		if terms.WaiversOf = i + 1; len(own.above) > 0 {
			terms.WaiversOf = 1 + slices.IndexFunc(folders, func(other *folder) bool { return other.file == own.above[0] })
		}
		for _, waiver := range own.file.waivers {
			waiver.Terms = i + 1
			f.limits.Waivers = append(slices.Clip(f.limits.Waivers), waiver)
		}
		f.limits.Terms = append(f.limits.Terms, terms)
	}
	return nil
}

// check finds mistakes in the flags before any work is done.
func (f *outputFlags) check() (err error) {
	config := configOf(f.command)
	if err := f.checkTerms(); err != nil {
		return err
	}
	if err := f.addFolders(); err != nil {
		return err
	}
	if f.baseline != "" {
		if f.earlier, err = readSaved(f.baseline, f.terminal); err != nil {
			return fmt.Errorf("%s: %w", config.place("baseline"), err)
		}
		f.limits.Baseline = gate.Since(f.baseline, f.earlier)
	}
	f.outputs, err = parseOutputs(f.formats, f.known)
	return err
}

// fallBackOn takes from recorded limits whatever this run's flags and config file leave unsaid.
func (f *outputFlags) fallBackOn(recorded gate.Limits) {
	flags, own := f.command.Flags(), f.limits.Terms[0]
	for i := range recorded.Terms {
		terms := &recorded.Terms[i]
		if flags.Changed("fail-on") {
			terms.FailOn = own.FailOn
		}
		if flags.Changed("max-privilege") {
			terms.MaxPrivilege = own.MaxPrivilege
		}
		if len(f.limits.Waivers) > 0 {
			terms.WaiversOf, recorded.Waivers = 0, f.limits.Waivers
		}
		terms.Settings = slices.DeleteFunc(slices.Clone(terms.Settings), func(s result.Setting) bool { return flags.Changed(s.Name) })
		terms.Config, terms.Settings = cmp.Or(own.Config, terms.Config), append(terms.Settings, own.Settings...)
	}
	recorded.Now, recorded.Baseline = f.limits.Now, cmp.Or(f.limits.Baseline, recorded.Baseline)
	f.limits = recorded
}

// publish returns a report as it may leave the machine: without secrets, and with the gate's decision.
func (f *outputFlags) publish(judged *result.Report) *result.Report {
	judged.CoverProblems()
	judged = redact.Report(judged)
	judged.Version = version()
	if f.earlier != nil {
		gate.NoteRegressions(judged, f.earlier)
	}
	judged.Gate = gate.Decide(judged, f.limits)
	return judged
}

func (f *outputFlags) style(fixCommand string) report.Style {
	return report.Style{FixCommand: secret.Mask(fixCommand), RecordCommand: secret.Mask(f.recordCommand), Full: f.full, Version: version(), Repository: repositoryRoot()}
}

// finish gates a report and writes each output. Its error carries the exit status.
func (f *outputFlags) finish(judged *result.Report, fixCommand string) error {
	judged = f.publish(judged)
	if err := f.write(judged, f.style(fixCommand)); err != nil {
		return err
	}
	return statusOf(judged.Gate)
}
