package scan

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// whenItRuns returns the policy that a workload meets. That lacks what is deployed after it, where
// it makes a difference, and the workload then records those objects.
func whenItRuns(w *workload.Workload, scope *source.Scope, platform, whole *scc.Policy) *scc.Policy {
	late, before := scope.Late(w)
	if w.Late = nil; len(late) == 0 {
		return whole
	}
	earlier, account := platform.With(before), scc.AccountName(&w.Template.Spec)
	wanted := whole.Admit(facts.Request(w))
	var grants []scc.Grant
	if wanted.Admitted && wanted.SCC != earlier.Admit(facts.Request(w)).SCC {
		grants = whole.Try(facts.Request(w), wanted.SCC).Grants
	}
	w.Late = slices.DeleteFunc(late, func(object workload.Late) bool {
		if object.Kind == "ServiceAccount" {
			return earlier.ServiceAccount(w.Namespace, account) != nil
		}
		return !slices.ContainsFunc(grants, func(g scc.Grant) bool { return slices.Contains([]string{g.Name, g.Role, g.SCC}, object.Name) })
	})
	if len(w.Late) == 0 && wanted.Admitted {
		return whole
	}
	return earlier
}
