package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"mvdan.cc/sh/v3/shell"

	"github.com/sccfit/sccfit/internal/result"
)

// followPlan makes a plan for the arguments, runs its commands in order, and after each holds a new scan to the total that it promised.
// It prints a line for each change.
func followPlan(ts *testscript.TestScript, _ bool, arguments []string) {
	var plan result.Plan
	ts.Check(ts.Exec("oc-sccfit", append([]string{"plan", "-o", "json"}, arguments...)...))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &plan))
	check := func(when string, want int) {
		var report result.Report
		_ = ts.Exec("oc-sccfit", append([]string{"scan", "-o", "json"}, arguments...)...) // the gate may well fail
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
		if got := report.Counts()[plan.Goal]; got != want || len(report.Results) != plan.Total {
			ts.Fatalf("%s, %d of %d are %s; the plan said %d of %d", when, got, len(report.Results), plan.Goal, want, plan.Total)
		}
	}
	check("at first", plan.Ready)
	var lines strings.Builder
	for _, change := range plan.Changes {
		fmt.Fprintf(&lines, "%s for %d, then %d: %s\n", change.Kind, len(change.Workloads), change.Ready, strings.Join(change.Files, " "))
		if strings.HasSuffix(change.Command, "--write") {
			words, err := shell.Fields(change.Command, nil)
			ts.Check(err)
			ts.Check(ts.Exec("oc-sccfit", words[2:]...))
			check("after "+change.Summary, change.Ready)
		}
	}
	fmt.Fprint(ts.Stdout(), lines.String())
}

// repeatManifest writes a file with that many copies of another, in which NUMBER counts up.
func repeatManifest(ts *testscript.TestScript, _ bool, arguments []string) {
	var count int
	_, err := fmt.Sscan(arguments[1], &count)
	ts.Check(err)
	for i := range count {
		fmt.Fprint(ts.Stdout(), strings.ReplaceAll(ts.ReadFile(arguments[0]), "NUMBER", fmt.Sprint(i)), "---\n")
	}
}
