//go:build e2e

package containers

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// programs is testdata/programs, which acts on the name that it is run by.
var programs = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "programs-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", dir, "./testdata/programs")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "programs"))
})

// compile puts one of those programs in the project.
func (p *project) compile(name string) {
	program, err := programs()
	p.check(err)
	p.check(os.WriteFile(filepath.Join(p.dir, name), program, 0o755))
}

// imageOf writes an image of one program, and returns it as a source. more is as testimage.Parse reads it.
func (p *project) imageOf(name, more string) string { return p.imageWithMode(name, "0755", more) }

func (p *project) imageWithMode(name, mode, more string) string {
	program, err := programs()
	p.check(err)
	image := testimage.MustParse(p, "user 500\nentrypoint /"+name+"\n"+more+"\nlayer COPY\nfile /"+name+" "+mode)
	image.Layers[len(image.Layers)-1].Files[0].Content = string(program)
	return image.Layout(p)
}

func TestFixVerifyRepairsACompiledProgram(t *testing.T) {
	const image = "localhost/sccfit-e2e/ledger:latest"
	p := newIsolated(t, "testdata/ledger")
	p.onlyPodman()
	p.compile("ledger")
	targets := []string{"deployment.yaml", "--dockerfile=" + image + "=Dockerfile"}
	// This run is made without sccfit.
	start := func() rig.Outcome {
		p.build(image)
		defer p.podman("rmi", image)
		id := assignedID()
		return rig.Run(p, p.command("podman", slices.Concat([]string{"run", "--rm", "--network=none", "--cap-drop=ALL", "--user=" + id + ":0"},
			smallLimits, []string{image, "--check"})...))
	}
	if before := start(); !strings.Contains(before.Stderr, "permission denied") {
		t.Fatalf("before the fix: %+v", before)
	}
	if read := p.sccfit(0, append([]string{"fix"}, targets...)...); read.Stdout != "" {
		t.Fatalf("reading was not meant to find the places:\n%s", read.Stdout)
	}

	seen := p.judged(1, append([]string{"verify"}, targets...)...)
	if seen.Verdict != result.Fails || seen.Basis != result.Observed {
		t.Errorf("%s, %s; want fails, observed", seen.Verdict, seen.Basis)
	}
	for _, place := range []string{"/var/lib/books/journal", "/srv/ledger/spool", "/opt/ledger/index/terms"} {
		if !slices.ContainsFunc(seen.Findings, func(f result.Finding) bool { return strings.Contains(f.Message, place) }) {
			t.Errorf("no finding names %s: %+v", place, seen.Findings)
		}
	}

	fixed := p.sccfit(0, append([]string{"fix", "--verify", "--write"}, targets...)...)
	t.Log(fixed.Stdout, fixed.Stderr)
	if !strings.Contains(fixed.Stderr, "seen to work") || strings.Contains(fixed.Stdout, "deployment.yaml") {
		t.Error("want a plan that was seen to work, and that changes the Dockerfile alone")
	}
	p.wantNothingLeft()
	if after := start(); after.Status != 0 {
		t.Errorf("after the fix: %+v", after)
	}
}

