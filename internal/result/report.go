package result

import (
	"cmp"
	"slices"
)

// SchemaVersion is the version of the JSON form of a Report.
const SchemaVersion = 1

// Report is the outcome of a run.
type Report struct {
	SchemaVersion int            `json:"schemaVersion"`
	Version       string         `json:"version,omitempty"` // of the sccfit that made it
	Policy        Policy         `json:"policy"`
	Results       []Result       `json:"results"`
	Problems      []Problem      `json:"problems,omitempty"`
	Notes         []Note         `json:"notes,omitempty"`
	Grants        []ShippedGrant `json:"grants,omitempty"`
	Shard         *Shard         `json:"shard,omitempty"`
	Layers        []BlamedLayer  `json:"layers,omitempty"`
	Coverage      Coverage       `json:"coverage,omitzero"`
	Gate          *Gate          `json:"gate,omitempty"`

	// These are set by the commands that show one with the report. Each has a JSON form of its own.
	Plan  *Plan  `json:"-"`
	Audit *Audit `json:"-"`
}

// Policy says what the workloads were judged against.
type Policy struct {
	Source         string `json:"source"` // "defaults", a snapshot's file, or a cluster's context
	Release        string `json:"release"`
	ReleaseAssumed bool   `json:"releaseAssumed,omitempty"`
}

// DefaultPolicy is the Source of a release's built-in policy.
const DefaultPolicy = "defaults"

// Sort puts the results in their stable order: worst first, then by name.
func (r *Report) Sort() {
	slices.SortStableFunc(r.Results, func(a, b Result) int { return Compare(&a, &b) })
}

// Compare orders results worst first, then by name.
func Compare(a, b *Result) int {
	if a.Verdict != b.Verdict {
		return cmp.Compare(a.Verdict.Rank(), b.Verdict.Rank())
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Source.Via, b.Source.Via), cmp.Compare(a.Source.File, b.Source.File))
}

// Counts gives the number of results with each verdict.
func (r *Report) Counts() map[Verdict]int {
	counts := map[Verdict]int{}
	for i := range r.Results {
		counts[r.Results[i].Verdict]++
	}
	return counts
}

// Titles gives each result's title, with its namespace, its repository or its origin where another has the same.
func (r *Report) Titles() []string {
	titles := make([]string, len(r.Results))
	for i := range titles {
		titles[i] = r.Results[i].Title()
	}
	qualify := func(by func(*Result) string) {
		first, differs := map[string]string{}, map[string]bool{}
		for i, title := range titles {
			if detail, seen := first[title]; !seen {
				first[title] = by(&r.Results[i])
			} else if detail != by(&r.Results[i]) {
				differs[title] = true
			}
		}
		for i, title := range titles {
			if differs[title] {
				titles[i] += by(&r.Results[i])
			}
		}
	}
	qualify(func(r *Result) string { return " in " + r.Namespace })
	qualify(func(r *Result) string { return " of " + cmp.Or(r.Repository, "no repository") })
	qualify(func(r *Result) string { return " (" + cmp.Or(r.Source.Via, r.Source.File, "live") + ")" })
	return titles
}

// SortRemarks puts the problems and notes in an order that does not depend on who finished first.
func (r *Report) SortRemarks() {
	slices.SortFunc(r.Problems, func(a, b Problem) int { return cmp.Compare(a.Message, b.Message) })
	slices.SortFunc(r.Notes, func(a, b Note) int { return cmp.Compare(a.Message, b.Message) })
	slices.SortStableFunc(r.Coverage.NotJudged, func(a, b NotJudged) int { return cmp.Compare(a.Subject, b.Subject) })
}
