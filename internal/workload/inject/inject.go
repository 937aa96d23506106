// Package inject predicts the containers that webhooks add to a pod, from each injector's own defaults.
package inject

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/scc"
)

// The injectors whose containers are known.
const (
	Istio   = "Istio"
	Linkerd = "Linkerd"
	Vault   = "Vault"
)

// Answer is what a scan shows of a setting.
type Answer int8

// The answers.
const (
	NotShown Answer = iota
	Yes
	No
	Both // it has installations that differ
)

// AnswerOf turns a setting that was seen into an answer.
func AnswerOf(on bool) Answer {
	if on {
		return Yes
	}
	return No
}

// Installation is what a scan shows of how an injector is set up.
type Installation struct {
	CNI Answer // a mesh's CNI plugin redirects traffic, so that no init container has to
	// SetsIDs is No where Vault's agent, or Linkerd's network validator, gets no security context.
	SetsIDs Answer
	UID     *int64 // of the proxy or the agent, if it is not the default
}

// Installations has one for each injector, by its name.
type Installations map[string]Installation

// With returns what is known after more has been seen.
func (all Installations) With(name string, more Installation) Installations {
	if all == nil {
		all = Installations{}
	}
	known := all[name]
	if known.CNI, known.SetsIDs = known.CNI|more.CNI, known.SetsIDs|more.SetsIDs; more.UID != nil {
		known.UID = more.UID
	}
	all[name] = known
	return all
}

// Injector is a webhook that will add containers to a workload's pods.
type Injector struct {
	Name string
	Installation
	Seen      []corev1.Container // what it has added to a real pod, which outranks what is known of it
	inherited map[string]string  // the annotations of the pod's namespace
}

// webhook is how an injector is asked, and what it then does.
type webhook struct {
	name  string
	asked func(pod *corev1.PodTemplateSpec, namespace metav1.ObjectMeta) bool
	// adds is nil where the containers are not known.
	adds func(Injector, *corev1.PodTemplateSpec, scc.Allocation) ([]corev1.Container, error)
	// custom reports whether the pod asks for other containers than those.
	custom func(*corev1.PodTemplateSpec) bool
}

var webhooks = []webhook{
	{Istio, istioAsked, istioContainers, istioCustom},
	{Linkerd, linkerdAsked, linkerdContainers, nil},
	{Vault, vaultAsked, vaultContainers, vaultCustom},
	{name: "Kuma", asked: marked("kuma.io/sidecar-injection", "kuma.io/sidecar-injected")},
	{name: "Consul", asked: marked("consul.hashicorp.com/connect-inject", "consul.hashicorp.com/connect-inject-status")},
	{name: "Dapr", asked: marked("dapr.io/enabled", "")},
	{name: "App Mesh", asked: marked("appmesh.k8s.aws/sidecarInjectorWebhook", "")},
	{name: "Jaeger", asked: marked("sidecar.jaegertracing.io/inject", "")},
	{name: "OpenTelemetry", asked: marked("sidecar.opentelemetry.io/inject", "")},
	{name: "the OpenTelemetry operator", asked: marked("instrumentation.opentelemetry.io/inject-", "")},
}

// Into returns the injectors that add known containers to a pod, and the names of those that add others. A namespace
// may be defined several times: whichever is applied last, the labels of the others stay.
func Into(pod *corev1.PodTemplateSpec, namespaces []metav1.ObjectMeta, installed Installations) (known []Injector, others []string) {
	if len(namespaces) == 0 {
		namespaces = []metav1.ObjectMeta{{}}
	}
	for _, hook := range webhooks {
		switch i := slices.IndexFunc(namespaces, func(namespace metav1.ObjectMeta) bool { return hook.asked(pod, namespace) }); {
		case i < 0:
		case hook.adds == nil, hook.custom != nil && hook.custom(pod):
			others = append(others, hook.name)
		default:
			known = append(known, Injector{Name: hook.name, Installation: installed[hook.name], inherited: namespaces[i].Annotations})
		}
	}
	return known, others
}

// Containers returns those that the injector adds to a pod, or why it refuses the pod.
func (i Injector) Containers(pod *corev1.PodTemplateSpec, project scc.Allocation) ([]corev1.Container, error) {
	if len(i.Seen) > 0 {
		return (&corev1.PodSpec{Containers: i.Seen}).DeepCopy().Containers, nil
	}
	hook := webhooks[slices.IndexFunc(webhooks, func(hook webhook) bool { return hook.name == i.Name })]
	return hook.adds(i, pod, project)
}

