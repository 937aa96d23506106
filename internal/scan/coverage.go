package scan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// Coverage returns all that the scan met and does not judge, besides the Inventory's Problems.
func (s *Scan) Coverage() result.Coverage {
	var coverage result.Coverage
	coverage.Add(s.Inventory.Coverage)
	namespaces := s.injectedNamespaces()
	for _, subject := range s.Subjects {
		w := subject.Workload
		if w.Kind == "Pod" && w.Origin.Locate(nil).File == "" { // a running pod has its sidecars already
			continue
		}
		var projects []metav1.ObjectMeta
		if namespace := subject.Inputs.Policy.Namespace(w.Namespace); namespace != nil {
			projects = append(projects, namespace.ObjectMeta)
		}
		for _, d := range namespaces[w.Namespace] { // whichever is applied last, the labels of the others stay
			if at := w.Origin.Locate(nil); !workload.OtherEnvironments(d.Source().Place(), at.Place()) {
				projects = append(projects, d.Policy().Namespaces[0].ObjectMeta)
			}
		}
		if names := injectorsOf(w.Template.ObjectMeta, projects); len(names) > 0 {
			coverage.NotJudged = append(coverage.NotJudged, result.NotJudged{
				Check: result.CheckSidecar, Subject: w.String(), Namespace: w.Namespace, Source: w.Origin.Locate(nil), Terms: w.Terms,
				Reason: strings.Join(names, " and ") + " will add containers to its pods, which may need more than its own",
				Settle: "scan the manifest with them injected, as `istioctl kube-inject` or `oc create --dry-run=server` prints it",
			})
		}
	}
	return coverage
}

// injectedNamespaces returns each definition of a namespace that asks for an injector, by its name.
func (s *Scan) injectedNamespaces() map[string][]*source.Definition {
	all := map[string][]*source.Definition{}
	for _, scope := range s.scopes {
		for _, d := range scope.Definitions {
			for _, namespace := range d.Policy().Namespaces {
				if len(injectorsOf(metav1.ObjectMeta{}, []metav1.ObjectMeta{namespace.ObjectMeta})) > 0 && !slices.Contains(all[d.Name], d) {
					all[d.Name] = append(all[d.Name], d)
				}
			}
		}
	}
	return all
}

// injector is a webhook that adds containers to a pod.
type injector struct {
	name string
	asks []string // the labels and annotations that turn it on, a pod's before a namespace's; one that ends in - is a prefix
	done string   // the annotation of a pod that has them already
}

var injectors = []injector{
	{"Istio", []string{"sidecar.istio.io/inject", "istio-injection", "istio.io/rev"}, "sidecar.istio.io/status"},
	{"Linkerd", []string{"linkerd.io/inject"}, "linkerd.io/proxy-version"},
	{"Kuma", []string{"kuma.io/sidecar-injection"}, "kuma.io/sidecar-injected"},
	{"Consul", []string{"consul.hashicorp.com/connect-inject"}, "consul.hashicorp.com/connect-inject-status"},
	{"Vault", []string{"vault.hashicorp.com/agent-inject"}, "vault.hashicorp.com/agent-inject-status"},
	{"Dapr", []string{"dapr.io/enabled"}, ""},
	{"App Mesh", []string{"appmesh.k8s.aws/sidecarInjectorWebhook"}, ""},
	{"Jaeger", []string{"sidecar.jaegertracing.io/inject"}, ""},
	{"OpenTelemetry", []string{"sidecar.opentelemetry.io/inject"}, ""},
	{"the OpenTelemetry operator", []string{"instrumentation.opentelemetry.io/inject-"}, ""},
}

func injectorsOf(pod metav1.ObjectMeta, namespaces []metav1.ObjectMeta) (names []string) {
	for _, i := range injectors {
		on, said := i.askedBy(pod)
		if !said {
			on = slices.ContainsFunc(namespaces, func(namespace metav1.ObjectMeta) bool { asks, _ := i.askedBy(namespace); return asks })
		}
		if _, done := pod.Annotations[i.done]; on && !done {
			names = append(names, i.name)
		}
	}
	return names
}

func (i injector) askedBy(meta metav1.ObjectMeta) (on, said bool) {
	for _, ask := range i.asks {
		for _, marks := range []map[string]string{meta.Labels, meta.Annotations} {
			for key, value := range marks {
				if key == ask || strings.HasSuffix(ask, "-") && strings.HasPrefix(key, ask) {
					on, said = on || !slices.Contains([]string{"false", "disabled"}, strings.ToLower(value)), true
				}
			}
		}
		if said {
			break
		}
	}
	return on, said
}
