//go:build e2e

// Package release_test installs sccfit in each way that a user can, and uses it away from the checkout.
package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

func TestSnapshot(t *testing.T) {
	rig.Need(t, "goreleaser", "oc", "podman", "dpkg-deb")
	rig.Must(t, in(checkout.Path(), "make", "snapshot", "ONE_PLATFORM=1"))
	archive := checkout.Path("dist", "sccfit_linux_amd64.tar.gz")
	unpacked := t.TempDir()
	rig.Must(t, in(unpacked, "tar", "-xzf", archive))

	t.Run("archive", func(t *testing.T) {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, archive))))
		contains(t, read(t, checkout.Path("dist", "checksums.txt")), sum+"  "+filepath.Base(archive), ".deb", ".rpm")
		contains(t, read(t, checkout.Path("dist", "krew", "sccfit.yaml")), "sha256: "+sum, "bin: oc-sccfit", "version: v")
		contains(t, read(t, filepath.Join(unpacked, "LICENSE")), "Apache License")
		use(t, unpacked)
		contains(t, rig.Must(t, asUser(t, unpacked, filepath.Join(unpacked, "oc_complete-sccfit"), "pre")), "preflight")
	})
	t.Run("deb", func(t *testing.T) {
		packages, _ := filepath.Glob(checkout.Path("dist", "*amd64.deb")) // the pattern is sound
		root := t.TempDir()
		rig.Must(t, exec.Command("dpkg-deb", append(append([]string{"--extract"}, packages...), root)...))
		use(t, filepath.Join(root, "usr", "bin"))
		for _, name := range []string{"kubectl-sccfit", "kubectl_complete-sccfit", "oc_complete-sccfit"} {
			if info, err := os.Lstat(filepath.Join(root, "usr", "bin", name)); err != nil || info.Mode()&0o001 == 0 {
				t.Errorf("%s is not installed as a program: %v", name, err)
			}
		}
	})
	t.Run("tracers", func(t *testing.T) {
		// The same flags build the plugin for macOS and Windows, so those have the tracers too.
		for _, architecture := range []string{"amd64", "arm64"} {
			tracer := read(t, checkout.Path("internal", "verify", "trace", "prebuilt", "sccfit-trace-"+architecture))
			if !strings.Contains(read(t, filepath.Join(unpacked, "oc-sccfit")), tracer) {
				t.Errorf("the plugin lacks the tracer for %s", architecture)
			}
		}
		contains(t, verifyJob(t, unpacked, t.TempDir(), false), traced)
	})
	t.Run("manual", func(t *testing.T) { followManual(t, archive) })
	t.Run("image", func(t *testing.T) { checkImage(t, unpacked) })
}

// checkImage builds the image from the files that goreleaser gives to Docker.
func checkImage(t *testing.T, context string) {
	const tag, published = "localhost/sccfit-e2e/release", "ghcr.io/sccfit/sccfit:latest"
	rig.Must(t, in(context, "install", "-D", checkout.Path(".cache", "ca-certificates.crt"), ".cache/ca-certificates.crt"))
	rig.Must(t, in(context, "podman", "build", "--quiet", "--layers=false", "--isolation=chroot", "--tag="+tag, "--file="+checkout.Path("packaging", "Containerfile"), "."))
	t.Cleanup(func() { rig.Must(t, exec.Command("podman", "rmi", tag)) })
	image := "oci:" + t.TempDir()
	rig.Must(t, exec.Command("podman", "push", "--quiet", tag, image))

	sccfit := func(arguments ...string) string {
		return rig.Must(t, asUser(t, context, "oc", append([]string{"sccfit"}, append(arguments, "--offline", "--fail-on=at-risk")...)...))
	}
	contains(t, sccfit("scan", image), "READY  Image")
	contains(t, sccfit("verify", image), "READY  Image")
	contains(t, sccfit("scan", checkout.Path("packaging", "preflight-job.yaml"), "--image="+published+"="+image), "READY  Job/preflight", "restricted-v2")
}

func TestGoInstall(t *testing.T) {
	rig.Need(t, "git", "oc")
	clone, bin := t.TempDir(), t.TempDir()
	rig.Must(t, exec.Command("git", "clone", "--quiet", checkout.Path(), clone))
	install := in(clone, "go", "install", "-buildvcs=true", "./cmd/oc-sccfit")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	rig.Must(t, install)
	use(t, bin)

	cache := t.TempDir()
	contains(t, verifyJob(t, bin, cache, false), "needs Go on PATH to build its tracer")
	contains(t, verifyJob(t, bin, cache, true), traced)
	contains(t, verifyJob(t, bin, cache, false), traced) // from the cache
}

const traced = "denied: chmod: fchmodat /srv: EPERM"

// verifyJob runs a job that is denied something, and returns the report.
func verifyJob(t *testing.T, bin, cache string, withGo bool) string {
	rig.NeedDebian(t)
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: job}, spec: {containers: [{name: job, image: "` + rig.Debian + `", command: [chmod, "700", /srv]}]}}`
	command := asUser(t, bin, filepath.Join(bin, "oc-sccfit"), "verify", "-", "--offline", "--engine=podman")
	command.Stdin = strings.NewReader(pod)
	command.Env = append(command.Env, "XDG_CACHE_HOME="+cache, rig.GoCache(t))
	if !withGo {
		path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, "go"))
			return err == nil
		})
		command.Env = append(command.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	}
	outcome := rig.Run(t, command)
	return strings.Join(strings.Fields(outcome.Stdout+outcome.Stderr), " ")
}

// use does the main job on a copy of the demo, with the plugin that is in bin.
func use(t *testing.T, bin string) {
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS(checkout.Path("fixtures", "demo"))); err != nil {
		t.Fatal(err)
	}
	sccfit := func(status int, arguments ...string) string {
		command := asUser(t, bin, "oc", append([]string{"sccfit"}, arguments...)...)
		command.Dir = project
		outcome := rig.Run(t, command)
		if outcome.Status != status {
			t.Fatalf("oc sccfit %s: want status %d, got %+v", arguments, status, outcome)
		}
		return outcome.Stdout
	}
	if version := sccfit(0, "version"); !regexp.MustCompile(`^sccfit v\d+\.\d+\.\d+`).MatchString(version) {
		t.Errorf("the build has no name: %s", version)
	}
	contains(t, sccfit(1, "scan", "."), "FAILS  Deployment/web")
	sccfit(0, "fix", ".", "--write", "--only", "deployment/web")
	contains(t, sccfit(1, "scan", "."), "READY  Deployment/web")
}

func asUser(t *testing.T, bin, program string, arguments ...string) *exec.Cmd {
	command := in(t.TempDir(), program, arguments...)
	command.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+t.TempDir(), "KUBECONFIG="+os.DevNull)
	return command
}

func in(dir, program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir = dir
	return command
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}