func TestFixVerifyFeedsEachDenialBack(t *testing.T) {
	p := newIsolated(t, "")
	base := p.imageOf("reader", "file /opt/first/licence 0600\nfile /opt/second/licence 0600\nuser 0")
	p.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {securityContext: {runAsUser: 0}, containers: [{name: reader, image: reader}]}}`)
	fixed := p.sccfit(0, "fix", "--verify", "pod.yaml", "--image=reader="+base)
	for _, want := range []string{"/opt/first/licence", "/opt/second/licence", "no grant, seen to work"} {
		if !strings.Contains(fixed.Stderr, want) {
			t.Errorf("no %q in:\n%s", want, fixed.Stderr)
		}
	}
	if rounds := strings.Count(fixed.Stderr, "trying a remedy"); rounds != 3 {
		t.Errorf("%d rounds, want one for the fixed UID and one for each file:\n%s", rounds, fixed.Stderr)
	}
}

func TestABuildGetsItsBaseFromTheScan(t *testing.T) {
	p := newIsolated(t, "")
	base := p.imageOf("witness", "")
	p.onlyPodman()
	p.write("Dockerfile", "FROM localhost/base:1\nENV LAYER=top\nCMD [\"env LAYER top\"]\n")
	p.wantWorking(p.judged(0, "verify", "Dockerfile", "--image=localhost/base:1="+base))
	p.wantNothingLeft()
}

func TestAnImageThatOnlyTheEngineHas(t *testing.T) {
	const image = "localhost/sccfit-e2e/unpushed:1"
	p := newIsolated(t, "")
	p.onlyPodman()
	p.compile("witness")
	p.write("Dockerfile", "FROM scratch\nCOPY witness /\nCMD [\"/witness\"]\n")
	p.build(image)
	p.wantWorking(p.judged(0, "verify", image))
	p.podman("image", "exists", image)
}

func TestAMissingDatabaseIsNotBlamedOnTheUID(t *testing.T) {
	p := newIsolated(t, "")
	image := p.imageOf("orders", "expose 8080")
	judged := p.judged(3, "verify", image)
	rules := slices.DeleteFunc(rulesOf(judged), func(rule string) bool { return rule == "user-overridden" })
	if judged.Verdict != result.Unknown || !slices.Equal(rules, []string{"run-inconclusive"}) || len(judged.Remedies) > 0 {
		t.Errorf("%s by %s, with %d remedies; want unknown by run-inconclusive, with none", judged.Verdict, rules, len(judged.Remedies))
	}
	run := judged.Trial.Runs[0]
	if run.Outcome != result.Crashed || run.Control.Outcome != result.Crashed || !strings.Contains(strings.Join(run.Log, "\n"), "connection refused") {
		t.Errorf("want both runs to crash for want of the database: %+v, and as its own user %+v", run.Ending, run.Control)
	}
	if fixed := p.sccfit(3, "fix", "--verify", image); fixed.Stdout != "" {
		t.Errorf("fix --verify changes something:\n%s", fixed.Stdout)
	}
}

// TestContainersAreAsUnderCRIO asks the kernel, from inside.
func TestContainersAreAsUnderCRIO(t *testing.T) {
	p := newIsolated(t, "")
	image := p.imageOf("witness", `volume /declared
		workdir /work
		dir /tmp 1777
		file /scratch/shipped
		file /etc/passwd
		| root:x:0:0::/root:/bin/sh`)
	manifest, err := os.ReadFile("testdata/witness.yaml")
	p.check(err)
	p.write("pod.yaml", strings.ReplaceAll(string(manifest), "ASSIGNED", assignedID()))
	judged := p.judged(0, "verify", "pod.yaml", "--image=witness="+image, "--env=GIVEN=by hand")
	p.wantWorking(judged)
	if len(judged.Trial.Runs) != 3 {
		t.Errorf("want three runs: %+v", judged.Trial)
	}
}

func TestTimeIsBounded(t *testing.T) {
	p := newIsolated(t, "")
	judged := p.judged(3, "verify", p.imageOf("idler", "expose 8080"), "--timeout=1s")
	if run := judged.Trial.Runs[0]; run.Outcome != result.Stalled || !slices.Contains(rulesOf(judged), "run-inconclusive") {
		t.Errorf("%+v, by %s; want stalled, by run-inconclusive", run, rulesOf(judged))
	}
}

func TestMemoryIsBounded(t *testing.T) {
	p := newIsolated(t, "")
	if !strings.Contains(p.podman("info", "--format={{.Host.CgroupControllers}}"), "memory") {
		rig.Lack(t, "podman cannot limit memory here")
	}
	judged := p.judged(3, "verify", p.imageOf("glutton", ""), "--memory=32Mi")
	if !slices.ContainsFunc(judged.Findings, func(f result.Finding) bool { return strings.Contains(f.Message, "--memory") }) {
		t.Errorf("no finding tells of --memory: %+v\n%+v", judged.Findings, judged.Trial)
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	p := newIsolated(t, "")
	image := p.imageOf("idler", "expose 8080")
	p.onlyPodman()
	p.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: idler}, spec: {volumes: [{name: v, emptyDir: {}}],
  containers: [{name: idler, image: idler, volumeMounts: [{name: v, mountPath: /v}]}]}}`)
	verify := p.plugin("verify", "pod.yaml", "--image=idler="+image, "--timeout=10m")
	p.check(verify.Start())
	for deadline := time.Now().Add(2 * time.Minute); p.podman("ps", "--quiet") == ""; time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Error("no container was started")
			break
		}
	}
	p.check(verify.Process.Signal(os.Interrupt))
	if err := verify.Wait(); verify.ProcessState.ExitCode() != 130 {
		t.Errorf("%v, want exit status 130", err)
	}
	p.wantNothingLeft()
}
