package facts

import (
	"slices"

	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// LacksAccount reports whether the pod's service account is created only after the pod has had to run.
func (p *Pod) LacksAccount() bool {
	w, account := p.Workload, scc.AccountName(p.Spec())
	isAccount := func(late workload.Late) bool { return late.Kind == "ServiceAccount" && late.Name == account }
	return slices.ContainsFunc(w.Late, isAccount) && p.Inputs.Policy.ServiceAccount(w.Namespace, account) == nil
}

// refuseWithoutAccount is the API server's refusal, which comes before any SCC's.
func (p *Pod) refuseWithoutAccount() {
	if p.LacksAccount() {
		p.Decision.Admitted, p.Decision.SCC, p.Decision.Contexts = false, "", scc.Written(p.Spec())
		p.Decision.Refusal = "its service account, " + scc.AccountName(p.Spec()) + ", does not exist yet when it runs"
	}
}
