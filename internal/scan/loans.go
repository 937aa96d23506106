package scan

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// loans notes each workload that is admitted only thanks to an overlay, chart or
// Application that is deployed apart from it. Files cannot show that both reach one cluster.
func (s *Scan) loans() []result.Note {
	var notes []result.Note
	base, unborrowed := s.Platform.policy(), map[*source.Inventory]*scc.Policy{}
	for _, subject := range s.Subjects {
		scope, request := subject.scope, facts.Request(subject.Workload)
		if len(scope.Loans) == 0 || s.Config.SCC != "" {
			continue
		}
		if unborrowed[scope] == nil {
			unborrowed[scope] = base.With(scope.Unborrowed)
		}
		if unborrowed[scope].Admit(request).Admitted || !subject.World.Policy.Admit(request).Admitted {
			continue
		}
		lender := "other overlays or charts"
		if i := slices.IndexFunc(scope.Loans, func(loan source.Loan) bool {
			return unborrowed[scope].With(loan.Policy).Admit(request).Admitted
		}); i >= 0 {
			lender = scope.Loans[i].From
		}
		source := subject.Workload.Origin.Locate(nil)
		title := subject.Workload.String()
		if source.Via != "" {
			title += " of " + source.Via
		}
		notes = append(notes, result.Note{
			Source: source, Message: fmt.Sprintf("%s is admitted only with the policy in %s, which must reach the same cluster", title, lender),
		})
	}
	return notes
}
