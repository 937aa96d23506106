package preflight

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/preflight/tags"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

func (r *run) report() *result.Report {
	report := r.policy.Report(r.byDigest())
	report.Problems, report.Notes = slices.Concat(report.Problems, r.problems), slices.Concat(report.Notes, r.notes)
	for repository, n := range r.skipped {
		report.Notes = append(report.Notes, result.Note{Message: fmt.Sprintf("%s: signatures and other artefacts skipped: %d", repository, n)})
	}
	for _, judged := range r.images { // another target may have named one
		delete(r.unchosen, judged.repository)
	}
	for repository, all := range r.unchosen {
		report.Coverage.NotJudged = append(report.Coverage.NotJudged, result.NotJudged{
			Check: result.CheckNoTagChosen, Subject: "Repository/" + repository, Reason: "none of its tags was chosen, so nothing in it was judged",
			Settle: fmt.Sprintf("add the image to promote to the targets, such as %s:%s", repository, all[0]),
		})
	}
	if r.Shard != nil {
		report.Shard = &result.Shard{Index: r.Shard.Index, Count: r.Shard.Count, Run: r.fingerprint()}
	}
	report.SortRemarks()
	report.Layers = result.BlameLayers(report.Results)
	return report
}

// byDigest returns one result for each image, however many tags it has. It is named by the highest.
func (r *run) byDigest() []result.Result {
	for _, seen := range r.resolved {
		published := r.results[seen.build].Published // nil if judging it crashed
		if _, tag, _ := workload.SplitImage(seen.reference); published != nil && tag != "" && !scan.IsLocalImage(seen.reference) {
			published.Tags = append(published.Tags, tag)
		}
	}
	results := make([]result.Result, 0, len(r.results))
	for _, judged := range r.results {
		p := judged.Published
		slices.SortFunc(p.Tags, tags.HigherFirst)
		if p.Tags = slices.Compact(p.Tags); p.Digest != "" && len(p.Tags) > 0 {
			judged.Name = p.String() + "@" + p.Digest
		}
		results = append(results, judged)
	}
	slices.SortFunc(results, func(a, b result.Result) int {
		return cmp.Or(cmp.Compare(a.Published.Platform, b.Published.Platform), cmp.Compare(a.Published.Index, b.Published.Index))
	})
	return results
}
