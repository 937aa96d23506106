package fix

import (
	"os"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/scan"
)

const pods = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  securityContext: {runAsUser: 1001}
  containers: [{name: app, image: app}]
---
apiVersion: v1
kind: Pod
metadata: {name: other}
spec:
  hostPID: false
  containers: [{name: app, image: app}]
`

// Each row spoils what a correct plan would write.
func TestWriteHoldsTheFilesToWhatWasPromised(t *testing.T) {
	for _, spoil := range []struct{ old, new, want string }{
		{"", "", ""},
		{"{name: web}\nspec:\n", "{name: web}\nspec:\n  hostNetwork: true\n", "Pod/web is rejected after the change"},
		{"{name: web}", "{name: renamed}", "Pod/web is no longer among"},
		{"hostPID: false", "hostPID: true", "Pod/other was admitted, and is rejected"},
		{"hostPID: false", "hostPID: [", "pods.yaml"},
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("pods.yaml", []byte(pods), 0o644); err != nil {
			t.Fatal(err)
		}
		s, err := scan.Load(t.Context(), scan.Config{Targets: []string{"."}, NoImages: true})
		if err != nil {
			t.Fatal(err)
		}
		results, err := s.Judge(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, choices := Choose(s, results)
		changes, err := edit.Plan(choices, edit.Options{InPlace: true})
		if err != nil {
			t.Fatal(err)
		}
		changes.Files[0].After = []byte(strings.Replace(string(changes.Files[0].After), spoil.old, spoil.new, 1))
		broken, err := Write(t.Context(), s, changes)
		if err != nil || len(broken) != min(len(spoil.want), 1) || len(broken) > 0 && !strings.Contains(broken[0].Source.File+broken[0].Message, spoil.want) {
			t.Errorf("with %q: got %v, %v; want %q", spoil.new, broken, err, spoil.want)
		}
	}
}
