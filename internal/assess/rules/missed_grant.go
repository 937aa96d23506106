package rules

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/rbac"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

var missedGrant = Rule{
	ID:      "missed-grant",
	Summary: "A grant looks meant for this pod, and does not reach it",
	Cause: "RBAC accepts a binding to a role that does not exist, a subject in another namespace, and a rule with the " +
		"wrong group or verb. Each grants nothing, and nothing reports it.",
	Fix: "Mend the binding, the role or the SCC's users as the finding says. A binding's `roleRef` cannot be changed, " +
		"so delete the binding and create it again.",
	check: MissedGrants,
}

// MissedGrants names the slips that keep a pod that does not run from an SCC.
func MissedGrants(pod *facts.Pod) []result.Finding {
	fails := func(c *facts.Container) bool { return len(c.Faults()) > 0 }
	if pod.Bare() || pod.Decision.Admitted && !slices.ContainsFunc(pod.Containers, fails) {
		return nil
	}
	var used memo.Map[string, map[string]bool] // the accounts of each namespace
	search := rbac.Search{
		Policy: pod.Inputs.Policy, Files: pod.Inputs.Scope.Policies(), Namespace: pod.Workload.Namespace, Account: scc.AccountName(pod.Spec()),
		InUse: func(namespace, account string) bool {
			return used.Get(namespace, func() map[string]bool { return accountsInUse(pod.Inputs.Scope, namespace) })[account]
		},
	}
	var findings []result.Finding
	for _, miss := range search.Misses() {
		named := pod.Candidate(miss.SCC)
		if named.SCC == "" || named.Usable() || miss.Guess && exceeds(pod, miss.SCC) {
			continue
		}
		finding := at(pod, nil, information, fmt.Sprintf("the grant of %s misses this pod: %s", miss.SCC, miss.Slip))
		finding.Evidence = []string{"to mend it, " + miss.Mend}
		if !named.Fits() {
			finding.Evidence = append(finding.Evidence, miss.SCC+" would still refuse the pod: "+named.Violations[0].Message)
		}
		findings = append(findings, finding)
	}
	return findings
}

// exceeds reports whether an SCC reaches further into the node than a pod asks to. Any pod that fails may have been meant to get root.
func exceeds(pod *facts.Pod, name string) bool {
	asked, _ := pod.Privilege()
	return pod.MostAllowedBy(name).Rank() > max(asked.Rank(), result.Root.Rank())
}

func accountsInUse(scope *workload.Scope, namespace string) map[string]bool {
	accounts := map[string]bool{}
	for _, w := range scope.Workloads {
		if w.Namespace == namespace {
			accounts[scc.AccountName(&w.Template.Spec)] = true
		}
	}
	return accounts
}
