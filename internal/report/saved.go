package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/result"
)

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
	err = checkSaved(report)
	report.UnfoldCopies()
	return report, err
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
