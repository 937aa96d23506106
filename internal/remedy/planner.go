// Package remedy searches for the smallest change that makes a workload work.
// A plan is a list of typed edits, which are applied to the model and judged
// again until nothing blocks. No plan is offered without that.
package remedy

import (
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// Options steer the search.
type Options struct {
	// Want is the id of a plan to search for, even where a better one exists.
	Want string
	// KeepAccount grants to a workload's own service account even if that is
	// `default`, or shared.
	KeepAccount bool
}

// Planner finds remedies for workloads that are deployed together. It is safe for concurrent use.
type Planner struct {
	options   Options
	workloads []*workload.Workload
	byAccount map[workload.Key][]*workload.Workload
	namesakes map[workload.Key]int // workloads of each name
	accounts  sync.Map             // for each *scc.Policy, the accounts of each namespace

	holdersOfAll sync.Map // of *scc.Policy to the workloads that may use any SCC under it
}

// NewPlanner returns a planner for these workloads.
func NewPlanner(workloads []*workload.Workload, options Options) *Planner {
	p := &Planner{options: options, workloads: workloads, byAccount: map[workload.Key][]*workload.Workload{}, namesakes: map[workload.Key]int{}}
	for _, w := range workloads {
		account := workload.Key{Namespace: w.Namespace, Name: scc.AccountName(&w.Template.Spec)}
		p.byAccount[account] = append(p.byAccount[account], w)
		p.namesakes[workload.Key{Namespace: w.Namespace, Name: w.Name}]++
	}
	return p
}

// Search returns the plans for a pod from facts.Explain, best first. Where there
// is none, it says why each kind of plan fails.
func (p *Planner) Search(pod *facts.Pod) (remedies []result.Remedy, failures []string) {
	remedies = []result.Remedy{}
	var found []*plan
	for _, rung := range ladder(pod) {
		if !rung.worthTrying(pod, found) && rung.id != p.options.Want {
			continue
		}
		plan, failure := p.climb(pod, rung)
		if plan == nil {
			if failure != "" && len(found) == 0 && !slices.Contains(failures, rung.label+": "+failure) {
				failures = append(failures, rung.label+": "+failure)
			}
			continue
		}
		if slices.ContainsFunc(remedies, func(r result.Remedy) bool { return r.ID == plan.id() }) {
			continue
		}
		remedy := plan.describe()
		if len(found) == 0 && !rung.grantFree() {
			remedy.Because = failures
		}
		found, remedies = append(found, plan), append(remedies, remedy)
	}
	if len(remedies) == 0 {
		return remedies, failures
	}
	// Between the two plans that need no grant, a doubt outweighs the preference.
	if len(found) > 1 && found[1].rung.identity == assigned && found[1].rung.grantFree() &&
		remedies[0].Proof == result.Doubtful && remedies[1].Proof == result.Judged {
		remedies[0], remedies[1] = remedies[1], remedies[0]
	}
	return remedies, nil
}

// Restricted returns a plan under which a pod that is admitted by something more
// would run under the default SCC instead, or why there is none.
func (p *Planner) Restricted(pod *facts.Pod) (*result.Remedy, string) {
	rung := noGrant(pod, preferredPlace(pod), defaultSCC(pod))
	plan, failure := p.climb(pod, rung)
	if plan == nil {
		return nil, failure
	}
	return new(plan.describe()), ""
}

// list joins words as a sentence does: "a, b and c".
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// addOnce appends the items that the list does not have yet.
func addOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
