package report

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
)

// Saved is a report that was read back from JSON.
type Saved struct {
	File string // for messages
	*result.Report
}

// Merge returns the report of one run over all that the parts judged, not yet gated.
func Merge(parts []Saved) (*result.Report, error) {
	for _, check := range mergeChecks {
		if err := check(parts); err != nil {
			return nil, err
		}
	}
	merged := &result.Report{SchemaVersion: result.SchemaVersion, Policy: parts[0].Policy, Results: []result.Result{}}
	var files []string // that each result came from
	for _, part := range parts {
		before := len(merged.Results)
		merged.Results = addResults(merged.Results, part.Results)
		for range merged.Results[before:] {
			files = append(files, part.File)
		}
		merged.Problems = union(merged.Problems, part.Problems)
		merged.Notes = union(merged.Notes, part.Notes)
		merged.Grants = append(merged.Grants, part.Grants...)
		known := merged.Coverage.NotJudged
		merged.Coverage.Add(part.Coverage)
		merged.Coverage.NotJudged = union(known, part.Coverage.NotJudged)
	}
	for i, file := range files { // outside a checkout, only the saved file tells whose a result is
		if r := &merged.Results[i]; len(parts) > 1 && r.Source.File != "" {
			r.Repository = cmp.Or(r.Repository, file)
		}
	}
	slices.SortStableFunc(merged.Grants, result.CompareGrants)
	merged.Grants = slices.CompactFunc(merged.Grants, func(a, b result.ShippedGrant) bool { return reflect.DeepEqual(a, b) })
	merged.Sort()
	if slices.ContainsFunc(parts, isShard) {
		merged.SortRemarks()
	}
	merged.Layers = result.BlameLayers(merged.Results)
	return merged, nil
}

// mergeChecks each refuse a set of reports that does not add up to one run.
var mergeChecks = []func([]Saved) error{samePolicy, wholeRun}

func samePolicy(parts []Saved) error {
	for _, part := range parts[1:] {
		if first := parts[0]; part.Policy.Source != first.Policy.Source || part.Policy.Release != first.Policy.Release {
			return fmt.Errorf("%s was judged against %s, and %s against %s; one report cannot speak for both",
				first.File, Against(first.Report), part.File, Against(part.Report))
		}
	}
	return nil
}

// addResults leaves out what an earlier part said in the very same words. Results that disagree both stay.
func addResults(have, more []result.Result) []result.Result {
	byName := map[string][]int{}
	for i := range have {
		byName[have[i].Name] = append(byName[have[i].Name], i)
	}
	for _, r := range more {
		if !slices.ContainsFunc(byName[r.Name], func(i int) bool { return reflect.DeepEqual(have[i], r) }) {
			have = append(have, r)
		}
	}
	return have
}

func union[T comparable](have, more []T) []T {
	earlier := have
	for _, item := range more {
		if !slices.Contains(earlier, item) {
			have = append(have, item)
		}
	}
	return have
}
