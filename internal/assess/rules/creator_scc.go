package rules

import (
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

var creatorSCC = Rule{
	ID:      "creator-scc",
	Summary: "A running pod has an SCC that its service account does not hold",
	Cause: "Admission offers a pod the SCCs of whoever creates it, as well as its account's. A pod does not record who " +
		"that was, so it is judged on its account's alone. An operator will make its next pod with its own SCCs again, " +
		"so the verdict on such a pod is unknown.",
	Fix: "`audit -A` shows who holds the SCC. If the pod needs it, grant it to the pod's own account, which makes that " +
		"visible and keeps it true whoever creates the pod.",
	check: func(pod *facts.Pod) []result.Finding {
		seen := pod.Workload.Observed
		if seen.CreatorSCC == "" || seen.CreatorSCC == pod.Decision.SCC {
			return nil
		}
		verdict, creator := information, "whoever created it"
		if seen.Owner != "" {
			verdict, creator = result.Unknown, "the operator of "+seen.Owner
		}
		return []result.Finding{at(pod, nil, verdict, fmt.Sprintf("it runs under %s, which service account %s does not hold; %s may",
			seen.CreatorSCC, scc.AccountName(pod.Spec()), creator))}
	},
}
