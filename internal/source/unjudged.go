package source

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// operatorKinds make pods even where they name no image, by API group.
var operatorKinds = map[string][]string{
	"monitoring.coreos.com":             {"Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"},
	"kafka.strimzi.io":                  {"Kafka", "KafkaConnect", "KafkaBridge", "KafkaMirrorMaker2"},
	"postgresql.cnpg.io":                {"Cluster", "Pooler"},
	"postgres-operator.crunchydata.com": {"PostgresCluster"},
	"acid.zalan.do":                     {"postgresql"},
	"elasticsearch.k8s.elastic.co":      {"Elasticsearch"},
	"kibana.k8s.elastic.co":             {"Kibana"},
	"rabbitmq.com":                      {"RabbitmqCluster"},
	"mongodbcommunity.mongodb.com":      {"MongoDBCommunity"},
	"k8s.keycloak.org":                  {"Keycloak"},
	"grafana.integreatly.org":           {"Grafana"},
	"opentelemetry.io":                  {"OpenTelemetryCollector"},
	"kubevirt.io":                       {"VirtualMachine", "VirtualMachineInstance"},
	"tekton.dev":                        {"PipelineRun", "TaskRun"},
	argoGroup:                           {"ArgoCD", "Rollout", "Workflow", "CronWorkflow"},
}

// noteUnjudged says so where an object that is no workload will lead to pods.
func (inv *Inventory) noteUnjudged(o object) {
	switch group := o.group(); {
	case o.is("ApplicationSet", argoGroup), o.is("HelmRelease", "helm.toolkit.fluxcd.io"):
		inv.note(o, o.node, "sccfit does not render this kind, so what it deploys is judged only where that is among the targets too")
	case !strings.Contains(group, "."):
		inv.checkKind(o)
	case workload.KindNamed(o.kind).Groups != nil && o.node.Get("spec", "template") != nil && isPlatformGroup(group):
		inv.checkKind(o)
	case strings.HasSuffix(group, ".k8s.io"):
	case slices.Contains(operatorKinds[group], o.kind), describesPods(o.node.Get("spec")):
		inv.note(o, o.node, "an operator makes its pods, so they are not judged; scan them in a cluster once they exist")
	}
}

// isPlatformGroup reports whether an API group is Kubernetes's or OpenShift's own, and so no operator's.
func isPlatformGroup(group string) bool {
	return strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".openshift.io")
}

// checkKind catches a slip in a workload's apiVersion or kind, which would hide it.
func (inv *Inventory) checkKind(o object) {
	var names []string
	for _, kind := range workload.Kinds {
		names = append(names, kind.Name)
	}
	if meant := closest(o.kind, names); meant != "" {
		inv.problem(o, o.node, "%s has no kind %s: did you mean %s in %s?",
			o.apiVersion, o.kind, meant, workload.KindNamed(meant).APIVersion())
	} else if describesPods(o.node.Get("spec")) {
		inv.problem(o, o.node, "%s has no kind %q that makes pods", o.apiVersion, o.kind)
	}
}

func describesPods(spec *document.Node) (found bool) {
	spec.Walk(func(node *document.Node) {
		found = found || !node.IsEmpty() && slices.Contains([]string{"image", "containers", "podTemplate", "securityContext"}, node.Key)
	})
	return found
}

// injectors are the webhooks that add containers, by the start of the label or annotation that asks for it.
var injectors = []struct{ key, name string }{
	{"sidecar.istio.io/inject", "Istio"},
	{"istio-injection", "Istio"},
	{"istio.io/rev", "Istio"},
	{"linkerd.io/inject", "Linkerd"},
	{"kuma.io/sidecar-injection", "Kuma"},
	{"consul.hashicorp.com/connect-inject", "Consul"},
	{"vault.hashicorp.com/agent-inject", "Vault"},
	{"dapr.io/enabled", "Dapr"},
	{"sidecar.opentelemetry.io/inject", "OpenTelemetry"},
	{"instrumentation.opentelemetry.io/inject-", "OpenTelemetry"},
}

// noteInjection looks at the metadata of a pod template or a namespace.
func (inv *Inventory) noteInjection(o object, holder *document.Node) {
	if o.live && o.kind == "Pod" {
		return // it has its sidecars already
	}
	for _, mark := range append(holder.All("metadata", "labels"), holder.All("metadata", "annotations")...) {
		for _, injector := range injectors {
			asks := mark.Key == injector.key || strings.HasSuffix(injector.key, "-") && strings.HasPrefix(mark.Key, injector.key)
			if asks && mark.Value != "false" && mark.Value != "disabled" {
				inv.note(o, mark, "%s adds containers to its pods, which are not judged and may need more than the pod's own", injector.name)
				return
			}
		}
	}
}
