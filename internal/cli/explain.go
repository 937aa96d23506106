package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

func newExplainCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain (KIND/NAME | NAME | -) [TARGET...]",
		Short: "Show why each SCC won or lost for a workload, or what a name in a report or an error means",
		Example: terminal.examples(`
  # Every SCC in admission order, and why it lost
  SCCFIT explain deployment/web deploy/

  # A rule's page, and the list of rules
  SCCFIT explain unwritable-path
  SCCFIT explain rules

  # Any other name that a report prints: a verdict, a check of the gate, an SCC
  SCCFIT explain nonroot-v2

  # What an event or a crash log means
  oc logs deployment/web | SCCFIT explain -`),
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, arguments []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(arguments) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			var ids []string
			for _, rule := range gate.Pages() {
				ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
	}
	input := addInputFlags(command, terminal)
	addPrivilegeLimit(input)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		switch what := arguments[0]; {
		case what == "-":
			return explainError(terminal)
		case what == "rules":
			for _, rule := range gate.Pages() {
				fmt.Fprintf(terminal.out, "%-22s%s\n", rule.ID, rule.Summary)
			}
			return nil
		case !strings.Contains(what, "/"):
			return explainName(command.Context(), input, strings.ReplaceAll(strings.ToLower(what), " ", "-"), arguments[1:])
		default:
			return explainWorkload(command.Context(), input, what, arguments[1:])
		}
	}
	return command
}

// explainName prints every meaning that a name has.
func explainName(ctx context.Context, input *inputFlags, name string, targets []string) error {
	out, style := input.terminal.out, styleOf(input.terminal.out)
	var failures []error
	if page := gate.Describe(name); page != nil {
		failures = append(failures, report.WriteRule(out, page, style))
	}
	for _, term := range report.Terms() {
		if term.Name == name {
			failures = append(failures, report.WriteTerm(out, term, style))
		}
	}
	config, err := input.toConfig(targets)
	if err != nil {
		return err
	}
	switch constraints, err := scan.FindSCC(ctx, config, name); {
	case err != nil:
		return err
	case constraints != nil:
		failures = append(failures, report.WriteSCC(out, name, facts.Allowances(constraints), style))
	case len(failures) == 0:
		return fmt.Errorf("%s is no KIND/NAME, rule or SCC that is known; `%s` lists the rules, and a custom SCC needs its file as a target",
			name, input.terminal.commandLine("explain", "rules"))
	}
	return errors.Join(failures...)
}

func explainWorkload(ctx context.Context, input *inputFlags, what string, targets []string) error {
	s, err := input.load(ctx, targets)
	if err != nil {
		return err
	}
	subjects, err := pick(s, what)
	if err != nil {
		return err
	}
	out := input.terminal.out
	for i, subject := range subjects {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if err := report.WriteExplanation(out, new(subject.Judge()), styleOf(out)); err != nil {
			return err
		}
	}
	return nil
}

// pick returns the subjects that KIND/NAME names. If it is in several
// namespaces and one was asked for, that one counts.
func pick(s *scan.Scan, what string) ([]scan.Subject, error) {
	kind, name, _ := strings.Cut(what, "/")
	var named, here []scan.Subject
	var others []string
	for _, subject := range s.Subjects {
		w := subject.Workload
		if image, ok := strings.CutPrefix(what, "image="); ok && slices.ContainsFunc(facts.Containers(&w.Template.Spec), func(c *corev1.Container) bool { return c.Image == image }) {
			named = append(named, subject)
			continue
		}
		if w.Name != name || !strings.EqualFold(w.Kind, cmp.Or(workload.KindOf(kind), kind)) {
			others = append(others, w.String())
			continue
		}
		if named = append(named, subject); w.Namespace == s.Config.Files.Namespace {
			here = append(here, subject)
		}
	}
	switch {
	case len(here) > 0:
		return here, nil
	case len(named) > 0:
		return named, nil
	}
	slices.Sort(others)
	const shown = 10
	if others = slices.Compact(others); len(others) > shown {
		others = append(others[:shown], "and more")
	}
	return nil, fmt.Errorf("%s is not among the targets, which hold %s", what, cmp.Or(strings.Join(others, ", "), "no workload"))
}
