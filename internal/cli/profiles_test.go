package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

const afterTheExample = `
# The config file can name a directory of profiles, and the fix is judged with them.
mkdir team/profiles
mv ledger.yaml team/profiles/ledger.yaml
sccfit 1 scan oci:ledger --config team/.sccfit.yaml -o text -o json=report.json
stdout 'fix  open /srv/books to group 0'
valid-report report.json

# A variable that may come from outside the scan makes the default only a risk.
sccfit 1 scan pod.yaml --image ledger=oci:ledger --profiles team/profiles --fail-on at-risk
stdout 'AT-RISK  Pod/ledger'
stdout 'ConfigMap/outside is not in the scan, and may set LEDGER_DIR'

sccfit 2 scan oci:ledger --profiles bad.yaml
stderr '--profiles: bad.yaml:5: a port is from 1 to 65535'

-- ledger.image --
cmd /opt/ledger/bin/ledger
program /opt/ledger/bin/ledger
dir /srv/books
-- team/.sccfit.yaml --
version: 1
profiles: [profiles]
-- pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: ledger}, spec: {containers: [{name: app, image: ledger, envFrom: [{configMapRef: {name: outside}}]}]}}
-- bad.yaml --
version: 1
profiles:
- name: ledger
  programs: ledger
  needs: [{listen: {port: 99999}}]
-- ledger.yaml --
`

// TestTheManualsProfile runs the example of docs/profiles.md, and looks for each line that the page shows.
func TestTheManualsProfile(t *testing.T) {
	page, err := os.ReadFile(checkout.Path("docs", "profiles.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```(?:console\n\\$ oc sccfit ([^\n]*)|yaml)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) != 3 {
		t.Fatalf("want a scan, a profile and a scan, and found %d blocks", len(blocks))
	}
	var script strings.Builder
	script.WriteString("image ledger.image ledger\n")
	for status, run := range [][]string{blocks[0], blocks[2]} {
		script.WriteString("sccfit " + strconv.Itoa(status) + " " + run[1] + "\n")
		for line := range strings.Lines(run[2]) {
			script.WriteString("stdout '^" + regexp.QuoteMeta(strings.TrimSuffix(line, "\n")) + "'\n")
		}
	}
	params := scriptParams()
	params.Files = []string{filepath.Join(t.TempDir(), "profiles.txtar")}
	if err := os.WriteFile(params.Files[0], []byte(script.String()+afterTheExample+blocks[1][2]), 0o644); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
