package remedy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// SideEffects returns the workloads whose SCC or UID differs between two policies.
func SideEffects(before, after *scc.Policy, workloads []*workload.Workload) []result.SideEffect {
	effects := []result.SideEffect{}
	for _, w := range workloads {
		was, now := StandingOf(before.Admit(facts.Request(w))), StandingOf(after.Admit(facts.Request(w)))
		if was != now {
			effects = append(effects, result.SideEffect{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Before: was, After: now})
		}
	}
	return effects
}

// reachedBy returns the other workloads that a grant lets use its SCC: those of
// its account and, if the SCC is new, those that hold every SCC there is.
func (p *Planner) reachedBy(g *grant, pod *facts.Pod) []*workload.Workload {
	key := workload.Key{Namespace: pod.Workload.Namespace, Name: g.account}
	reached := slices.Clone(p.byAccount[key])
	if g.base != "" {
		for _, w := range p.holdingAll(pod.Inputs.Policy) {
			if w.Namespace != key.Namespace || scc.AccountName(&w.Template.Spec) != key.Name {
				reached = append(reached, w)
			}
		}
	}
	return slices.DeleteFunc(reached, func(w *workload.Workload) bool { return w == pod.Workload })
}

func (p *Planner) holdingAll(policy *scc.Policy) []*workload.Workload {
	return p.holdersOfAll.Get(policy, func() []*workload.Workload { return holdersOfAll(policy, p.workloads) })
}

func holdersOfAll(policy *scc.Policy, workloads []*workload.Workload) []*workload.Workload {
	const unnamed = "an SCC that no rule names"
	probe := policy.With(scc.Objects{SCCs: []constraints{{ObjectMeta: metav1.ObjectMeta{Name: unnamed}}}})
	return slices.DeleteFunc(slices.Clone(workloads), func(w *workload.Workload) bool {
		grants := probe.Grants(w.Namespace, scc.Account(w.Namespace, scc.AccountName(&w.Template.Spec)))
		return !slices.ContainsFunc(grants, func(g scc.Grant) bool { return g.SCC == unnamed })
	})
}

// StandingOf sums up a decision.
func StandingOf(decision scc.Decision) result.Standing {
	if !decision.Admitted {
		return result.Standing{}
	}
	var uids []string
	for _, context := range decision.Containers {
		text := "image"
		if uid := cmp.Or(context.RunAsUser, decision.Pod.RunAsUser); uid != nil {
			text = strconv.FormatInt(*uid, 10)
		}
		uids = distinct.Append(uids, text)
	}
	return result.Standing{SCC: cmp.Or(decision.SCC, "no SCC"), UIDs: strings.Join(uids, ", ")}
}
