// Package fix takes a scan from its results to written files: it chooses each
// workload's remedy, and scans again what was written.
package fix

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/migration"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// Decision is what becomes of a workload that does not pass as it is.
type Decision struct {
	Result result.Result
	Remedy *result.Remedy // nil if none is chosen
	// Unread is why no remedy can be vouched for, if something that the workload runs was not read.
	Unread string
}

// Choose picks a remedy for each workload that needs one. results are those of the scan's Subjects.
func Choose(s *scan.Scan, results []result.Result) (decisions []Decision, choices []edit.Choice) {
	want := s.Config.Remedies.Want
	for i, judged := range results {
		d := Decision{Result: judged, Remedy: result.Choose(judged.Remedies, want)}
		if judged.Incomplete() && (d.Remedy == nil || s.Subjects[i].LacksImage()) {
			if d.Unread = unread(judged); d.Remedy != nil && d.Remedy.ID != want {
				d.Remedy = nil // it would be a guess
			}
		}
		switch {
		case d.Remedy != nil:
			choices = append(choices, s.Subjects[i].Choice(*d.Remedy))
		case want != "" && len(judged.Remedies) > 0:
			d.Result.NoRemedy = []string{fmt.Sprintf("it has no %s plan; its best is --remedy %s", want, judged.Remedies[0].ID)}
		}
		if d.Unread != "" || d.WasSearched() {
			decisions = append(decisions, d)
		}
	}
	return decisions, choices
}

// WasSearched reports whether the workload needs a remedy.
func (d Decision) WasSearched() bool { return len(d.Result.Remedies)+len(d.Result.NoRemedy) > 0 }

// unread looks past the verdict, since a rejection hides an image that was not read.
func unread(judged result.Result) string {
	if i := slices.IndexFunc(judged.Findings, func(f result.Finding) bool { return f.Verdict == result.Unknown }); i >= 0 {
		return judged.Findings[i].Message
	}
	return "it could not be judged"
}

// Status is the one exit policy of fix. undone says that a change cannot be written or is not as promised, or that a log led to nothing.
func Status(s *scan.Scan, decisions []Decision, undone bool) result.Status {
	status := result.Passed
	if undone || len(s.Inventory.Problems)+len(s.Coverage().NotJudged) > 0 || len(s.Subjects) == 0 {
		status = result.Incomplete
	}
	for _, d := range decisions {
		switch {
		case d.Unread != "", d.Remedy == nil && d.Result.Verdict == result.AtRisk:
			status = result.Incomplete
		case d.Remedy == nil:
			return result.Failed
		}
	}
	return status
}

// Narrow keeps of a scan's subjects, and of their results, those that a plan's change is for. Each has that part as its only remedy.
func Narrow(s *scan.Scan, results []result.Result, change string) (narrowed []result.Result) {
	var subjects []scan.Subject
	for i, judged := range results {
		if part := migration.Part(&judged, change); part != nil {
			judged.Remedies = []result.Remedy{*part}
			subjects, narrowed = append(subjects, s.Subjects[i]), append(narrowed, judged)
		}
	}
	s.Subjects = subjects
	return narrowed
}
