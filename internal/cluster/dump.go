package cluster

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	securityv1 "github.com/openshift/api/security/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// FoldDump treats the objects that `oc get` saved as a live scan would: it takes out of each pod what admission
// filled in, and drops what another workload among the files has made. Anyone can write an owner into a
// manifest, so an object that asks for more than its owner stays. policy is called only if there is such a pod.
func FoldDump(inv *source.Inventory, policy func(terms int) *scc.Policy) {
	type name struct{ place, namespace, title string }
	var byName map[name]*workload.Workload
	for _, w := range inv.Workloads {
		if w.Kind == podKind.Name && w.Template.UID != "" {
			stripSaved(w, policy)
		}
		if w.Observed.Owner != "" && byName == nil {
			byName = map[name]*workload.Workload{}
		}
	}
	if byName == nil {
		return
	}
	for _, w := range inv.Workloads {
		byName[name{w.Origin.Locate(nil).Place(), w.Namespace, w.String()}] = w
	}
	topOf := func(w *workload.Workload) *workload.Workload {
		for range workload.Kinds { // owner references can form a loop
			place := w.Origin.Locate(nil).Place()
			owner := cmp.Or(byName[name{place, w.Namespace, w.Observed.Owner}], byName[name{place, w.Namespace, ownersOwner(w)}])
			if owner == nil {
				return w
			}
			w = owner
		}
		return nil
	}
	shapes := map[string]bool{}
	inv.Workloads = slices.DeleteFunc(inv.Workloads, func(w *workload.Workload) bool {
		top, folded := topOf(w), w.Observed.Owner != "" && strings.HasPrefix(w.Kind, "Replica") && w.Replicas == 0
		folded = folded || top != nil && top != w && asksNoMore(&w.Template.Spec, &top.Template.Spec)
		if pod := (&corev1.Pod{ObjectMeta: w.Template.ObjectMeta, Spec: w.Template.Spec}); !folded && w.Kind == podKind.Name && w.Observed.Owner != "" && pod.UID != "" {
			folded = shapes[podShape(pod)] || !isOwnPod(pod)
			shapes[podShape(pod)] = true
		}
		if folded {
			inv.Coverage.PassOver(result.Owned, w.String())
		}
		return folded
	})
}

// ownersOwner names the Deployment or DeploymentConfig of a pod, for a dump that lacks what stands between the two.
func ownersOwner(w *workload.Workload) string {
	kind, name, _ := strings.Cut(w.Observed.Owner, "/")
	switch labels := w.Template.Labels; kind {
	case "ReplicaSet":
		return "Deployment/" + strings.TrimSuffix(name, "-"+labels[appsv1.DefaultDeploymentUniqueLabelKey])
	case "ReplicationController":
		return "DeploymentConfig/" + w.Template.Annotations[openshiftappsv1.DeploymentConfigAnnotation]
	}
	return ""
}

func stripSaved(w *workload.Workload, policyAt func(terms int) *scc.Policy) {
	dropTokenVolume(&w.Template.Spec)
	name := w.Template.Annotations[securityv1.ValidatedSCCAnnotation]
	if name == "" {
		return
	}
	policy := policyAt(w.Terms)
	if known := policy.Namespace(w.Namespace); known == nil || known.Annotations[securityv1.UIDRangeAnnotation] == "" {
		policy = policy.With(scc.Objects{Namespaces: []corev1.Namespace{projectOf(w)}})
	}
	strip(&w.Template, defaultsOf(policy, admitterOf(policy, name), w.Namespace), "")
}

// projectOf works out a project's range and level from a pod that was given them. A cluster hands out ranges of
// 10,000 from 1,000,000,000 up, and a pod gets the first ID.
func projectOf(w *workload.Workload) corev1.Namespace {
	const lowest, size = 1_000_000_000, 10_000
	contexts, first := scc.Written(&w.Template.Spec), int64(lowest)
	for _, id := range []*int64{contexts.Containers[0].RunAsUser, contexts.Pod.FSGroup} {
		if id != nil && *id >= lowest && *id%size == 0 {
			first = *id
		}
	}
	return corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace, Annotations: map[string]string{
		securityv1.UIDRangeAnnotation: fmt.Sprintf("%d/%d", first, size),
		securityv1.MCSAnnotation:      cmp.Or(cmp.Or(contexts.Pod.SELinuxOptions, &corev1.SELinuxOptions{}).Level, "s0"),
	}}}
}

// asksNoMore reports whether admission sees nothing in a pod that is not in its owner's template too.
func asksNoMore(pod, owner *corev1.PodSpec) bool {
	own, owners := scc.Written(pod), scc.Written(owner)
	for i, c := range facts.Containers(pod) {
		asked := own.Containers[i]
		if asked.Capabilities != nil && len(asked.Capabilities.Add) == 0 {
			asked.Capabilities = nil
		}
		if !slices.ContainsFunc(owners.Containers, func(theirs corev1.SecurityContext) bool { return equality.Semantic.DeepDerivative(asked, theirs) }) {
			return false
		}
		hasHostPort := func(port corev1.ContainerPort) bool { return port.HostPort != 0 }
		if slices.ContainsFunc(c.Ports, hasHostPort) && !pod.HostNetwork &&
			!slices.ContainsFunc(facts.Containers(owner), func(theirs *corev1.Container) bool { return slices.ContainsFunc(theirs.Ports, hasHostPort) }) {
			return false
		}
	}
	for _, v := range pod.Volumes {
		if !isPlain(v) && !slices.ContainsFunc(owner.Volumes, func(theirs corev1.Volume) bool { return reflect.DeepEqual(v, theirs) }) {
			return false
		}
	}
	return equality.Semantic.DeepDerivative(own.Pod, owners.Pod) && scc.AccountName(pod) == scc.AccountName(owner) &&
		pod.HostNetwork == owner.HostNetwork && pod.HostPID == owner.HostPID && pod.HostIPC == owner.HostIPC
}
