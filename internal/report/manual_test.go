package report

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

var updateManual = flag.Bool("update-manual", false, "write the rules and the terms into docs/reference")

func TestManualIsCurrent(t *testing.T) {
	checkout.Generated(t, "docs/reference/rules.md", rulesManual(), *updateManual)
	checkout.Generated(t, "docs/reference/terms.md", termsManual(), *updateManual)
}

func termsManual() string {
	var manual strings.Builder
	manual.WriteString("# Terms\n\n<!-- Generated from internal/report/glossary.txt by `make docs`. -->\n\n" +
		"These are the names that a report prints, other than the [rules](rules.md). `oc sccfit explain NAME` prints one.\n")
	sort := ""
	for _, term := range Terms() {
		if term.Sort != sort {
			sort = term.Sort
			fmt.Fprintf(&manual, "\n## %s\n\n| Name | Meaning |\n|---|---|\n", strings.ToUpper(sort[:1])+sort[1:])
		}
		fmt.Fprintf(&manual, "| `%s` | %s |\n", term.Name, term.Meaning)
	}
	return manual.String()
}

func rulesManual() string {
	var manual strings.Builder
	manual.WriteString("# Rules\n\n<!-- Generated from internal/assess/rules by `make docs`. -->\n\n" +
		"Every finding names its rule. The gate's own checks follow them here.\n" +
		"`oc sccfit explain RULE` prints a page. The ids are stable.\n")
	for _, rule := range gate.Pages() {
		fmt.Fprintf(&manual, "\n## %s\n\n%s.\n\n%s\n\n**Fix.** %s\n", rule.ID, rule.Summary, rule.Cause, rule.Fix)
	}
	return manual.String()
}
