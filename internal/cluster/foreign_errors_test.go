package cluster

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestWhoRefusedAPod(t *testing.T) {
	for _, c := range []struct {
		want   refuser
		reason string
	}{
		{sccAdmission, `unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount]`},
		{sccAdmission, `failed to retrieve the required SCC "custom": not found`},
		{podSecurity, `violates PodSecurity "restricted:latest": privileged`},
		{otherRefuser, `exceeded quota: pods, requested: pods=1`},
		{otherRefuser, `User "me" cannot create resource "pods" in API group "" in the namespace "shop"`},
		{otherRefuser, `admission webhook "policy.example" denied the request: pin a security context constraint`},
	} {
		err := apierrors.NewForbidden(schema.GroupResource{Resource: "pods"}, "sccfit-dry-run-x", errors.New(c.reason))
		if got := refuserOf(err); got != c.want || refusalReason(err) != c.reason {
			t.Errorf("%s: refused by %d for %q, want %d", c.reason, got, refusalReason(err), c.want)
		}
	}
	if got := refuserOf(errors.New("violates PodSecurity")); got != notRefused {
		t.Errorf("an error that is no refusal was refused by %d", got)
	}
}

// The error here is client-go's own, so an upgrade that rewords it is noticed.
func TestAMissingCredentialPluginIsNamed(t *testing.T) {
	server := httptest.NewTLSServer(answers{})
	defer server.Close()
	config := clientcmd.NewDefaultClientConfig(clientcmdapi.Config{}, &clientcmd.ConfigOverrides{
		ClusterInfo: clientcmdapi.Cluster{Server: server.URL, InsecureSkipTLSVerify: true},
		AuthInfo: clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			Command: "no-such-plugin", APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}},
	})
	_, err := Connect(t.Context(), Login{Config: config, Server: server.URL})
	if !strings.Contains(fmt.Sprint(err), "no-such-plugin, which the kubeconfig names, is not installed") {
		t.Errorf("got %v", err)
	}
}
