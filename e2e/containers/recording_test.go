//go:build e2e

package containers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
)

func TestARecordingCatchesALateFailureInALaterBuild(t *testing.T) {
	p := newProject(t, "")
	const open = "expose 8080\nuser 0\ndir /srv/files 0775\ndir /var/cache/uploads 0775\n"
	upload := "--request=PUT /files/passport.pdf scan"
	p.sccfit(0, "verify", p.imageOf("uploads", open), upload, "--record=profiles.yaml", "--timeout=3m")
	recorded, err := os.ReadFile(filepath.Join(p.dir, "profiles.yaml"))
	p.check(err)
	if text := string(recorded); !strings.Contains(text, "{directory: /srv/files}") || strings.Contains(text, "passport") {
		t.Fatalf("want the directory, and not the upload's name:\n%s", text)
	}

	// The next build closes the directory. Only the recording shows that, and it needs no engine.
	rebuilt, engines := p.imageOf("uploads", strings.Replace(open, "/srv/files 0775", "/srv/files 0755", 1)), p.env
	p.env = append(p.env, "PATH=")
	p.sccfit(0, "scan", rebuilt)
	if caught := p.judged(3, "scan", rebuilt, "--profiles=profiles.yaml", "--uid-range=1000770000/10000"); caught.Findings[0].Path != "/srv/files" {
		t.Errorf("%+v", caught.Findings)
	}
	p.sccfit(0, "fix", rebuilt, "--profiles=profiles.yaml", "--amend=oci:fixed", "--write")
	if fixed := p.judged(0, "scan", "oci:fixed", "--profiles=profiles.yaml"); fixed.Verdict != result.Ready || fixed.Basis != result.Traced {
		t.Errorf("%s, %s; want ready, traced: %+v", fixed.Verdict, fixed.Basis, fixed.BlindSpots)
	}

	// Real runs agree with both replays. The need is fatal from now on.
	p.env = engines
	p.wantWorking(p.judged(0, "verify", "oci:fixed", upload, "--timeout=3m"))
	p.sccfit(1, "verify", rebuilt, upload, "--record=failed.yaml", "--timeout=3m")
	p.sccfit(1, "scan", rebuilt, "--profiles=failed.yaml")
	p.sccfit(0, "scan", "oci:fixed", "--profiles=failed.yaml")
}
