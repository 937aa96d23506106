package gate

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/preflight/tags"
	"github.com/sccfit/sccfit/internal/result"
)

// pair returns, for each result, the earlier one to compare it with, or nil if it
// is new. For a published image that is its previous release: the one with its
// digest, else the highest version not above its own, else a tag that has moved.
func pair(now, earlier []result.Result) []*result.Result {
	type line struct{ repository, platform string }
	releases := map[line][]*result.Result{}
	for i := range earlier {
		if p := earlier[i].Published; p != nil && p.Digest != "" {
			releases[line{p.Repository, p.Platform}] = append(releases[line{p.Repository, p.Platform}], &earlier[i])
		}
	}
	for _, list := range releases {
		slices.SortStableFunc(list, func(a, b *result.Result) int { return tags.HigherFirst(topTag(a), topTag(b)) })
	}
	pairs := byName(now, earlier)
	for i := range now {
		if p := now[i].Published; p != nil {
			pairs[i] = previous(&now[i], releases[line{p.Repository, p.Platform}])
		}
	}
	return pairs
}

func previous(now *result.Result, releases []*result.Result) *result.Result {
	own := tags.Version(topTag(now))
	for _, matches := range []func(*result.Result) bool{
		func(r *result.Result) bool { return r.Published.Digest == now.Published.Digest },
		func(r *result.Result) bool {
			theirs := tags.Version(topTag(r))
			return own != nil && theirs != nil && !theirs.GreaterThan(own)
		},
		func(r *result.Result) bool {
			return slices.ContainsFunc(r.Published.Tags, func(tag string) bool { return slices.Contains(now.Published.Tags, tag) })
		},
		// A commit ID has no order, so it follows the highest release there is.
		func(r *result.Result) bool { return own == nil || tags.Version(topTag(r)) == nil },
	} {
		if i := slices.IndexFunc(releases, matches); i >= 0 {
			return releases[i]
		}
	}
	return nil
}

func topTag(r *result.Result) string {
	if len(r.Published.Tags) == 0 {
		return ""
	}
	return r.Published.Tags[0]
}

// NoteRegressions adds a note for each image that fares worse than its previous release.
func NoteRegressions(report, earlier *result.Report) {
	for i, was := range pair(report.Results, earlier.Results) {
		now := &report.Results[i]
		if was == nil || now.Published == nil {
			continue
		}
		note := func(change string) {
			worse := result.Note{Message: fmt.Sprintf("%s is worse than %s: %s", now.Published, was.Published, change)}
			if !slices.Contains(report.Notes, worse) { // a saved report may have it
				report.Notes = append(report.Notes, worse)
			}
		}
		if now.Verdict.Rank() < was.Verdict.Rank() {
			note(fmt.Sprintf("%s, was %s", now.Verdict, was.Verdict))
		}
		for _, finding := range now.Findings {
			isOld := func(old result.Finding) bool { return old.Verdict == finding.Verdict && cause(&old) == cause(&finding) }
			if finding.Verdict != "" && !slices.ContainsFunc(was.Findings, isOld) {
				note(finding.Message)
			}
		}
	}
}
