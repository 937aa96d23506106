package gate

import "github.com/sccfit/sccfit/internal/result"

// progress lists what became of the baseline's workloads. pairs has the earlier result of each of the report's, or nil.
func (c *comparison) progress(report *result.Report, pairs []*result.Result) *result.Baseline {
	baseline, paired := &result.Baseline{File: c.file}, map[*result.Result]bool{}
	troubled := func(r *result.Result) bool { return r.Verdict.Rank() < result.Admitted.Rank() }
	for i, title := range report.Titles() {
		now, was := &report.Results[i], pairs[i]
		paired[was] = true
		switch {
		case now.Published != nil: // a release is compared with the one before it, in its own findings
		case troubled(now) && (was == nil || !troubled(was)), was != nil && now.Privilege.Rank() > was.Privilege.Rank(), was == nil && now.Privilege != result.Restricted:
			baseline.New = append(baseline.New, title)
		case was == nil, troubled(now):
		case was.Verdict == result.Rejected, troubled(was) && now.Verdict == result.Ready, now.Privilege.Rank() < was.Privilege.Rank():
			// Without images, nothing shows that a workload which failed no longer does.
			baseline.Mended = append(baseline.Mended, title)
		}
	}
	for i, title := range c.earlier.Titles() {
		if r := &c.earlier.Results[i]; r.Kind != result.KindImage && !paired[r] {
			baseline.Gone = append(baseline.Gone, title)
		}
	}
	return baseline
}
