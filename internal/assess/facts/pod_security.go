package facts

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/sccfit/sccfit/scc"
)

// PodSecurity is the refusal, by Pod Security admission, of a pod that an SCC has admitted.
type PodSecurity struct {
	Enforced   string // "restricted:latest"
	Violations []PodSecurityViolation
}

// PodSecurityViolation is one check that the pod fails, in the server's words.
type PodSecurityViolation struct{ Reason, Detail string }

// Reasons gives "hostPath volumes, privileged".
func (p *PodSecurity) Reasons() string {
	reasons := make([]string, len(p.Violations))
	for i, violation := range p.Violations {
		reasons[i] = violation.Reason
	}
	return strings.Join(reasons, ", ")
}

func (p *PodSecurity) String() string {
	return fmt.Sprintf("its namespace enforces the Pod Security level %s, which forbids: %s", p.Enforced, p.Reasons())
}

var podSecurityChecks = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // the library's own checks are valid
	return evaluator
})

// podSecurity judges the pod as SCC admission leaves it. With no label a
// namespace enforces nothing, since OpenShift's global level is privileged.
func (p *Pod) podSecurity() *PodSecurity {
	namespace, release := p.Inputs.Policy.Namespace(p.Workload.Namespace), p.Inputs.Policy.Release()
	if namespace == nil || namespace.Labels[api.EnforceLevelLabel] == "" || !p.Decision.Admitted || !release.AtLeast(4, 10) {
		return nil
	}
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	levels, _ := api.PolicyToEvaluate(namespace.Labels, api.Policy{Enforce: open, Audit: open, Warn: open}) // a label that is wrong counts as restricted
	if levels.Enforce.Level == api.LevelPrivileged {
		return nil
	}
	return CheckPodSecurity(levels.Enforce, release, p.Admitted())
}

// CheckPodSecurity returns why a release refuses a pod at a level, or nil.
func CheckPodSecurity(enforced api.LevelVersion, release scc.Release, pod *corev1.PodTemplateSpec) *PodSecurity {
	applied := enforced
	if newest := api.MajorMinorVersion(1, release.KubernetesMinor()); release.Major >= 4 && newest.Older(applied.Version) {
		applied.Version = newest
	}
	if IsFalse(pod.Spec.HostUsers) && release.AtLeast(4, 20) && !release.AtLeast(4, 22) {
		pod = relaxed(pod)
	}
	refusal := &PodSecurity{Enforced: enforced.String()}
	for _, check := range podSecurityChecks().EvaluatePod(applied, &pod.ObjectMeta, &pod.Spec) {
		if !check.Allowed {
			refusal.Violations = append(refusal.Violations, PodSecurityViolation{Reason: check.ForbiddenReason, Detail: check.ForbiddenDetail})
		}
	}
	if len(refusal.Violations) == 0 {
		return nil
	}
	return refusal
}

// relaxed takes out the fields that UserNamespacesPodSecurityStandards exempts from every version of
// the standards. 4.20 and 4.21 turn that gate on; the library has since dropped it.
func relaxed(pod *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	pod = pod.DeepCopy()
	pod.Spec.SecurityContext = cmp.Or(pod.Spec.SecurityContext, &corev1.PodSecurityContext{})
	pod.Spec.SecurityContext.RunAsUser, pod.Spec.SecurityContext.RunAsNonRoot = nil, new(true)
	for _, c := range Containers(&pod.Spec) {
		if context := c.SecurityContext; context != nil {
			context.RunAsUser, context.RunAsNonRoot, context.ProcMount = nil, nil, nil
		}
	}
	return pod
}

// Admitted returns the pod with what the API server's defaults and its SCC have filled in.
func (p *Pod) Admitted() *corev1.PodTemplateSpec {
	pod := p.Workload.Template.DeepCopy()
	pod.Spec.SecurityContext = &p.Decision.Pod
	for i, c := range Containers(&pod.Spec) {
		c.SecurityContext = &p.Decision.Containers[i]
		for j, port := range c.Ports {
			if pod.Spec.HostNetwork && port.HostPort == 0 {
				c.Ports[j].HostPort = port.ContainerPort
			}
		}
	}
	pod.Spec.Containers = append(pod.Spec.Containers, p.Decision.Injected...)
	pod.Spec.Volumes = append(pod.Spec.Volumes, p.Workload.Observed.Status.Volumes...)
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) {
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	return pod
}
