package scan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/result"
)

// Coverage returns all that the scan met and does not judge, besides the Inventory's Problems.
func (s *Scan) Coverage() result.Coverage {
	var coverage result.Coverage
	coverage.Add(s.Inventory.Coverage)
	for _, subject := range s.Subjects {
		w := subject.Workload
		if w.Kind == "Pod" && w.Origin.Locate(nil).File == "" { // a running pod has its sidecars already
			continue
		}
		var project metav1.ObjectMeta
		if namespace := subject.World.Policy.Namespace(w.Namespace); namespace != nil {
			project = namespace.ObjectMeta
		}
		if names := injectorsOf(w.Template.ObjectMeta, project); len(names) > 0 {
			coverage.NotJudged = append(coverage.NotJudged, result.NotJudged{
				Check: result.CheckSidecar, Subject: w.String(), Namespace: w.Namespace, Source: w.Origin.Locate(nil), Terms: w.Terms,
				Reason: strings.Join(names, " and ") + " will add containers to its pods, which may need more than its own",
				Settle: "scan the manifest with them injected, as `istioctl kube-inject` or `oc create --dry-run=server` prints it",
			})
		}
	}
	return coverage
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

func injectorsOf(pod, namespace metav1.ObjectMeta) (names []string) {
	for _, i := range injectors {
		on, said := i.askedBy(pod)
		if !said {
			on, _ = i.askedBy(namespace)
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
