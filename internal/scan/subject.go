package scan

import (
	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Subject is a workload in its inputs.
type Subject struct {
	Workload *workload.Workload
	Inputs   facts.Inputs
	actual   *actual // set where --scc has changed the two above
	supposed bool    // a what-if has changed its policy
	tree     *edit.Tree
	planner  *remedy.Planner
	scope    *source.Scope
	secrets  secret.Known

	provenance result.Provenance
}

// remedyOptions are those for the workloads that have these Terms.
func (s *Scan) remedyOptions(terms int, all *workload.Scope) remedy.Options {
	config := s.at(terms).Config
	options := config.Remedies
	options.SCC, options.Others, options.AllObjects = config.SCC, s.Inventory.Workloads, all
	return options
}

// actual is a subject's workload and policy as they really are.
type actual struct {
	workload *workload.Workload
	policy   *scc.Policy
}

// asDeployed is the subject that remedies are for: what --scc supposes, they must bring about.
func (s Subject) asDeployed() Subject {
	if s.actual != nil {
		s.Workload, s.Inputs.Policy, s.actual = s.actual.workload, s.actual.policy, nil
	}
	return s
}

// toRemedy returns the pod to search remedies for: one that does not work, may not, or
// has more privilege than the gate accepts. It is nil for any other.
func (s Subject) toRemedy(pod *facts.Pod, verdict result.Verdict) *facts.Pod {
	deployed := pod
	if s.actual != nil {
		deployed = s.asDeployed().Facts()
	}
	troubled := verdict.Blocks() || verdict == result.AtRisk || verdict == result.Unknown && remedy.Needed(pod)
	stays := s.actual != nil && deployed.Decision.SCC == pod.Decision.SCC
	if troubled || verdict != result.Unknown && !stays && s.planner.OverLimit(deployed) {
		return deployed
	}
	return nil
}

// Facts works out what happens to the subject, with the images read so far.
func (s Subject) Facts() *facts.Pod {
	return facts.ExplainLive(s.Workload, s.Inputs, s.supposed || s.actual != nil)
}

// Outcome is Facts without the decision's Candidates, for which every SCC would have to be tried.
func (s Subject) Outcome() *facts.Pod {
	return facts.GatherLive(s.Workload, s.Inputs, s.supposed || s.actual != nil)
}

// Choice returns one of the subject's remedies, as the writers take it.
func (s Subject) Choice(remedy result.Remedy) edit.Choice {
	s = s.asDeployed()
	choice := edit.Choice{Workload: s.Workload, Name: s.Workload.Name, Remedy: remedy, Tree: s.tree, Images: map[string]*imagescan.Image{}}
	pod := s.Outcome()
	if pod.Bare() {
		choice.Workload = nil
	}
	for _, c := range pod.Containers {
		if c.Model != nil {
			choice.Images[c.Image] = c.Model
			if ref, base := c.Model.Base(); choice.Images[ref] == nil && base != nil { // a plan may move an edit there
				choice.Images[ref] = base
			}
		}
	}
	return choice
}

// Restricted returns a plan under which the subject's pod, from Outcome, would run with no grant, or why there is none.
func (s Subject) Restricted(pod *facts.Pod) (*result.Remedy, string) {
	return s.planner.Restricted(pod)
}

// Lowered is Judge under a gate that accepts no privilege above restricted.
func (s Subject) Lowered() result.Result {
	s.planner = s.planner.Strict()
	return s.Judge()
}

// After returns the subject's pod as one of its remedies leaves it.
func (s Subject) After(remedy result.Remedy) *facts.Pod {
	return s.planner.After(s.asDeployed().Facts(), remedy.ID)
}
