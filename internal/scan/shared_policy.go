package scan

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/scc"
)

// sharedPolicies notes each workload that is admitted only thanks to an overlay, chart or
// Application that is deployed apart from it. Files cannot show that both reach one cluster.
func (s *Scan) sharedPolicies() []result.Note {
	var notes []result.Note
	alone := map[*source.Scope]*scc.Policy{}
	for _, subject := range s.Subjects {
		scope, request := subject.scope, facts.Request(subject.Workload)
		if len(scope.Shared) == 0 || s.at(scope.Terms).Config.SCC != "" {
			continue
		}
		if alone[scope] == nil {
			alone[scope] = s.at(scope.Terms).Platform.policy().With(scope.Own)
		}
		if alone[scope].Admit(request).Admitted || !subject.Inputs.Policy.Admit(request).Admitted {
			continue
		}
		from := "other overlays or charts"
		if i := slices.IndexFunc(scope.Shared, func(shared source.SharedPolicy) bool {
			return alone[scope].With(shared.Policy).Admit(request).Admitted
		}); i >= 0 {
			from = scope.Shared[i].From
		}
		source := subject.Workload.Origin.Locate(nil)
		title := subject.Workload.String()
		if source.Via != "" {
			title += " of " + source.Via
		}
		notes = append(notes, result.Note{
			Source: source, Message: fmt.Sprintf("%s is admitted only with the policy in %s, which must reach the same cluster", title, from),
		})
	}
	return notes
}
