package facts

import (
	"slices"
	"sync"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// RefusedInOtherProject reports whether the pod is admitted only thanks to the range, or the
// SELinux level, that stands in for its project's.
func (p *Pod) RefusedInOtherProject() bool {
	if !p.Decision.Admitted || !p.Allocation.Assumed || !p.fixesWhatIsAssumed() {
		return false
	}
	other := scc.Range{Min: p.Allocation.UIDs.Max + 1, Max: p.Allocation.UIDs.Max + 10_000}
	if p.Inputs.RangeGiven { // the level is still made up
		other = p.Allocation.UIDs
	}
	namespace := corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.Workload.Namespace, Annotations: map[string]string{
		securityv1.UIDRangeAnnotation: other.String(), securityv1.MCSAnnotation: "s0:c1023,c1022",
	}}}
	if known := p.Inputs.Policy.Namespace(namespace.Name); known != nil {
		namespace.Labels = known.Labels
	}
	return !p.Inputs.Policy.With(scc.Objects{Namespaces: []corev1.Namespace{namespace}}).Admit(Request(p.Workload)).Admitted
}

// fixesWhatIsAssumed spares most pods a second admission.
func (p *Pod) fixesWhatIsAssumed() bool {
	written := scc.Written(p.Spec())
	return written.Pod.RunAsUser != nil || written.Pod.FSGroup != nil || written.Pod.SELinuxOptions != nil || len(written.Pod.SupplementalGroups) > 0 ||
		slices.ContainsFunc(written.Containers, func(c corev1.SecurityContext) bool { return c.RunAsUser != nil || c.SELinuxOptions != nil })
}

// OldestLikely is the oldest release that a cluster is taken to run where nobody has said. It is the first that honours a pin.
var OldestLikely = scc.Release{Major: 4, Minor: 14}

var oldestDefaults = sync.OnceValue(func() scc.Objects { return scc.Defaults(OldestLikely) })

var oldestPolicies sync.Map // *scc.Policy, by the UIDs and level of its stand-in

func oldestPolicy(standIn scc.Allocation) *scc.Policy {
	key := standIn.UIDs.String() + standIn.Level
	policy, known := oldestPolicies.Load(key)
	if !known {
		policy, _ = oldestPolicies.LoadOrStore(key, scc.NewPolicy(OldestLikely, standIn, oldestDefaults()))
	}
	return policy.(*scc.Policy)
}

// RefusedByOlderRelease reports whether the pod is admitted only thanks to the release that was assumed.
func (p *Pod) RefusedByOlderRelease() bool {
	if !p.Inputs.ReleaseAssumed || p.Decision.SCC == "" || !p.Inputs.BuiltInPolicy {
		return false
	}
	policy, request := oldestPolicy(scc.Allocation{UIDs: p.Allocation.UIDs, Level: p.Allocation.Level}), Request(p.Workload)
	if policy.Admit(request).Admitted {
		return false
	}
	// The SCCs that its account holds are the same there, but for those that the platform itself has added since.
	var held scc.Objects
	for _, candidate := range p.Decision.Candidates {
		if !candidate.Usable() {
			continue
		}
		definition := policy.SCC(candidate.SCC)
		isShipped := func(s securityv1.SecurityContextConstraints) bool { return s.Name == candidate.SCC }
		ships := func(objects scc.Objects) bool { return slices.ContainsFunc(objects.SCCs, isShipped) }
		if slices.ContainsFunc(p.Inputs.Scope.Policies(), ships) || definition == nil && !ships(scc.Defaults(p.Inputs.Policy.Release())) {
			definition = p.Inputs.Policy.SCC(candidate.SCC)
		}
		if definition != nil {
			held.SCCs = append(held.SCCs, *definition)
			held.SCCs[len(held.SCCs)-1].Groups = []string{"system:serviceaccounts"}
		}
	}
	if known := p.Inputs.Policy.Namespace(request.Namespace); known != nil {
		held.Namespaces = []corev1.Namespace{*known}
	}
	return !policy.With(held).Admit(request).Admitted
}
