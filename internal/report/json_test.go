package report

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sccfit/sccfit/internal/result"
)

func TestResultsWrittenInPartsMakeTheWholeReport(t *testing.T) {
	for _, count := range []int{0, 1, 128, 129, 300} {
		report := &result.Report{Policy: result.Policy{Source: "a\n  \"results\": [<"}, Notes: []result.Note{{Message: "last"}}}
		for i := range count {
			report.Results = append(report.Results, result.Result{Name: fmt.Sprint("web<", i), Findings: []result.Finding{{Rule: "fixed-id"}}})
		}
		var got, want bytes.Buffer
		if err := writeJSON(&got, report, Style{}); err != nil {
			t.Fatal(err)
		}
		if err := encodeJSON(&want, report); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.String(), got.String()); diff != "" {
			t.Errorf("%d results (-want +got):\n%s", count, diff)
		}
	}
}
