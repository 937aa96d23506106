//go:build e2e

package containers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
)

// uploadsFiles are all root's, so that static analysis has nothing to go by.
const uploadsFiles = `expose 8080
	user 0
	dir /srv/files
	dir /srv/notes
	dir /srv/archive
	dir /var/cache/uploads`

func (p *project) wantDenial(judged result.Result, verdict result.Verdict, denial string, effect result.Effect) {
	p.Helper()
	found := slices.ContainsFunc(judged.Trial.Runs[0].Denials, func(d result.Denial) bool { return d.String() == denial && d.Effect == effect })
	if judged.Verdict != verdict || !found {
		p.Errorf("%s; want %s, with %q as %s\n%+v\n%+v", judged.Verdict, verdict, denial, effect, judged.Trial, judged.Findings)
	}
}

func (p *project) wantBlindSpot(judged result.Result, kind model.BlindSpotKind, says string) {
	p.Helper()
	if !slices.ContainsFunc(judged.Trial.BlindSpots, func(s result.BlindSpot) bool { return s.Kind == kind && strings.Contains(s.Reason, says) }) {
		p.Errorf("want the blind spot %s, with %q: %+v", kind, says, judged.Trial)
	}
}

func TestALateFailureIsFoundAndFixed(t *testing.T) {
	p := newIsolated(t, "")
	image := p.imageOf("uploads", uploadsFiles)
	p.write("smoke.http", "GET /healthz\n###\nPUT /files/a.txt\n\nminutes\n###\nPOST /notes/1\n\nmilk\n")

	quiet := p.judged(0, "verify", image)
	p.wantDenial(quiet, result.Ready, "uploads: openat /var/cache/uploads/index: EACCES", result.Harmless)
	p.wantBlindSpot(quiet, result.BlindNoTraffic, "only start-up")

	seen := p.judged(1, "verify", image, "--requests=smoke.http")
	p.wantDenial(seen, result.Fails, "uploads: openat /srv/files/a.txt: EACCES, during PUT /files/a.txt", result.Fatal)
	p.wantDenial(seen, result.Fails, "uploads: openat /srv/notes/1: EACCES, during POST /notes/1", result.Lost)

	fixed := p.sccfit(0, "fix", "--verify", image, "--requests=smoke.http", "--exec=/uploads rotate")
	for _, want := range []string{"/srv/files", "/srv/notes", "/srv/archive", "no grant, seen to work"} {
		if !strings.Contains(fixed.Stderr, want) {
			t.Errorf("no %q in:\n%s", want, fixed.Stderr)
		}
	}
	p.wantNothingLeft()
}

func TestASecondStartOnAClaim(t *testing.T) {
	p := newIsolated(t, "")
	image := "--image=vault=" + p.imageOf("vault", "")
	pod := func(context string) {
		p.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: vault}, spec: {restartPolicy: Never, securityContext: {`+context+`},
  volumes: [{name: d, persistentVolumeClaim: {claimName: d}}], containers: [{name: vault, image: vault, volumeMounts: [{name: d, mountPath: /data}]}]}}`)
	}
	pod("")
	judged := p.judged(1, "verify", "pod.yaml", image)
	if run := judged.Trial.Runs[0]; run.Outcome != result.Exited || run.SecondStart == nil || !strings.Contains(strings.Join(run.SecondStart.Log, "\n"), "not private") {
		t.Errorf("want the fsGroup to spoil the second start: %+v", run)
	}
	pod("fsGroupChangePolicy: OnRootMismatch")
	if run := p.judged(0, "verify", "pod.yaml", image).Trial.Runs[0]; run.SecondStart == nil || run.SecondStart.Outcome != result.Exited {
		t.Errorf("want the second start to work: %+v", run)
	}
	p.wantNothingLeft()
}

func TestTracingChangesNoVerdict(t *testing.T) {
	t.Parallel()
	t.Run("a program that must be the first process", func(t *testing.T) {
		p := newIsolated(t, "")
		judged := p.judged(0, "verify", p.imageOf("supervisor", ""))
		p.wantWorking(judged)
		p.wantBlindSpot(judged, result.BlindNotTraced, "differently under the tracer")
	})
	t.Run("a setuid program", func(t *testing.T) {
		p := newIsolated(t, "")
		p.write("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: stamper}, spec: {containers: [{name: stamper, image: stamper}]}}\n---\n"+testpod.Grant("anyuid"))
		judged := p.judged(0, "verify", "pod.yaml", "--image=stamper="+p.imageWithMode("stamper", "4755", "dir /srv"), "--max-privilege=root")
		p.wantBlindSpot(judged, result.BlindNotTraced, "setuid")
		if slices.Contains(rulesOf(judged), "tolerated-denial") {
			t.Errorf("it is denied nothing: %+v", judged.Findings)
		}
	})
	t.Run("an engine that forbids ptrace", func(t *testing.T) {
		p := newIsolated(t, "")
		p.onlyPodman()
		p.write("seccomp.json", `{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": ["ptrace"], "action": "SCMP_ACT_ERRNO"}]}`)
		conf := filepath.Join(p.state, "containers.conf")
		p.check(os.WriteFile(conf, []byte("[containers]\nseccomp_profile = '"+filepath.Join(p.dir, "seccomp.json")+"'\n"), 0o644))
		p.env = append(p.env, "CONTAINERS_CONF="+conf)
		judged := p.judged(1, "verify", p.imageOf("uploads", uploadsFiles), "--request=PUT /files/a.txt")
		p.wantBlindSpot(judged, result.BlindNotTraced, "ptrace")
		if !slices.ContainsFunc(judged.Findings, func(f result.Finding) bool { return f.Path == "/srv/files/a.txt" }) {
			t.Errorf("no finding names what its own user wrote: %+v", judged.Findings)
		}
	})
}
