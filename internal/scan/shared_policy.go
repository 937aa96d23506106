package scan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// sharedPolicies notes each workload that is admitted only thanks to an overlay, chart or
// Application that is deployed apart from it. Files cannot show that both reach one cluster.
func (s *Scan) sharedPolicies() []result.Note {
	var notes []result.Note
	alone := map[*source.Scope]*scc.Policy{} // for each scope, and each Common
	for _, subject := range s.Subjects {
		scope, request := subject.scope, facts.Request(subject.Workload)
		if len(scope.Common.Shared) == 0 || s.at(scope.Terms).Config.SCC != "" {
			continue
		}
		if alone[scope.Common] == nil {
			alone[scope.Common] = s.at(scope.Terms).Platform.policy().With(scope.Common.Together)
		}
		if alone[scope] == nil {
			alone[scope] = alone[scope.Common].With(scope.Policy)
		}
		if alone[scope].Admit(request).Admitted || !subject.Inputs.Policy.Admit(request).Admitted {
			continue
		}
		from := "other overlays or charts"
		if i := slices.IndexFunc(scope.Common.Shared, func(shared source.SharedPolicy) bool {
			return bearsOn(shared.Policy, request.Namespace) && alone[scope].With(shared.Policy).Admit(request).Admitted
		}); i >= 0 {
			from = scope.Common.Shared[i].From
		}
		source := subject.Workload.Origin.Locate(nil)
		title := subject.Workload.String()
		if source.Via != "" {
			title += " of " + source.Via
		}
		notes = append(notes, result.Note{
			Source: source, Message: fmt.Sprintf("%s is admitted only with the policy in %s, which must reach the same cluster", title, from),
		})
	}
	return notes
}

// grantsSetAside notes each workload that does not work, and was judged without a grant to its account that is in the scan.
func grantsSetAside(report *result.Report) (notes []result.Note) {
	byAccount := map[string][]*result.ShippedGrant{}
	for i := range report.Grants {
		byAccount[report.Grants[i].To] = append(byAccount[report.Grants[i].To], &report.Grants[i])
	}
	for i := range report.Results {
		r := &report.Results[i]
		if !r.Verdict.Blocks() || r.Namespace == workload.DefaultNamespace {
			continue
		}
		grants := byAccount[result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)]
		if j := slices.IndexFunc(grants, func(g *result.ShippedGrant) bool {
			return g.Doubt == "" && !g.GrantsAll() && !r.Admission.MayUse(g.SCC)
		}); j >= 0 {
			notes = append(notes, result.Note{Source: r.Source, Message: fmt.Sprintf(
				"%s was judged without the grant of %s to its account at %s, since the files do not show that it is in force there", r.Title(), grants[j].SCC, grants[j].Source)})
		}
	}
	return notes
}

// bearsOn reports whether some objects can change what is admitted in a namespace.
func bearsOn(objects scc.Objects, namespace string) bool {
	return len(objects.SCCs)+len(objects.ClusterRoles)+len(objects.ClusterRoleBindings) > 0 ||
		slices.ContainsFunc(objects.Namespaces, func(n corev1.Namespace) bool { return n.Name == namespace }) ||
		slices.ContainsFunc(objects.Roles, func(r rbacv1.Role) bool { return r.Namespace == namespace }) ||
		slices.ContainsFunc(objects.RoleBindings, func(b rbacv1.RoleBinding) bool { return b.Namespace == namespace }) ||
		slices.ContainsFunc(objects.ServiceAccounts, func(a corev1.ServiceAccount) bool { return a.Namespace == namespace })
}
