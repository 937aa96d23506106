package rules

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

var sccUnread = Rule{
	ID:      "scc-unread",
	Summary: "An SCC that may admit the pod could not be read",
	Cause: "Most users may not list SCCs, so the release's own stand in for them. That is no help with a custom SCC that " +
		"the service account holds, or with one that lists the account among its users. Such an SCC may take the pod " +
		"first, so every other finding is only what would happen without it.",
	Fix: "Judge against a `--snapshot` that a cluster admin took, or scan the SCC's manifest beside the workload with " +
		"`--live`. `--server-check` shows which SCC the server chooses.",
	check: func(pod *facts.Pod) []result.Finding {
		if why := pod.Unforeseeable(); why != "" {
			return []result.Finding{at(pod, nil, result.Unknown, why)}
		}
		return nil
	},
}
