package rules

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

var unexpectedSCC = Rule{
	ID:      "unexpected-scc",
	Summary: "Another SCC takes a pod that restricted-v2 would accept",
	Cause: "The first usable SCC that accepts a pod wins, and a priority puts an SCC first. Granting anyuid, which has " +
		"priority 10, moves every pod of the account to its image's user, and takes its fsGroup away. An operator's " +
		"SCC can capture pods in the same way.",
	Fix: "Pin the SCC that the pod should have with the annotation `openshift.io/required-scc` (4.14 and later), or " +
		"revoke the grant. Give custom SCCs no priority.",
	check: func(pod *facts.Pod) []result.Finding {
		candidates := pod.Decision.Candidates
		winner := slices.IndexFunc(candidates, func(c scc.Candidate) bool { return c.SCC == pod.Decision.SCC })
		usual := slices.IndexFunc(candidates, func(c scc.Candidate) bool { return c.SCC == "restricted-v2" && c.Usable() && c.Fits() })
		if winner < 0 || usual <= winner || pod.Decision.Pin != "" || pod.UnderPipelineSCC() {
			return nil
		}
		first, why := candidates[winner], "it sorts first"
		if first.Priority > candidates[usual].Priority {
			why = fmt.Sprintf("it has priority %d", first.Priority)
		}
		finding := at(pod, nil, information, fmt.Sprintf("%s takes this pod ahead of restricted-v2, because %s", first.SCC, why))
		finding.Evidence = []string{"granted by " + first.Grants[0].String()}
		return []result.Finding{finding}
	},
}
