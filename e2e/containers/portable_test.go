//go:build e2e

package containers

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
)

// TestFixesLeaveKubernetesWorking gives each runtime case its default fix, and runs
// it as the cluster being left would. It must work as it did, with no more root than it had.
func TestFixesLeaveKubernetesWorking(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	eachCase(t, "unharmed", 0.5, func(p *project, name string) string {
		original := &project{T: p.T, dir: p.TempDir(), env: p.env}
		p.check(os.CopyFS(original.dir, os.DirFS(p.dir)))
		if fix := rig.Run(p, p.plugin("fix", "--write", "pod.json", p.caseImage(name), p.caseDockerfile())); fix.Status == 2 {
			p.Fatalf("fix could not run: %s", fix.Stderr)
		}
		if p.hasTheFilesOf(original) {
			p.Skip("fix changes no file that plain Kubernetes reads")
		}
		after := p.runOnKubernetes("after")
		if after.problem == "" && !after.root() && !after.onlyRoot {
			return "unharmed"
		}
		before := original.runOnKubernetes("before")
		harm := harmOf(before, after)
		switch {
		case harm != "":
			p.Errorf("the fix leaves it %s: %s", harm, after.problem)
			return harm
		case after.problem != "":
			p.Logf("before: %s\nafter: %s", before.problem, after.problem)
			return "failing before and after"
		}
		return "unharmed"
	})
}

func harmOf(before, after plainRun) string {
	switch {
	case after.root() && !before.root(), after.onlyRoot && before.problem == "" && !before.onlyRoot:
		return "newly root"
	case after.problem != "" && before.problem == "":
		return "broken"
	}
	return ""
}

// TestHarmIsSeen shows that the test above can fail.
func TestHarmIsSeen(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	for want, edit := range map[string]string{"newly root": "USER 0\n", "broken": "USER 12345\n"} {
		t.Run(want, func(t *testing.T) {
			p := newProject(t, filepath.Join(rig.Root(), "fixtures/runtime/shell-report-job"))
			p.write("pod.json", plainPod)
			before := p.runOnKubernetes("before")
			dockerfile, err := os.ReadFile(filepath.Join(p.dir, "Dockerfile"))
			p.check(err)
			p.write("Dockerfile", string(dockerfile)+edit)
			if after := p.runOnKubernetes("after"); harmOf(before, after) != want {
				t.Errorf("from %+v to %+v is not %s", before, after, want)
			}
		})
	}
}

// hasTheFilesOf ignores new files, such as an overlay that only OpenShift reads.
func (p *project) hasTheFilesOf(original *project) bool {
	same := true
	p.check(fs.WalkDir(os.DirFS(original.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		was, err := os.ReadFile(filepath.Join(original.dir, name))
		now, _ := os.ReadFile(filepath.Join(p.dir, name)) // a file that is gone differs
		same = same && bytes.Equal(was, now)
		return err
	}))
	return same
}
