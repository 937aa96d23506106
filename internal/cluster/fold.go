package cluster

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// fold makes a workload of each object that no other listed object controls.
func (found *Workloads) fold(controllers []controller, running []corev1.Pod) {
	byUID := map[types.UID]*controller{}
	for i := range controllers {
		byUID[controllers[i].UID] = &controllers[i]
	}
	made := map[*controller]*workload.Workload{}
	workloadOf := func(c *controller) *workload.Workload {
		top := topOwner(c, byUID)
		if made[top] == nil {
			made[top] = found.addController(top)
		}
		return made[top]
	}
	for i := range controllers {
		switch c := &controllers[i]; {
		case topOwner(c, byUID) != c:
			w := workloadOf(c)
			found.members[w] = append(found.members[w], member{c.Kind, c.Name, c.Labels})
			found.families[w].below = append(found.families[w].below, c)
		case !c.retired():
			workloadOf(c)
		}
	}
	alike := map[string]*workload.Workload{}
	for i := range running {
		pod := &running[i]
		owner := byUID[cmp.Or(metav1.GetControllerOf(pod), &metav1.OwnerReference{UID: "none"}).UID]
		switch {
		case owner != nil:
			found.join(workloadOf(owner), ownedPod{pod, owner})
		case pod.Status.Phase == corev1.PodFailed:
			found.failed[pod.Name] = pod
		default:
			shape := podShape(pod)
			if alike[shape] == nil {
				alike[shape] = found.addPod(pod)
			}
			found.join(alike[shape], ownedPod{Pod: pod})
		}
	}
}

// join makes a pod one of a workload's.
func (found *Workloads) join(w *workload.Workload, pod ownedPod) {
	found.members[w] = append(found.members[w], member{podKind.Name, pod.Name, pod.Labels})
	found.families[w].pods = append(found.families[w].pods, pod)
	if pod.owner != nil && pod.CreationTimestamp.After(pod.owner.lastProgress) {
		pod.owner.lastProgress = pod.CreationTimestamp.Time
	}
	if pod.Status.Phase != corev1.PodFailed {
		w.Observed.Pods = append(w.Observed.Pods, observe(pod.Pod))
	}
}

func topOwner(c *controller, byUID map[types.UID]*controller) *controller {
	for range workload.Kinds { // owner references can form a loop
		owner := metav1.GetControllerOf(c)
		if owner == nil || byUID[owner.UID] == nil {
			break
		}
		c = byUID[owner.UID]
	}
	return c
}

// retired reports whether this is an old revision that something unlisted keeps for going back to.
func (c *controller) retired() bool {
	return strings.HasPrefix(c.Kind, "Replica") && metav1.GetControllerOf(c) != nil && c.Spec.Replicas != nil && *c.Spec.Replicas == 0
}

func (found *Workloads) addController(c *controller) *workload.Workload {
	template := *c.template()
	w := found.add(workload.KindNamed(c.Kind), &c.ObjectMeta, template, c.stored)
	found.families[w].top = c
	w.Replicas = *cmp.Or(c.Spec.Replicas, new(int32))
	w.ClaimTemplates, found.triggers[w] = c.Spec.ClaimTemplates, imagestream.TriggersOf(c.Spec.Triggers, c.Annotations[imagestream.TriggersAnnotation], &template.Spec)
	found.members[w] = []member{{w.Kind, w.Name, c.Labels}, {labels: template.Labels}}
	return w
}

func (found *Workloads) addPod(pod *corev1.Pod) *workload.Workload {
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
	stored := pod.DeepCopy()
	dropTokenVolume(&stored.Spec)
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(stored) // the API's own types always convert
	w := found.add(podKind, &pod.ObjectMeta, *template.DeepCopy(), storedForm(podKind, object))
	delete(w.Template.Annotations, corev1.LastAppliedConfigAnnotation)
	dropTokenVolume(&w.Template.Spec)
	found.bare[w] = pod
	return w
}

func (found *Workloads) add(kind workload.Kind, meta *metav1.ObjectMeta, template corev1.PodTemplateSpec, stored string) *workload.Workload {
	origin := workload.Live{Cluster: found.cluster, Stored: stored}
	origin.Manager, origin.Source = managerOf(meta)
	w := &workload.Workload{APIVersion: kind.APIVersion(), Kind: kind.Name, Namespace: meta.Namespace, Name: meta.Name, Template: template, Origin: origin}
	found.families[w] = &family{}
	if owner := metav1.GetControllerOf(meta); owner != nil {
		w.Observed.Owner = owner.Kind + "/" + owner.Name
	}
	found.Workloads = append(found.Workloads, w)
	return w
}

// podShape is equal for the pods of one operator's resource that would be judged
// alike. They may differ in their names, nodes and claims.
func podShape(pod *corev1.Pod) string {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return pod.Namespace + "/" + pod.Name
	}
	spec := pod.Spec.DeepCopy()
	dropTokenVolume(spec)
	spec.NodeName, spec.Hostname, spec.Affinity = "", "", nil
	shape, _ := json.Marshal(spec) // the API's own types always marshal
	return string(owner.UID) + pod.Annotations[securityv1.RequiredSCCAnnotation] + strings.ReplaceAll(string(shape), pod.Name, "")
}

// dropTokenVolume removes the volume that admission adds for the service account's token.
func dropTokenVolume(spec *corev1.PodSpec) {
	isToken := func(name string) bool { return strings.HasPrefix(name, "kube-api-access-") }
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return isToken(v.Name) })
	for _, c := range facts.Containers(spec) {
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return isToken(m.Name) })
	}
}

// observe sums up how a pod was admitted, and which images its node pulled.
func observe(pod *corev1.Pod) workload.AdmittedPod {
	seen := workload.AdmittedPod{
		Name: pod.Name, SCC: pod.Annotations[securityv1.ValidatedSCCAnnotation], UIDs: map[string]int64{}, Digests: map[string]string{},
	}
	contexts := scc.Written(&pod.Spec)
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i, c := range facts.Containers(&pod.Spec) {
		if uid := cmp.Or(contexts.Containers[i].RunAsUser, contexts.Pod.RunAsUser); uid != nil {
			seen.UIDs[c.Name] = *uid
		}
		for _, status := range statuses {
			// An ID with no repository is that of the image's configuration, which no registry serves as a manifest.
			if _, digest, ok := strings.Cut(status.ImageID, "@"); ok && status.Name == c.Name {
				seen.Digests[c.Image] = digest
			}
		}
	}
	return seen
}
