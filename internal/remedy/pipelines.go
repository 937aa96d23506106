package remedy

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// underPipelineSCC is the plan that fits a refused Tekton pod to the SCC that its account has anyway, with its users as they are.
func underPipelineSCC(pod *facts.Pod) []*strategy {
	held := pod.Candidate(workload.PipelineSCC)
	if !held.Usable() || pod.Decision.Admitted || pod.Workload.Controller.Name != workload.Tekton {
		return nil
	}
	r := &strategy{label: "under " + workload.PipelineSCC, identity: asWritten, prefer: preferredPlace(pod), scc: workload.PipelineSCC}
	if slices.ContainsFunc(held.Violations, func(v scc.Violation) bool { return v.Field == scc.FSGroup }) {
		r.prepare = func(*facts.Pod) ([]step, string) {
			return []step{{words: "remove fsGroup, since OpenShift gives the pod its project's", fields: []result.FieldEdit{fsGroup.remove()}}}, ""
		}
	}
	return []*strategy{r}
}
