package facts

import (
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// Hidden is what is missing from a policy whose SCCs could not be read.
type Hidden struct {
	Definitions bool     // the release's SCCs stand in for the cluster's
	SCCs        []string // the others, which are known only by name
}

// Unforeseeable says why admission cannot be predicted for the pod, if it cannot.
func (p *Pod) Unforeseeable() string {
	hidden, policy := p.Inputs.Hidden, p.Inputs.Policy
	if !hidden.Definitions || p.Decision.Skipped != "" {
		return ""
	}
	var named scc.Objects
	for _, name := range hidden.SCCs {
		if policy.SCC(name) == nil { // a scanned file may define it
			named.SCCs = append(named.SCCs, securityv1.SecurityContextConstraints{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
	}
	account, pin := scc.AccountName(p.Spec()), p.Decision.Pin
	grants := policy.With(named).Grants(p.Workload.Namespace, scc.Account(p.Workload.Namespace, account))
	for _, grant := range grants {
		if policy.SCC(grant.SCC) == nil && (pin == "" || pin == grant.SCC) {
			return fmt.Sprintf("service account %s may use the SCC %s, whose definition could not be read", account, grant.SCC)
		}
	}
	// No review sees an SCC's own users and groups. A bare pod may owe its SCC to the person who made it.
	for _, running := range p.Workload.Observed.Pods {
		granted := slices.ContainsFunc(grants, func(grant scc.Grant) bool { return grant.SCC == running.SCC })
		if running.SCC != "" && !granted && p.Workload.Kind != "Pod" {
			return fmt.Sprintf("pod %s runs under %s, which no binding gives service account %s; the SCC, which could not be read, may list it", running.Name, running.SCC, account)
		}
	}
	return ""
}
