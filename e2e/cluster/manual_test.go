//go:build e2e

package cluster_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestManual runs the commands of the README and of every page, with the demo
// in a cluster and in a registry. The page of verify needs an engine, and is run in ../containers.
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
	env := append(openShift.environment(), "CONTAINERS_REGISTRIES_CONF="+openShift.write("registries.conf", demoRegistry(t)))
	snapshot := rig.Must(t, openShift.oc("sccfit", "snapshot"))
	check(t, os.MkdirAll(openShift.path(".local/bin"), 0o755))

	pages, _ := filepath.Glob(checkout.Path("docs", "*.md")) // the pattern is sound
	for _, page := range append(pages, checkout.Path("README.md")) {
		if filepath.Base(page) == "verify.md" {
			continue
		}
		dir := t.TempDir()
		rig.Must(t, exec.Command("cp", "-R", checkout.Path("completion"), checkout.Path("bin"), deploy, dir))
		check(t, os.Remove(dir+"/deploy/payments.yaml")) // its registry is not on loopback
		check(t, os.CopyFS(dir+"/fixtures/demo", os.DirFS(filepath.Dir(deploy))))
		check(t, os.WriteFile(dir+"/prod.yaml", []byte(snapshot), 0o600))
		rig.Follow(t, page, dir, env)
	}
}

// demoRegistry serves the demo's images, and returns a registries.conf that sends registry.example to it.
func demoRegistry(t *testing.T) string {
	registry, host := testimage.NewRegistry(t), ""
	for name, image := range map[string]string{
		"redis:7": "redis", "postgres:17": "postgres", "shop/api:2.0": "python", "shop/web:1.4": "nginx", "shop/web:1.5": "nginx",
	} {
		text, err := os.ReadFile(checkout.Path("fixtures", "demo", "images", image+".image"))
		check(t, err)
		host, _, _ = strings.Cut(registry.Push(t, name, testimage.MustParse(t, string(text))), "/")
	}
	return fmt.Sprintf("[[registry]]\nprefix = 'registry.example'\nlocation = '%s'\n", host)
}
