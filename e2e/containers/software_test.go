//go:build e2e

package containers

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"

	"github.com/sccfit/sccfit/internal/result"
)

// TestFixRepairsRealSoftware builds each application, sees it fail, applies the
// fix that reading alone proposes, rebuilds it, and sees it pass its own probe.
func TestFixRepairsRealSoftware(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	for _, tt := range []struct {
		name    string
		verdict result.Verdict
		log     string // of the run that fails
	}{
		{"postgres", result.Fails, "chown: changing ownership of '/var/lib/postgresql/data': Operation not permitted"},
		{"node", result.Rejected, ""},
		{"nginx", result.Fails, "(13: Permission denied)"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p, image := newProject(t, "testdata/"+tt.name), "localhost/sccfit-e2e/"+tt.name+":latest"
			build := func() []string { return []string{"deployment.yaml", "--image=" + image + "=" + p.buildArchive(image)} }

			targets := build()
			before := p.judged(1, slices.Concat([]string{"verify"}, targets)...)
			if before.Verdict != tt.verdict || tt.log != "" && !strings.Contains(strings.Join(before.Trial.Runs[0].Log, "\n"), tt.log) {
				t.Fatalf("before the fix it is %s, want %s with %q in its log\n%+v", before.Verdict, tt.verdict, tt.log, before.Trial)
			}

			t.Log(p.sccfit(0, slices.Concat([]string{"fix", "--write", "--in-place", "--dockerfile=" + image + "=Dockerfile"}, targets)...).Stdout)

			after := p.judged(0, slices.Concat([]string{"verify", "--timeout=3m"}, build())...)
			p.wantWorking(after)
			if run := mainRun(after); !strings.HasPrefix(run.Detail, "passes its probe") {
				t.Errorf("after the fix it %s", run.Detail)
			}
		})
	}
}
