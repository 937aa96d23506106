package source

import (
	"strings"

	"github.com/sccfit/sccfit/internal/source/custom"
)

// podMakers make pods even where they describe none, by API group. Those whose pods can be told are in the package custom.
var podMakers = map[string][]string{
	"monitoring.coreos.com":        {"Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"},
	"operators.coreos.com":         {"Subscription", "CatalogSource"},
	"postgresql.cnpg.io":           {"Cluster", "Pooler"},
	"grafana.integreatly.org":      {"Grafana"},
	custom.TektonGroup:             {"CustomRun", "Run"},
	"operator.tekton.dev":          {"TektonConfig", "TektonDashboard", "TektonTrigger"},
	"install.istio.io":             {"IstioOperator"},
	"pkg.crossplane.io":            {"Provider", "Function"},
	"helm.crossplane.io":           {"Release"},
	"kubernetes.crossplane.io":     {"Object"},
	"metallb.io":                   {"MetalLB"},
	"sources.knative.dev":          {"ApiServerSource", "IntegrationSource"},
	"serving.kserve.io":            {"InferenceService"},
	"operator.external-secrets.io": {"OperatorConfig", "ExternalSecretsConfig"},
	"operator.gatekeeper.sh":       {"Gatekeeper"},
	"policies.kubewarden.io":       {"PolicyServer"},
	"infra.contrib.fluxcd.io":      {"Terraform"},
	"gateway.networking.k8s.io":    {"Gateway"},
	"gateway-operator.konghq.com":  {"DataPlane", "ControlPlane"},
	"kuma.io":                      {"MeshGatewayInstance"},
	"charts.nginx.org":             {"NginxIngress"},
	"tailscale.com":                {"Connector", "ProxyGroup"},
	"kubeflow.org":                 {"Notebook"},
	"nvidia.com":                   {"ClusterPolicy"},
	"kmm.sigs.x-k8s.io":            {"Module"},
	"agents.x-k8s.io":              {"Sandbox"},
	"operator.cluster.x-k8s.io":    {"CoreProvider", "InfrastructureProvider", "BootstrapProvider", "ControlPlaneProvider", "AddonProvider"},
	"metal3.io":                    {"Provisioning"},
	"compliance.openshift.io":      {"ScanSettingBinding"},
	"camel.apache.org":             {"KameletBinding"},
	argoGroup:                      {"ArgoCD"},
}

// patternGroups are API groups whose objects match or patch other pods, so that a security context in one is no pod's own.
var patternGroups = strings.Fields(`kyverno.io gatekeeper.sh kubewarden.io sigstore.dev fluxcd.io admissionregistration.k8s.io
	config.openshift.io security.openshift.io stackrox.io kubescape.io aquasecurity.github.io apiextensions.crossplane.io`)

// podlessGroups are API groups, each with those below it, that make no pod but for their podMakers.
// Some of them mention pods or images all the same, as a policy does.
var podlessGroups = strings.Fields(`k8s.io x-k8s.io k8s.aws cni.cncf.io gke.io cloud.google.com azure.com upbound.io crossplane.io
	authorization.openshift.io autoscaling.openshift.io build.openshift.io config.openshift.io console.openshift.io helm.openshift.io
	image.openshift.io machine.openshift.io machineconfiguration.openshift.io network.openshift.io oauth.openshift.io project.openshift.io
	quota.openshift.io route.openshift.io security.openshift.io template.openshift.io tuned.openshift.io user.openshift.io
	operators.coreos.com monitoring.coreos.com ovn.org metal3.io objectbucket.io velero.io
	cert-manager.io external-secrets.io bitnami.com secrets.hashicorp.com onepassword.com
	fluxcd.io flagger.app kargo.akuity.io keda.sh karpenter.sh
	istio.io linkerd.io kuma.io consul.hashicorp.com smi-spec.io appmesh.k8s.aws
	traefik.io traefik.containo.us projectcontour.io konghq.com getambassador.io k8s.nginx.org solo.io envoyproxy.io
	cilium.io projectcalico.org metallb.io kyverno.io gatekeeper.sh kubewarden.io sigstore.dev
	grafana.integreatly.org postgresql.cnpg.io sloth.slok.dev pyrra.dev
	triggers.tekton.dev serving.knative.dev eventing.knative.dev messaging.knative.dev flows.knative.dev sources.knative.dev`)

// toolGroups are the API groups of files that a tool reads, and that never reach a cluster.
var toolGroups = strings.Fields(`skaffold builtin config.k8s.io config.kubernetes.io backstage.io eksctl.io k3d.io ctlptl.dev
	kuttl.dev kudo.dev cli.kyverno.io chainsaw.kyverno.io kpt.dev deploy.cloud.google.com score.dev kustomize.config.k8s.io`)

// settingNames end the kinds that configure something, and do not run it: KafkaTopic, AuthPolicy, SealedSecret.
var settingNames = strings.Fields(`Policy Rule Rules Route Ingress Gateway Endpoint Record Zone Secret SecretStore Certificate Issuer Key Token
	Credential Credentials Config Configuration Setting Settings Profile Class Binding Role Permission Grant User Group Realm Client Account
	Topic Connector Queue Exchange Vhost Bucket Schema Dashboard Datasource Alert Monitor Probe Scrape Middleware Quota Flag Project Template Trigger
	PipelineResource`)
