package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

func newExplainCommand(terminal *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain (KIND/NAME | RULE | -) [TARGET...]",
		Short: "Show why each SCC won or lost for a workload, or what a rule or an error means",
		Example: terminal.examples(`
  # Every SCC in admission order, and why it lost
  SCCFIT explain deployment/web deploy/

  # A rule's page, and the list of rules
  SCCFIT explain unwritable-path
  SCCFIT explain rules

  # What an event or a crash log means
  oc logs deployment/web | SCCFIT explain -`),
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, arguments []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(arguments) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			var ids []string
			for _, rule := range rules.All() {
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
			for _, rule := range rules.All() {
				fmt.Fprintf(terminal.out, "%-22s%s\n", rule.ID, rule.Summary)
			}
			return nil
		case rules.Find(what) != nil:
			return report.WriteRule(terminal.out, rules.Find(what), styleOf(terminal.out))
		case !strings.Contains(what, "/"):
			return fmt.Errorf("%s is neither a KIND/NAME nor a rule; `%s` lists the rules", what, terminal.commandLine("explain", "rules"))
		default:
			return explainWorkload(command.Context(), input, what, arguments[1:])
		}
	}
	return command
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
