package cluster

import (
	"cmp"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/sccfit/sccfit/internal/assess/facts"
)

// family is a workload's objects in a cluster. Those of an earlier template say little about the present one.
type family struct {
	top   *controller // nil for bare pods
	below []*controller
	pods  []ownedPod

	injected *corev1.Pod // the one whose sidecars are judged
}

type ownedPod struct {
	*corev1.Pod
	owner *controller
}

// present returns the controllers that make pods from the present template. Of a CronJob's runs, only the last counts.
func (f *family) present() []*controller {
	if f.top == nil {
		return nil
	}
	below := f.below
	if f.top.Kind == "CronJob" && len(below) > 0 {
		below = []*controller{slices.MaxFunc(below, func(a, b *controller) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })}
	}
	all := []*controller{f.top}
	for _, c := range below {
		have, want := c.template(), f.top.template()
		same := equality.Semantic.DeepEqual
		if f.top.Kind == "Rollout" { // the server fills in no defaults for it
			same = equality.Semantic.DeepDerivative
		}
		// One that was never edited has no earlier template, whatever a webhook has done to what it made.
		if f.top.Generation == 1 || same(want.Spec, have.Spec) && want.Annotations[securityv1.RequiredSCCAnnotation] == have.Annotations[securityv1.RequiredSCCAnnotation] {
			all = append(all, c)
		}
	}
	return all
}

// isPresent reports whether a pod was made from the present template.
func (p ownedPod) isPresent(present []*controller) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return p.owner == nil || slices.Contains(present, p.owner) &&
		agree(p.Labels[appsv1.StatefulSetRevisionLabel], p.owner.Status.UpdateRevision) &&
		agree(p.Labels["pod-template-generation"], p.owner.Annotations[appsv1.DeprecatedTemplateGeneration])
}

// runsAlike reports whether a pod's container runs what the template's of that name does.
func (p ownedPod) runsAlike(template *corev1.PodTemplateSpec, name string) bool {
	own, theirs := containerNamed(&p.Spec, name), containerNamed(&template.Spec, name)
	return own != nil && theirs != nil && own.Image == theirs.Image && slices.Equal(own.Command, theirs.Command) && slices.Equal(own.Args, theirs.Args) &&
		equality.Semantic.DeepEqual(own.Env, theirs.Env)
}

func containerNamed(spec *corev1.PodSpec, name string) *corev1.Container {
	all := facts.Containers(spec)
	if i := slices.IndexFunc(all, func(c *corev1.Container) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// wanted is how many pods of the present template there should be.
func (f *family) wanted(present []*controller) int {
	if f.top == nil {
		return 0
	}
	switch last := present[len(present)-1]; {
	case last.Spec.Suspend, last.Kind == "CronJob", last.Kind == "Job" && last.Status.Succeeded > 0:
		return 0
	case last.Kind == "DaemonSet":
		return int(*cmp.Or(last.Status.Desired, new(int32(1))))
	case last.Kind == "Job":
		return 1
	}
	return int(*cmp.Or(f.top.Spec.Replicas, new(int32(1))))
}
