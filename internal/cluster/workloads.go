package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	openshiftappsv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/imagestream"
	"github.com/sccfit/sccfit/internal/workload"
)

// Workloads is what runs in a scope, with each pod folded into its owner.
type Workloads struct {
	*source.Inventory

	members  map[*workload.Workload][]member
	triggers map[*workload.Workload]imagestream.Triggers
	bare     map[*workload.Workload]*corev1.Pod // judged as pods, for want of a template
	families map[*workload.Workload]*family
	failed   map[string]*corev1.Pod // bare pods that have ended in failure, which are judged only by name
	cluster  *workload.Cluster
}

// member is a workload itself, or an object that was folded into it.
type member struct {
	kind, name string
	labels     labels.Set
}

func newWorkloads() *Workloads {
	return &Workloads{
		Inventory: source.New(), members: map[*workload.Workload][]member{},
		triggers: map[*workload.Workload]imagestream.Triggers{}, bare: map[*workload.Workload]*corev1.Pod{},
		families: map[*workload.Workload]*family{}, failed: map[string]*corev1.Pod{},
	}
}

// Workloads reads everything in the scope that makes pods, with the claims that
// they mount. The number of requests does not grow with the number of workloads.
func (c *Client) Workloads(ctx context.Context, scope Scope) (*Workloads, error) {
	found := newWorkloads()
	found.cluster = c.Target
	kinds := workload.Kinds
	controllers, denied, failures := make([][]controller, len(kinds)), make([][]string, len(kinds)), make([]error, len(kinds))
	var running []corev1.Pod
	parallel.Limited(requestsAtOnce, len(kinds), func(i int) {
		if kinds[i].Name == podKind.Name {
			running, denied[i], failures[i] = listIn(ctx, c, resourceOf(podKind), c.kube.CoreV1().Pods, scope, func(pod *corev1.Pod) bool {
				return !isPlatformsPod(pod) && pod.Status.Phase != corev1.PodSucceeded
			})
		} else {
			controllers[i], denied[i], failures[i] = c.controllers(ctx, kinds[i], scope)
		}
	})
	if err := found.reportUnread(kinds, denied, failures); err != nil {
		return nil, err
	}
	found.fold(slices.Concat(controllers...), running)
	if len(found.Workloads) == 0 {
		return found, nil
	}
	return found, c.doWithout(c.readClaims(ctx, scope, found.Inventory))
}

// reportUnread makes a problem of each kind that was not listed. An aggregated
// API that is down, or a version that the server lacks, should not hide the rest, but any other failure is an error.
func (found *Workloads) reportUnread(kinds []workload.Kind, denied [][]string, failures []error) error {
	refused := map[string][]string{} // kinds, by where
	var places []string
	for i, kind := range kinds {
		switch err := failures[i]; {
		case isOutage(err):
			found.Problems = append(found.Problems, result.Problem{Message: err.Error()})
		case err != nil:
			return err
		case len(denied[i]) > 0:
			where := shortList(denied[i])
			if refused[where] = append(refused[where], kind.Resource()); len(refused[where]) == 1 {
				places = append(places, where)
			}
		}
	}
	for _, where := range places {
		found.Problems = append(found.Problems, result.Problem{Message: fmt.Sprintf("you may not list %s in %s", strings.Join(refused[where], ", "), where)})
	}
	return nil
}

