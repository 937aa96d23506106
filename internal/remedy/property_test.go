package remedy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/testkit/recorded"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// forEachRejected visits every rejected workload of the recorded cases. A seeded
// coin decides whether its grant may go to a shared account.
func forEachRejected(t *testing.T, visit func(name string, pod *facts.Pod, planner *Planner)) {
	coin := rand.New(rand.NewPCG(2433, 1))
	rejected := 0
	for _, suite := range recorded.Suites(t) {
		inputs := facts.Inputs{Policy: suite.Defaults.With(suite.Inventory.Policy), Scope: &suite.Inventory.Scope}
		planners := []*Planner{NewPlanner(suite.Inventory.Workloads, Options{}), NewPlanner(suite.Inventory.Workloads, Options{KeepAccount: true})}
		for _, w := range suite.Inventory.Workloads {
			if pod := facts.Explain(w, inputs); !pod.Decision.Admitted {
				rejected++
				visit(fmt.Sprintf("%s %s/%s", suite.Name, w.Namespace, w.Name), pod, planners[coin.IntN(2)])
			}
		}
	}
	if rejected < 500 {
		t.Fatalf("only %d workloads are rejected", rejected)
	}
}

// applied reads back what a remedy would write, sharing no code with the search:
// the edits go through JSON, and the grant through its YAML.
func applied(t *testing.T, pod *facts.Pod, remedy result.Remedy) (*workload.Workload, *scc.Policy) {
	t.Helper()
	edited := *pod.Workload
	edited.Template = applyAsJSON(t, pod.Workload.Template, remedy.Fields)
	if remedy.Grant == nil {
		return &edited, pod.Inputs.Policy
	}
	var documents []string
	for _, object := range remedy.Grant.Objects {
		documents = append(documents, object.YAML)
	}
	if custom := remedy.Grant.Custom; custom != nil {
		documents = append(documents, custom.YAML)
	}
	read := source.Load(t.Context(), []string{"-"}, source.Options{Namespace: edited.Namespace, Stdin: strings.NewReader(strings.Join(documents, "---\n"))})
	if len(read.Problems) > 0 {
		t.Fatalf("the grant cannot be read back: %v\n%s", read.Problems, documents)
	}
	return &edited, pod.Inputs.Policy.With(read.Policy)
}

func TestEveryRemedyAdmitsUnderTheSCCItNames(t *testing.T) {
	forEachRejected(t, func(name string, pod *facts.Pod, planner *Planner) {
		remedies, failures := planner.Search(pod)
		if len(remedies) == 0 {
			t.Errorf("%s has no remedy: %q", name, failures)
		}
		for _, remedy := range remedies {
			edited, policy := applied(t, pod, remedy)
			if decision := policy.Admit(facts.Request(edited)); !decision.Admitted || decision.SCC != remedy.SCC {
				t.Errorf("%s: after %q it gets SCC %q, want %s", name, remedy.Summary, decision.SCC, remedy.SCC)
			}
			if got, want := hostAccess(edited), hostAccess(pod.Workload); len(remedy.Harms) == 0 && !slices.Equal(got, want) {
				t.Errorf("%s: %q changes what the author asked for from %q to %q", name, remedy.Summary, want, got)
			}
		}
	})
}

func hostAccess(w *workload.Workload) []string {
	asked := facts.HostNamespaces(&w.Template.Spec)
	for _, volume := range w.Template.Spec.Volumes {
		asked = append(asked, volume.Name)
	}
	for _, c := range facts.Containers(&w.Template.Spec) {
		if context := c.SecurityContext; context != nil {
			if context.Capabilities != nil {
				asked = append(asked, slices.DeleteFunc(facts.CapabilityNames(context.Capabilities.Add), func(name string) bool {
					return slices.Contains(facts.DefaultCapabilities, name) // a plan may list these, which it had anyway
				})...)
			}
			if facts.IsTrue(context.Privileged) {
				asked = append(asked, "privileged")
			}
		}
	}
	return asked
}

