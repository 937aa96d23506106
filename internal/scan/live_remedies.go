package scan

import (
	"fmt"
	"slices"
	"strings"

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
		left = append(left, "no edit or grant is known to clear this: "+strings.Join(append([]string{finding.Message}, finding.Evidence...), "; "))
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
			aimAt(live, r)
		}
	}
	return remedies, failures
}

// aimAt has a remedy's commands name the cluster, and its actions the place that the workload is deployed from.
func aimAt(live workload.Live, r *result.Remedy) {
	r.Actions = slices.Clone(r.Actions)
	for i := range r.Actions {
		action, aim := &r.Actions[i], live.Cluster.Aim
		if action.Who == result.ClusterAdmin {
			aim = live.Cluster.AimForAdministrator
		}
		if action.Undo = aim(action.Undo); action.Command != "" {
			action.Do = strings.TrimSuffix(action.Do, action.Command) + aim(action.Command)
		}
		if live.Manager != "" && (action.Stage == result.WorkloadStage || action.Stage == result.ImageStage) {
			action.Do += fmt.Sprintf("; %s manages it, so the change belongs in %s", live.Manager, live.Source)
		}
	}
	if r.Grant != nil {
		r.Grant = new(*r.Grant)
		r.Grant.Commands = slices.Clone(r.Grant.Commands)
		for i, command := range r.Grant.Commands {
			r.Grant.Commands[i] = live.Cluster.AimForAdministrator(command)
		}
	}
}