// isOwnPod leaves out pods that have ended, and those that the platform makes for its own purposes.
func isOwnPod(pod *corev1.Pod) bool {
	return !isPlatformsPod(pod) && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func isPlatformsPod(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	_, deployer := pod.Labels[openshiftappsv1.DeployerPodForDeploymentLabel]
	_, build := pod.Labels["openshift.io/build.name"]
	return mirror || deployer || build
}

// Named returns the workload that is, or that owns, the object of that kind and name.
func (found *Workloads) Named(kind, name string) *workload.Workload {
	if pod := found.failed[name]; pod != nil && kind == podKind.Name {
		delete(found.failed, name)
		found.join(found.addPod(pod), ownedPod{Pod: pod})
	}
	return cmp.Or(found.having(func(m member) bool { return m.kind == kind && m.name == name })...)
}

// Matching returns the workloads that a selector matches, by their own labels or their pods'.
func (found *Workloads) Matching(selector labels.Selector) []*workload.Workload {
	return found.having(func(m member) bool { return selector.Matches(m.labels) })
}

func (found *Workloads) having(wanted func(member) bool) []*workload.Workload {
	return slices.DeleteFunc(slices.Clone(found.Workloads), func(w *workload.Workload) bool { return !slices.ContainsFunc(found.members[w], wanted) })
}

// Move has the workloads of one namespace judged in another, with their
// ConfigMaps and claims. It reports whether there were any.
func (found *Workloads) Move(from, to string) (moved bool) {
	for w := range found.members {
		if w.Namespace == from {
			w.Namespace, w.Observed.MovedFrom, moved = to, from, true
		}
	}
	moveKeys(found.ConfigMaps, from, to)
	moveKeys(found.Claims, from, to)
	return moved
}

func moveKeys[V any](objects map[workload.Key]V, from, to string) {
	for key, object := range objects {
		if key.Namespace == from {
			objects[workload.Key{Namespace: to, Name: key.Name}] = object
		}
	}
}

// originalNamespace is the namespace where a workload's account and pull secrets are.
func originalNamespace(w *workload.Workload) string { return cmp.Or(w.Observed.MovedFrom, w.Namespace) }

// Names lists the objects of a workload kind in a namespace.
func (c *Client) Names(ctx context.Context, kind, namespace string) ([]string, error) {
	var names []string
	named := workload.KindNamed(kind)
	_, err := list(ctx, c, resourceOf(named), c.ofKind(named)(namespace), func(item *unstructured.Unstructured) bool {
		names = append(names, item.GetName())
		return false
	})
	return names, err
}

// ReadConfigMaps adds the ConfigMaps that the workloads use, since start-up
// depends on them. Secrets are not read: their keys and values stay unknown.
func (c *Client) ReadConfigMaps(ctx context.Context, inv *source.Inventory) error {
	used := map[workload.Key]bool{}
	var where []string
	for _, w := range inv.Workloads {
		for _, name := range configMapsOf(&w.Template.Spec) {
			used[workload.Key{Namespace: w.Namespace, Name: name}], where = true, append(where, w.Namespace)
		}
	}
	keyOf := func(m *corev1.ConfigMap) workload.Key { return workload.Key{Namespace: m.Namespace, Name: m.Name} }
	found, denied, err := listIn(ctx, c, configMaps, c.kube.CoreV1().ConfigMaps, In(where...), func(m *corev1.ConfigMap) bool { return used[keyOf(m)] })
	for i := range found {
		inv.ConfigMaps[keyOf(&found[i])] = &workload.ConfigMap{ConfigMap: &found[i], Origin: workload.Live{}}
	}
	if len(denied) > 0 {
		inv.Notes = append(inv.Notes, result.Note{Message: "you may not list ConfigMaps in " + shortList(denied) + ", so their content is unknown"})
	}
	return c.doWithout(err)
}

func configMapsOf(spec *corev1.PodSpec) []string {
	var names []string
	for _, volume := range spec.Volumes {
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
		for _, source := range cmp.Or(volume.Projected, &corev1.ProjectedVolumeSource{}).Sources {
			if source.ConfigMap != nil {
				names = append(names, source.ConfigMap.Name)
			}
		}
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, from := range container.EnvFrom {
			if from.ConfigMapRef != nil {
				names = append(names, from.ConfigMapRef.Name)
			}
		}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				names = append(names, from.ConfigMapKeyRef.Name)
			}
		}
	}
	return names
}
