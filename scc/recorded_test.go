package scc_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/testkit/recorded"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

func TestRecordedVerdicts(t *testing.T) {
	total := 0
	for _, suite := range recorded.Suites(t) {
		policy := suite.Defaults.With(suite.Inventory.Policy)
		workloads := map[[3]string]*workload.Workload{}
		for _, w := range suite.Inventory.Workloads {
			workloads[[3]string{w.Kind, w.Namespace, w.Name}] = w
		}
		for _, want := range suite.Verdicts {
			total++
			got := verdictOn(t, policy, workloads[[3]string{want.Kind, want.Namespace, want.Name}])
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(want, "Message")); diff != "" {
				t.Errorf("%s %s/%s (-want +got):\n%s", suite.Name, want.Namespace, want.Name, diff)
			}
		}
	}
	if total != 2433 {
		t.Errorf("compared %d verdicts, want 2433", total)
	}
}

func verdictOn(t *testing.T, policy *scc.Policy, w *workload.Workload) recorded.Verdict {
	request := scc.Request{Namespace: w.Namespace, Template: &w.Template, ClaimTemplates: len(w.ClaimTemplates) > 0}
	decision := policy.Explain(request)
	if diff := cmp.Diff(decision, policy.Admit(request), cmpopts.IgnoreFields(decision, "Candidates")); diff != "" {
		t.Errorf("%s: Admit differs from Explain:\n%s", w.Name, diff)
	}

	got := recorded.Verdict{
		Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Admitted: decision.Admitted, SCC: decision.SCC,
		Violations: map[string][]scc.Field{}, ContainerSecurityContexts: map[string]corev1.SecurityContext{},
	}
	for _, candidate := range decision.Candidates {
		if alone := policy.Try(request, candidate.SCC); !reflect.DeepEqual(alone, candidate) {
			t.Errorf("%s: Try gives %v, and Explain %v", w.Name, alone, candidate)
		}
		if candidate.Fits() {
			got.Fits = append(got.Fits, candidate.SCC)
		}
		if !candidate.Usable() {
			continue
		}
		got.Usable = append(got.Usable, candidate.SCC)
		var fields []scc.Field
		for _, violation := range candidate.Violations {
			fields = append(fields, violation.Field)
		}
		if slices.Sort(fields); len(fields) > 0 {
			got.Violations[candidate.SCC] = slices.Compact(fields)
		}
	}
	if decision.Admitted {
		got.PodSecurityContext = decision.Pod
		for i, container := range slices.Concat(w.Template.Spec.InitContainers, w.Template.Spec.Containers) {
			got.ContainerSecurityContexts[container.Name] = decision.Containers[i]
		}
	}
	return got
}
