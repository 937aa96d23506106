//go:build e2e

package cluster_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/testkit/manual"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestManual has the demo, and a service that is crashing, in OpenShift. The context eks is the cluster being left.
func TestManual(t *testing.T) {
	t.Parallel()
	openShift, kubernetes := startServer(t), startServer(t)
	openShift.becomeOpenShift(pairedRelease)
	deploy := checkout.Path("fixtures", "demo", "deploy")
	for _, s := range []*server{openShift, kubernetes} {
		s.putAll(s.namespace("shop", 1000680000))
		s.putAll(s.account("shop", "default"))
		rig.Must(t, s.oc("apply", "-f", deploy+"/web.yaml", "-f", deploy+"/db.yaml"))
	}
	config, err := clientcmd.LoadFromFile(openShift.path("kubeconfig"))
	check(t, err)
	config.Clusters["eks"] = &clientcmdapi.Cluster{Server: kubernetes.config.Host, CertificateAuthority: kubernetes.config.CAFile}
	config.Contexts["eks"] = &clientcmdapi.Context{Cluster: "eks", AuthInfo: "root"}
	check(t, clientcmd.WriteToFile(*config, openShift.path("kubeconfig")))
	ledger := testimage.NewRegistry(t).Push(t, "shop/ledger:2.1", testimage.MustParse(t, ledgerImage))
	openShift.putAll(openShift.workload("Deployment", "ledger", ledger, "", ""))
	openShift.addNode().run("shop", "ledger", crashLoop, "open /srv/reports/index.db: permission denied\n")
	rig.Must(t, openShift.oc("label", "pod", "ledger", "app=a", "--overwrite"))

	// Each page has a home of its own, and a registry.
	env := slices.DeleteFunc(openShift.environment(), func(variable string) bool {
		return strings.HasPrefix(variable, "HOME=") || strings.HasPrefix(variable, "CONTAINERS_REGISTRIES_CONF=")
	})
	manual.Follow(t, manual.Reader{Setting: manual.Cluster, Env: env, Prelude: "cp -R fixtures/examples/portal/deploy ."})
}

const ledgerImage = "user 1000\nentrypoint /ledger\nlayer COPY --chown=1000:1000 . /\nprogram /ledger\ndir /srv/reports 1000:1000\nfile /srv/reports/opening.csv 1000:1000"
