package cluster

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	securityv1 "github.com/openshift/api/security/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// HasAdmittedPods reports whether any workload is a pod that SCC admission has filled in.
func (found *Workloads) HasAdmittedPods() bool {
	for _, pod := range found.bare {
		if pod.Annotations[securityv1.ValidatedSCCAnnotation] != "" {
			return true
		}
	}
	return slices.ContainsFunc(found.Workloads, func(w *workload.Workload) bool { return len(w.Observed.Status.Sidecars) > 0 })
}

// StripAdmissionDefaults takes out of each bare pod, and each injected container, the values that its SCC would have filled
// in, given the policy of the cluster that it runs on. Left in, an assigned UID
// would read as one that the author fixed.
func (found *Workloads) StripAdmissionDefaults(source *Policy) {
	policy := scc.NewPolicy(source.Release, scc.Allocation{}, source.Objects)
	for w, pod := range found.bare {
		if name := pod.Annotations[securityv1.ValidatedSCCAnnotation]; name != "" {
			strip(&w.Template, defaultsOf(policy, admitterOf(policy, name), pod.Namespace), sentFieldsOf(pod))
			if owedToCreator(policy, source, pod, name) {
				w.Observed.CreatorSCC = name
			}
		}
	}
	for w, family := range found.families {
		if pod := family.injected; pod != nil && pod.Annotations[securityv1.ValidatedSCCAnnotation] != "" {
			admitter := admitterOf(policy, pod.Annotations[securityv1.ValidatedSCCAnnotation])
			strip(&corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: w.Observed.Status.Sidecars}}, defaultsOf(policy, admitter, pod.Namespace), "")
		}
	}
}

// admitterOf returns the SCC of that name. One that cannot be read, or is gone, most likely filled in what restricted-v2 does.
func admitterOf(policy *scc.Policy, name string) *securityv1.SecurityContextConstraints {
	return cmp.Or(policy.SCC(name), policy.SCC("restricted-v2"), policy.SCC("restricted"))
}

// owedToCreator reports whether nothing shows that a pod's own account got it its SCC.
func owedToCreator(policy *scc.Policy, source *Policy, pod *corev1.Pod, name string) bool {
	if pod.Annotations[securityv1.ValidatedSCCSubjectTypeAnnotation] == "serviceaccount" {
		return false
	}
	if policy.SCC(name) == nil && source.BuiltInSCCs {
		policy = policy.With(scc.Objects{SCCs: []securityv1.SecurityContextConstraints{{ObjectMeta: metav1.ObjectMeta{Name: name}}}})
	}
	grants := policy.Grants(pod.Namespace, scc.Account(pod.Namespace, scc.AccountName(&pod.Spec)))
	return policy.SCC(name) != nil && !slices.ContainsFunc(grants, func(grant scc.Grant) bool { return grant.SCC == name })
}

// defaultsOf returns what an SCC gives a pod that asks for nothing.
func defaultsOf(policy *scc.Policy, admitter *securityv1.SecurityContextConstraints, namespace string) scc.Contexts {
	var objects scc.Objects
	if known := policy.Namespace(namespace); known != nil {
		objects.Namespaces = []corev1.Namespace{*known}
	}
	if admitter != nil {
		objects.SCCs = []securityv1.SecurityContextConstraints{*admitter}
		objects.SCCs[0].Groups = []string{"system:authenticated"}
	}
	blank := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{HostUsers: new(false), AutomountServiceAccountToken: new(false), Containers: []corev1.Container{{}}}}
	standIn := scc.Allocation{UIDs: scc.Range{Min: 1, Max: 1}, Level: "s0"}
	return scc.NewPolicy(policy.Release(), standIn, objects).Admit(scc.Request{Namespace: namespace, Template: blank}).Contexts
}

// sentFields is the fields that the pod's creator sent. The server records them
// before admission, so they tell an assigned ID even after the project's range has changed.
type sentFields string

func sentFieldsOf(pod *corev1.Pod) sentFields {
	var fields strings.Builder
	for _, entry := range pod.ManagedFields {
		if entry.Subresource == "" && entry.FieldsV1 != nil {
			text, _ := entry.FieldsV1.MarshalJSON() // it is JSON already
			fields.Write(text)
		}
	}
	return sentFields(fields.String())
}

func (w sentFields) lacks(field string) bool {
	return strings.Contains(string(w), `"f:containers"`) && !strings.Contains(string(w), `"f:`+field+`"`)
}

// unset clears a field that holds what admission fills in, or that admission fills in and the creator did not send.
func unset[T any](field *T, filled T, unsent bool) {
	if !reflect.ValueOf(filled).IsZero() && (unsent || reflect.DeepEqual(*field, filled)) {
		*field = *new(T)
	}
}

func strip(template *corev1.PodTemplateSpec, filled scc.Contexts, sent sentFields) {
	delete(template.Annotations, securityv1.ValidatedSCCAnnotation)
	if pod := template.Spec.SecurityContext; pod != nil {
		unset(&pod.FSGroup, filled.Pod.FSGroup, sent.lacks("fsGroup"))
		unset(&pod.SupplementalGroups, filled.Pod.SupplementalGroups, sent.lacks("supplementalGroups"))
		unset(&pod.SELinuxOptions, filled.Pod.SELinuxOptions, sent.lacks("seLinuxOptions"))
		if unset(&pod.SeccompProfile, filled.Pod.SeccompProfile, false); pod.SeccompProfile == nil {
			dropAnnotation(&template.ObjectMeta, corev1.SeccompPodAnnotationKey, filled.Pod.SeccompProfile)
		}
	}
	given := filled.Containers[0]
	for _, c := range facts.Containers(&template.Spec) {
		own := c.SecurityContext
		if own == nil {
			continue
		}
		unset(&own.RunAsUser, given.RunAsUser, sent.lacks("runAsUser"))
		unset(&own.RunAsNonRoot, given.RunAsNonRoot, false)
		unset(&own.AllowPrivilegeEscalation, given.AllowPrivilegeEscalation, false)
		unset(&own.ReadOnlyRootFilesystem, given.ReadOnlyRootFilesystem, false)
		unset(&own.SELinuxOptions, filled.Pod.SELinuxOptions, sent.lacks("seLinuxOptions"))
		if own.Capabilities != nil && given.Capabilities != nil {
			own.Capabilities.Add = without(own.Capabilities.Add, given.Capabilities.Add)
			own.Capabilities.Drop = without(own.Capabilities.Drop, given.Capabilities.Drop)
		}
	}
}

// dropAnnotation removes the old spelling of a seccomp profile that admission filled in.
func dropAnnotation(meta *metav1.ObjectMeta, key string, filled *corev1.SeccompProfile) {
	if filled != nil && meta.Annotations[key] == scc.ProfileName(filled) {
		delete(meta.Annotations, key)
	}
}

func without(list, filled []corev1.Capability) []corev1.Capability {
	return slices.DeleteFunc(list, func(name corev1.Capability) bool { return slices.Contains(filled, name) })
}