func TestGeneratedSCCsAreMinimalAndSortLate(t *testing.T) {
	generated := 0
	forEachRejected(t, func(name string, pod *facts.Pod, planner *Planner) {
		for _, strategy := range planner.strategies(pod) {
			if !strategy.custom() {
				continue
			}
			plan, _ := planner.buildPlan(pod, likenessOf(pod), strategy)
			if plan == nil || plan.grant.outranks != "" {
				continue
			}
			generated++
			g, release := plan.grant, pod.Inputs.Policy.Release()
			order := scc.NewPolicy(release, scc.Allocation{}, scc.Objects{SCCs: []constraints{*g.scc, *builtIn(release, "restricted-v2")}}).SCCs()
			if order[0].Name != "restricted-v2" {
				t.Errorf("%s: %s sorts before restricted-v2", name, g.scc.Name)
			}
			for skip, needless := range g.allowances {
				smaller := derive(builtIn(release, g.base))
				smaller.Name = g.scc.Name
				for i, a := range g.allowances {
					if i != skip {
						a.add(smaller)
					}
				}
				decision := g.policy.With(scc.Objects{SCCs: []constraints{*smaller}}).Admit(facts.Request(plan.after.Workload))
				if decision.SCC == smaller.Name {
					t.Errorf("%s: its SCC admits it without %s", name, needless.words)
				}
			}
		}
	})
	if generated < 500 {
		t.Errorf("only %d SCCs were generated", generated)
	}
}

func TestSideEffectsAreExactlyTheWorkloadsThatChange(t *testing.T) {
	shared, prioritised, sample := 0, 0, rand.New(rand.NewPCG(2433, 2))
	before := map[*workload.Workload]scc.Decision{}
	forEachRejected(t, func(name string, pod *facts.Pod, planner *Planner) {
		remedies, _ := planner.Search(pod)
		for _, remedy := range remedies {
			if remedy.Grant == nil {
				continue
			}
			// Of the grants to a workload's own account, which seldom reach another, a sample will do.
			_, after := applied(t, pod, remedy)
			if !planner.options.KeepAccount && after.SCC(remedy.SCC).Priority == nil && sample.IntN(10) > 0 {
				continue
			}
			var reported []string
			changed := neighboursMoved(pod, before, after)
			for _, effect := range remedy.Grant.SideEffects {
				reported = append(reported, effect.Namespace+"/"+effect.Name)
			}
			if slices.Sort(reported); !slices.Equal(changed, reported) {
				t.Errorf("%s: %q reports side effects on %q, but %q change", name, remedy.Summary, reported, changed)
			}
			if len(changed) > 0 {
				shared++
			}
			if len(changed) > 0 && after.SCC(remedy.SCC).Priority != nil && remedy.Grant.Custom != nil {
				prioritised++
			}
		}
	})
	if shared == 0 || prioritised == 0 {
		t.Errorf("%d grants had side effects, %d of them by a priority; the cases must show both", shared, prioritised)
	}
}

// neighboursMoved lists the other workloads that fare differently under a policy. before remembers how each fared.
func neighboursMoved(pod *facts.Pod, before map[*workload.Workload]scc.Decision, after *scc.Policy) []string {
	var moved []string
	for _, other := range pod.Inputs.Scope.Workloads {
		if _, known := before[other]; !known {
			before[other] = pod.Inputs.Policy.Admit(facts.Request(other))
		}
		if other != pod.Workload && !sameFate(before[other], after.Admit(facts.Request(other))) {
			moved = append(moved, other.Namespace+"/"+other.Name)
		}
	}
	slices.Sort(moved)
	return moved
}

func sameFate(a, b scc.Decision) bool {
	return a.SCC == b.SCC && slices.EqualFunc(a.Containers, b.Containers, func(x, y corev1.SecurityContext) bool {
		return ptr.Equal(x.RunAsUser, y.RunAsUser)
	})
}
