package inject

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/scc"
)

func describe(pod *corev1.PodTemplateSpec, namespace metav1.ObjectMeta, installed Installation) string {
	known, words := Into(pod, []metav1.ObjectMeta{namespace}, Installations{Istio: installed, Linkerd: installed, Vault: installed})
	for _, injector := range known {
		containers, err := injector.Containers(pod, scc.Allocation{UIDs: scc.Range{Min: 5000, Max: 5999}})
		if err != nil {
			return "refused"
		}
		for _, c := range containers {
			if context := c.SecurityContext; context != nil {
				c.Name += fmt.Sprint(":", *context.RunAsUser)
				if context.Capabilities != nil && len(context.Capabilities.Add) > 0 {
					c.Name += fmt.Sprint(context.Capabilities.Add)
				}
				if context.Privileged != nil {
					c.Name += "privileged"
				}
			}
			words = append(words, c.Name)
		}
	}
	return strings.Join(words, " ")
}

func TestWhatIsInjected(t *testing.T) {
	const (
		mesh    = "labels: {istio-injection: enabled}"
		istio   = "istio-validation:5999 istio-proxy:5999"
		linkerd = "annotations: {linkerd.io/inject: enabled}"
		vault   = "annotations: {vault.hashicorp.com/agent-inject: 'true', vault.hashicorp.com/agent-"
	)
	for _, test := range []struct {
		namespace, metadata, spec string
		installed                 Installation
		want                      string
	}{
		{},
		{namespace: mesh, want: istio},
		{namespace: "labels: {istio.io/rev: canary}", want: istio},
		{metadata: "labels: {istio.io/rev: canary}", want: istio},
		{metadata: "annotations: {sidecar.istio.io/inject: 'true'}", want: istio},
		{namespace: "labels: {istio-injection: disabled}", metadata: "labels: {sidecar.istio.io/inject: 'true'}"},
		{namespace: mesh, metadata: "labels: {sidecar.istio.io/inject: 'false'}, annotations: {sidecar.istio.io/inject: 'true'}"},
		{namespace: mesh, metadata: "annotations: {sidecar.istio.io/status: '{}'}"},
		{namespace: mesh, spec: "hostNetwork: true"},
		{namespace: "labels: {istio.io/dataplane-mode: ambient}"},
		{namespace: mesh, installed: Installation{CNI: No}, want: "istio-init:0[NET_ADMIN NET_RAW] istio-proxy:5999"},
		{namespace: mesh, metadata: "annotations: {sidecar.istio.io/interceptionMode: TPROXY}", want: "istio-validation:1337 istio-proxy:0[NET_ADMIN]"},
		{namespace: mesh, metadata: "annotations: {sidecar.istio.io/interceptionMode: NONE}", want: "istio-proxy:5999"},
		{namespace: mesh, metadata: "annotations: {sidecar.istio.io/capNetBindService: 'true'}", want: "istio-validation:5999 istio-proxy:0[NET_BIND_SERVICE]"},
		{namespace: mesh, metadata: "annotations: {inject.istio.io/templates: gateway}", spec: "containers: [{name: istio-proxy}]"},
		{namespace: mesh, metadata: "annotations: {inject.istio.io/templates: 'sidecar, spire'}", want: "Istio"},
		{namespace: linkerd, want: "linkerd-network-validator:65534 linkerd-proxy:2102"},
		{namespace: linkerd, metadata: "annotations: {linkerd.io/inject: disabled}"},
		{namespace: "annotations: {config.linkerd.io/proxy-uid: '5001'}", metadata: linkerd, installed: Installation{SetsIDs: No}, want: "linkerd-network-validator linkerd-proxy:5001"},
		{
			namespace: linkerd, metadata: "annotations: {config.linkerd.io/close-wait-timeout: 1h}", installed: Installation{CNI: No},
			want: "linkerd-init:65534[NET_ADMIN NET_RAW]privileged linkerd-proxy:2102",
		},
		{metadata: vault + "pre-populate-only: 'true'}", want: "vault-agent-init:100"},
		{metadata: vault + "pre-populate: 'false'}", installed: Installation{SetsIDs: No}, want: "vault-agent"},
		{metadata: vault + "run-as-user: '7'}", installed: Installation{SetsIDs: No}, want: "vault-agent-init:7 vault-agent:7"},
		{metadata: vault + "set-security-context: 'false'}", want: "vault-agent-init vault-agent"},
		{metadata: vault + "run-as-same-user: 'true'}", spec: "containers: [{securityContext: {runAsUser: 9}}]", want: "vault-agent-init:9 vault-agent:9"},
		{metadata: vault + "run-as-same-user: 'true'}", spec: "containers: [{name: a}]", want: "refused"},
		{metadata: vault + "inject-status: injected}"},
		{metadata: "annotations: {dapr.io/enabled: 'true'}", want: "Dapr"},
	} {
		var given struct {
			Namespace metav1.ObjectMeta
			Pod       corev1.PodTemplateSpec
		}
		text := fmt.Sprintf("{namespace: {%s}, pod: {metadata: {%s}, spec: {%s}}}", test.namespace, test.metadata, test.spec)
		if err := yaml.Unmarshal([]byte(text), &given); err != nil {
			t.Fatal(text, err)
		}
		if got := describe(&given.Pod, given.Namespace, test.installed); got != test.want {
			t.Errorf("%s: got %q, want %q", text, got, test.want)
		}
	}
}
