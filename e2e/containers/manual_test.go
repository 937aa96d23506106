//go:build e2e

package containers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

func TestManual(t *testing.T) {
	const image = "registry.example/shop/ledger:2.1"
	rig.Need(t, "oc")
	p := newIsolated(t, "testdata/ledger")
	p.compile("ledger")
	manifest, err := os.ReadFile(filepath.Join(p.dir, "deployment.yaml"))
	p.check(err)
	p.check(os.Mkdir(filepath.Join(p.dir, "deploy"), 0o755))
	p.write("deploy/ledger.yaml", strings.ReplaceAll(string(manifest), "localhost/sccfit-e2e/ledger:latest", image))
	p.write(".sccfit.yaml", "version: 1\noffline: true\nimage: {'"+image+"': '"+p.buildArchive(image)+"'}\n")
	path := "PATH=" + filepath.Dir(rig.Plugin(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	rig.Follow(t, checkout.Path("docs", "verify.md"), p.dir, append(p.command("oc").Env, path, "KUBECONFIG="+os.DevNull))
}