// WithSeen gives each injector its own containers from a real pod. The rest go to one that has no name.
func WithSeen(injectors []Injector, seen []corev1.Container) []Injector {
	for _, c := range seen {
		i := slices.IndexFunc(injectors, func(injector Injector) bool { return injector.Name == Of(c.Name) })
		if i < 0 {
			i, injectors = len(injectors), append(injectors, Injector{Name: Of(c.Name), Installation: Installation{CNI: Yes}})
		}
		injectors[i].Seen = append(injectors[i].Seen, c)
	}
	return injectors
}

// Of returns the name of the injector that adds a container.
func Of(container string) string {
	for _, name := range []string{Istio, Linkerd, Vault} {
		if strings.HasPrefix(container, strings.ToLower(name)+"-") {
			return name
		}
	}
	return ""
}

// AssumesCNI reports whether the pod was judged with a mesh's CNI plugin, though nothing shows that it has one.
func (i Injector) AssumesCNI(added []corev1.Container) bool {
	return i.CNI != Yes && slices.ContainsFunc(added, func(c corev1.Container) bool {
		return Of(c.Name) == i.Name && (c.Name == istioValidation || c.Name == linkerdValidator)
	})
}

// marked is the test for a label or annotation, a pod's before its namespace's. One that ends in - is a prefix.
// done is the annotation of a pod that has the containers already.
func marked(mark, done string) func(*corev1.PodTemplateSpec, metav1.ObjectMeta) bool {
	asks := func(meta metav1.ObjectMeta) (on, said bool) {
		for _, marks := range []map[string]string{meta.Labels, meta.Annotations} {
			for key, value := range marks {
				if key == mark || strings.HasSuffix(mark, "-") && strings.HasPrefix(key, mark) {
					on, said = on || !slices.Contains([]string{"false", "disabled"}, strings.ToLower(value)), true
				}
			}
		}
		return on, said
	}
	return func(pod *corev1.PodTemplateSpec, namespace metav1.ObjectMeta) bool {
		on, said := asks(pod.ObjectMeta)
		if !said {
			on, _ = asks(namespace)
		}
		return on && !metav1.HasAnnotation(pod.ObjectMeta, done)
	}
}

func containerNamed(pod *corev1.PodTemplateSpec, name string) *corev1.Container {
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		if i := slices.IndexFunc(list, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
			return &list[i]
		}
	}
	return nil
}

// confined is a container that runs as a UID with no capability but those given. A nil group is left to the image.
func confined(name string, uid int64, gid *int64, add ...corev1.Capability) corev1.Container {
	return corev1.Container{Name: name, SecurityContext: &corev1.SecurityContext{
		RunAsUser: &uid, RunAsGroup: gid, RunAsNonRoot: new(uid != 0), AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities: &corev1.Capabilities{Add: add, Drop: []corev1.Capability{"ALL"}},
	}}
}

// Observe takes what the UIDs of a running pod's containers show of the installation.
func (i *Injector) Observe(uids map[string]int64) {
	for name, uid := range uids {
		switch {
		case Of(name) != i.Name:
		case name == istioValidation, name == linkerdValidator:
			i.CNI = Yes
		case name == "istio-init", name == "linkerd-init":
			i.CNI = No
		case i.Name == Vault && uid > math.MaxUint16: // admission gave it that
			i.SetsIDs = No
		}
	}
}

// Advice says how to have an injected container admitted with the least privilege.
func Advice(container string) string {
	switch container {
	case "istio-init", "linkerd-init":
		return "install " + Of(container) + " with its CNI plugin, which does this container's work on the node; a grant would give every container of the account NET_ADMIN"
	case istioProxy, istioValidation:
		return "it takes the last UID of the project's range, unless interceptionMode: TPROXY or capNetBindService makes it root; take that annotation out"
	case "vault-agent", "vault-agent-init":
		return "set " + VaultSetsContext + `: "false" on the pod, or install the injector with global.openshift=true`
	}
	if Of(container) != Linkerd {
		return "change the settings of the webhook that adds it"
	}
	return "grant nonroot-v2, or install Linkerd with networkValidator.enableSecurityContext=false and set config.linkerd.io/proxy-uid within the project's range"
}
