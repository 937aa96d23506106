package report

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/gate"
)

var updateManual = flag.Bool("update-manual", false, "write docs/rules.md from the rules")

func TestRulesManualIsCurrent(t *testing.T) {
	const file = "../../docs/rules.md"
	if *updateManual {
		if err := os.WriteFile(file, []byte(rulesManual()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); string(got) != rulesManual() {
		t.Error("docs/rules.md is out of date; run make docs")
	}
}

// rulesManual is docs/rules.md.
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
