package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
)

// Saved is a report that was read back from JSON.
type Saved struct {
	File string // for messages
	*result.Report
}

// Read reads what the json format wrote, in this release or an earlier one.
func Read(in io.Reader) (*result.Report, error) {
	stored, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	data := []byte(input.Text(stored))
	// The version comes first, since another may give any field another shape.
	var head struct{ SchemaVersion int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, fmt.Errorf("not a report that -o json wrote: %w", err)
	case head.SchemaVersion < 1:
		return nil, errors.New("not a report that -o json wrote: it has no schemaVersion")
	case head.SchemaVersion > result.SchemaVersion:
		return nil, fmt.Errorf("its schemaVersion is %d, and this sccfit reads up to %d; upgrade it", head.SchemaVersion, result.SchemaVersion)
	}
	report := &result.Report{}
	if err := json.Unmarshal(data, report); err != nil {
		return nil, fmt.Errorf("damaged: %w", err)
	}
	report.Migrate()
	return report, checkSaved(report)
}

var bases = []result.Basis{result.OnAdmission, result.OnPermissions, result.Traced, result.Observed}

// checkSaved refuses words that the gate cannot rank, and so would pass.
func checkSaved(report *result.Report) error {
	if report.Results == nil {
		return errors.New("damaged: it has no results")
	}
	for i := range report.Results {
		r := &report.Results[i]
		if r.Verdict.Rank() < 0 || r.Privilege.Rank() < 0 || !slices.Contains(bases, r.Basis) {
			return fmt.Errorf("%s has the verdict %q, basis %q and privilege %q, and this sccfit does not know all three", r.Title(), r.Verdict, r.Basis, r.Privilege)
		}
	}
	if slices.ContainsFunc(gateOf(report).Objections, func(o result.Objection) bool {
		return o.Result != nil && (*o.Result < 0 || *o.Result >= len(report.Results))
	}) {
		return errors.New("damaged: an objection is about a result that is not there")
	}
	return nil
}

// Merge returns the report of one run over all that the parts judged, not yet gated.
func Merge(parts []Saved) (*result.Report, error) {
	for _, check := range mergeChecks {
		if err := check(parts); err != nil {
			return nil, err
		}
	}
	merged := &result.Report{SchemaVersion: result.SchemaVersion, Policy: parts[0].Policy, Results: []result.Result{}}
	for _, part := range parts {
		merged.Results = addResults(merged.Results, part.Results)
		merged.Problems = union(merged.Problems, part.Problems)
		merged.Notes = union(merged.Notes, part.Notes)
		merged.Grants = append(merged.Grants, part.Grants...)
		known := merged.Coverage.NotJudged
		merged.Coverage.Add(part.Coverage)
		merged.Coverage.NotJudged = union(known, part.Coverage.NotJudged)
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
