package cli

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var updateReference = flag.Bool("update-reference", false, "write the commands and flags into docs/reference/commands.md")

func TestReferenceIsCurrent(t *testing.T) {
	const introduction = "# Commands\n\n<!-- Generated from internal/cli by `make docs`. -->\n\n" +
		"With no command, sccfit opens the [terminal UI](../tui.md), or scans if its output is not a terminal. Each command's `--help` has\n" +
		"examples. [Read a result](../results.md) explains targets and exit statuses.\n\n"
	commands := newRoot(newTerminal("oc sccfit")).Commands()
	checkout.Generated(t, "docs/reference/commands.md", introduction+commandsManual(commands)+flagsManual(commands), *updateReference)
}

func commandsManual(commands []*cobra.Command) string {
	var page strings.Builder
	page.WriteString("| Command | Does |\n|---|---|\n")
	for _, command := range commands {
		fmt.Fprintf(&page, "| `%s` | %s |\n", cell(command.Use), command.Short)
	}
	return page.String()
}

// flagsManual gives a table for each set of commands that share flags, the widest set first.
func flagsManual(commands []*cobra.Command) string {
	takers := map[string][]string{} // by row
	for _, command := range commands {
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				takers[flagRow(f)] = append(takers[flagRow(f)], command.Name())
			}
		})
	}
	tables := map[string][]string{}
	for row, names := range takers {
		heading := strings.Join(names, ", ")
		tables[heading] = append(tables[heading], row)
	}
	headings := slices.Sorted(maps.Keys(tables))
	slices.SortStableFunc(headings, func(a, b string) int { return strings.Count(b, ",") - strings.Count(a, ",") })
	var page strings.Builder
	for _, heading := range headings {
		fmt.Fprintf(&page, "\n## Flags of %s\n\n| Flag | Meaning |\n|---|---|\n%s", heading, strings.Join(slices.Sorted(slices.Values(tables[heading])), ""))
	}
	return page.String()
}

func flagRow(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		name += "`, `-" + f.Shorthand
	}
	usage = strings.TrimSuffix(usage, " ("+value+")")
	if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", cell(name), cell(usage))
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
