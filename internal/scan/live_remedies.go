package scan

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// remedies searches for a pod's, and holds them to what the search does not know: the cluster's evidence, and its address.
func (s Subject) remedies(pod *facts.Pod, findings []result.Finding) (remedies []result.Remedy, failures []string) {
	var left []string
	for _, finding := range rules.BeyondRemedies(pod, findings) {
		left = append(left, "no edit or grant is known to clear this: "+finding.Message)
	}
	if len(left) > 0 && !remedy.Needed(pod) && !s.planner.OverLimit(pod) {
		return []result.Remedy{}, left
	}
	remedies, failures = s.planner.Search(pod)
	for i := range remedies {
		r := &remedies[i]
		if r.Caveats = slices.Concat(left, r.Caveats); len(left) > 0 && r.Proof == result.Judged {
			r.Proof = result.Doubtful
		}
		if live, ok := pod.Workload.Origin.(workload.Live); ok && live.Cluster != nil {
			aimAt(live.Cluster, r)
		}
	}
	return remedies, failures
}

func aimAt(cluster *workload.Cluster, r *result.Remedy) {
	for i, action := range r.Actions {
		r.Actions[i].Undo = cluster.Aim(action.Undo)
	}
	if r.Grant != nil {
		for i, command := range r.Grant.Commands {
			r.Grant.Commands[i] = cluster.Aim(command)
		}
	}
}
