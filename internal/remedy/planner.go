// Package remedy searches for the smallest change that makes a workload work.
// A plan is a list of typed edits, which are applied to the model and judged
// again until nothing blocks. No plan is offered without that.
package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/pod-security-admission/api"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/rbac"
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
	// SCC is the one to aim for, in place of the least that will do.
	SCC string

	// GateObjects reports whether the gate objects to a workload's privilege, which is then
	// offered ways down. If it is nil, the gate objects above nonroot.
	GateObjects func(result.Result) bool
	// Others are the rest of the scan's workloads, which may rely on a grant too.
	Others []*workload.Workload
	// AllObjects are those of the whole scan, any of which may name a service account.
	AllObjects *workload.Scope
}

// Planner finds remedies for workloads that are deployed together. It is safe for concurrent use.
type Planner struct {
	options   Options
	maxSteps  int
	workloads []*workload.Workload
	byAccount map[workload.Key][]*workload.Workload
	namesakes map[workload.Key]int // workloads of each short name

	tieIndexes   *memo.Map[*workload.Scope, *tieIndex] // shared with the planners that For makes
	entries      memo.Map[inPolicy, []rbac.Entry]
	levels       memo.Map[inPolicy, api.Level]
	holdersOfAll memo.Map[*scc.Policy, []*workload.Workload] // those that may use any SCC
	grantUsers   memo.Map[grantKey, []string]
	findings     memo.Map[opening, *findings]
	affected     memo.Map[sharedEdits, []affectedWorkload]

	strictOnce sync.Once
	strict     *Planner
}

// For returns a planner for other workloads of the same scan, which shares what this one has found out about the objects.
func (p *Planner) For(workloads []*workload.Workload, options Options) *Planner {
	other := NewPlanner(workloads, options)
	other.tieIndexes = p.tieIndexes
	return other
}

// NewPlanner returns a planner for these workloads.
func NewPlanner(workloads []*workload.Workload, options Options) *Planner {
	p := &Planner{
		options: options, maxSteps: maxSteps, workloads: workloads, byAccount: map[workload.Key][]*workload.Workload{}, namesakes: map[workload.Key]int{},
		tieIndexes: new(memo.Map[*workload.Scope, *tieIndex]),
	}
	for _, w := range workloads {
		account := workload.Key{Namespace: w.Namespace, Name: scc.AccountName(&w.Template.Spec)}
		p.byAccount[account] = append(p.byAccount[account], w)
		p.namesakes[workload.Key{Namespace: w.Namespace, Name: shortName(w)}]++
	}
	return p
}

// Needed reports whether anything stops the pod, or may, that a remedy could clear.
func Needed(pod *facts.Pod) bool { return blocked(pod) || len(obstacles(pod)) > 0 }

// Search returns the remedies for a pod from facts.Explain, best first, and those that
// do harm last. Where there is none, it says why each kind of plan fails.
func (p *Planner) Search(pod *facts.Pod) (remedies []result.Remedy, failures []string) {
	plans, failures := p.plans(pod)
	remedies = []result.Remedy{}
	for _, plan := range plans {
		remedies = append(remedies, plan.describe())
	}
	if len(plans) > 0 {
		justifyChoice(pod.Workload, remedies)
		return remedies, nil
	}
	return remedies, failures
}

// After returns a pod as the remedy of that id, from Search, leaves it. It is nil if there is no such remedy.
func (p *Planner) After(pod *facts.Pod, id string) *facts.Pod {
	plans, _ := p.plans(pod)
	if i := slices.IndexFunc(plans, func(plan *plan) bool { return plan.id() == id }); i >= 0 {
		if own := plans[i].judge(plans[i].steps, plans[i].images); own != nil {
			return own.after
		}
	}
	return nil
}

// plans tries each kind of plan in turn, until one does no harm, and then those that are a real alternative to it.
func (p *Planner) plans(pod *facts.Pod) (plans []*plan, failures []string) {
	var found, harmless []*plan
	var gaveUp string
	like := likenessOf(pod)
	for _, strategy := range p.strategies(pod) {
		wanted := strategy.id == p.options.Want
		if !wanted && !strategy.worthTrying(pod, harmless) {
			continue
		}
		plan, failed := p.buildPlan(pod, like, strategy)
		if plan == nil {
			if failed.reason != "" {
				failures = distinct.Append(failures, strategy.label+": "+failed.reason)
			}
			if failed.gaveUp {
				gaveUp = cmp.Or(gaveUp, strategy.label)
			}
			continue
		}
		if strategy.grants && len(harmless) == 0 {
			plan.because = slices.Clone(failures)
			if gaveUp != "" {
				plan.outcome.harms = append(plan.outcome.harms, harm(result.MayBeNeedless, "the search for a remedy %s gave up, so nothing shows that this grant is needed", gaveUp)...)
			}
		}
		switch {
		case plan.harmless():
			harmless = append(harmless, plan)
		case wanted || strategy.worthTrying(pod, found):
			failures = distinct.Append(failures, fmt.Sprintf("%s and without harm: --remedy %s was declined, because %s", strategy.label, plan.id(), plan.outcome.harms[0].Message))
		default:
			continue
		}
		found = append(found, plan)
	}
	return bestFirst(harmless, found), failures
}

// bestFirst puts the plans that do no harm before the others, and keeps one of each id.
func bestFirst(harmless, all []*plan) []*plan {
	// Between the two plans that need no grant, a doubt outweighs the preference.
	if len(harmless) > 1 && harmless[1].strategy.identity == assigned && harmless[1].strategy.grantFree() &&
		harmless[0].proof() == result.Doubtful && harmless[1].proof() == result.Judged {
		harmless[0], harmless[1] = harmless[1], harmless[0]
	}
	var plans []*plan
	for _, next := range slices.Concat(harmless, all) {
		if !slices.ContainsFunc(plans, func(p *plan) bool { return p.id() == next.id() }) {
			plans = append(plans, next)
		}
	}
	return plans
}

// Restricted returns a plan under which a pod that is admitted by something more
// would run under the default SCC instead, or why there is none.
func (p *Planner) Restricted(pod *facts.Pod) (*result.Remedy, string) {
	plan, failed := p.buildPlan(pod, likenessOf(pod), noGrant(pod, preferredPlace(pod), defaultSCC(pod)))
	if plan == nil {
		return nil, failed.reason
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
