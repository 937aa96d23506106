package scan

import "github.com/sccfit/sccfit/internal/result"

// Coverage returns all that the scan met and does not judge, besides the Inventory's Problems.
func (s *Scan) Coverage() result.Coverage {
	var coverage result.Coverage
	coverage.Add(s.Inventory.Coverage)
	coverage.NotJudged = append(coverage.NotJudged, s.injection.unjudged...)
	return coverage
}
