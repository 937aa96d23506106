//go:build e2e

// Package containers runs sccfit against real engines.
package containers

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

var engineName = flag.String("engine", engine.Podman, "the engine that sccfit is to use; the tests themselves always use podman")

// project is a directory to work in, and the environment of what is run there.
type project struct {
	*testing.T
	dir, temporary string
	state          string // podman's, if it has its own
	env            []string
	engine         string
	programs       map[string]string   // what is run in place of a name
	user           *syscall.Credential // if not the tests' own
}

// newProject starts from a copy of a directory, if one is named.
func newProject(t *testing.T, from string) *project {
	rig.Need(t, "podman")
	t.Parallel()
	p := &project{T: t, dir: t.TempDir(), engine: *engineName, programs: map[string]string{}, env: []string{"XDG_CACHE_HOME=" + t.TempDir(), rig.GoCache(t)}}
	if from != "" {
		p.check(os.CopyFS(p.dir, os.DirFS(from)))
	}
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, content string) {
	p.Helper()
	p.check(os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func (p *project) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(cmp.Or(p.programs[program], program), arguments...)
	command.Dir, command.Env, command.SysProcAttr = p.dir, append(os.Environ(), p.env...), &syscall.SysProcAttr{Credential: p.user}
	return command
}

func (p *project) podman(arguments ...string) string {
	p.Helper()
	return strings.TrimSpace(rig.Must(p, p.command("podman", arguments...)))
}

// smallLimits are within those of any CI job, where podman's defaults may not be.
var smallLimits = []string{"--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"}

func (p *project) build(tag string) {
	p.Helper()
	arguments := []string{"build", "--quiet", "--pull=never", "--isolation=chroot", "--tag=" + tag, "."}
	for attempt := 1; ; attempt++ {
		switch built := rig.Run(p, p.command("podman", arguments...)); {
		case built.Status == 0:
			return
		case attempt == 4 || !strings.Contains(built.Stderr, engine.LostLayer): // a neighbour's clean-up does that
			p.Fatalf("podman build: %s", built.Stderr)
		}
	}
}

// buildArchive builds the project, and returns the image as a source. podman keeps only its build cache.
func (p *project) buildArchive(tag string) string {
	p.Helper()
	archive := filepath.Join(p.TempDir(), "image.tar")
	p.build(tag)
	p.podman("save", "--quiet", "--output="+archive, tag)
	p.podman("untag", tag, tag)
	return "docker-archive:" + archive
}

// plugin never looks for an image in a registry.
func (p *project) plugin(arguments ...string) *exec.Cmd {
	if arguments[0] == "verify" || slices.Contains(arguments, "--verify") {
		arguments = slices.Concat(arguments, []string{"--engine=" + p.engine})
	}
	return p.command(rig.Plugin(p), slices.Concat(arguments, []string{"--offline", "--openshift=4.18"})...)
}

func (p *project) sccfit(status int, arguments ...string) rig.Outcome {
	p.Helper()
	outcome := rig.Run(p, p.plugin(arguments...))
	if outcome.Status != status {
		p.Fatalf("%s: exit status %d, want %d\n%s%s", arguments, outcome.Status, status, outcome.Stdout, outcome.Stderr)
	}
	return outcome
}

// judged runs a command that judges one workload.
func (p *project) judged(status int, arguments ...string) result.Result {
	p.Helper()
	return p.onlyResult(p.sccfit(status, append(arguments, "-o", "json")...))
}

func (p *project) onlyResult(outcome rig.Outcome) result.Result {
	p.Helper()
	var report result.Report
	if err := json.Unmarshal([]byte(outcome.Stdout), &report); err != nil || len(report.Results) != 1 {
		p.Fatalf("want one result: %+v", outcome)
	}
	return report.Results[0]
}

// wantWorking checks that each container was seen to work, with no grant.
func (p *project) wantWorking(judged result.Result) {
	p.Helper()
	if judged.Verdict != result.Ready || judged.Basis != result.Observed || judged.Admission.SCC != "restricted-v2" {
		p.Errorf("%s, %s, under %s; want ready, observed, under restricted-v2\n%+v\n%+v",
			judged.Verdict, judged.Basis, judged.Admission.SCC, judged.Findings, judged.Trial)
	}
	for _, run := range judged.Trial.Runs {
		if run.User != assignedID()+":0" {
			p.Errorf("%s ran as %s, want %s:0", run.Container, run.User, assignedID())
		}
	}
}

// assignedID is the project's first UID, or what stands in for it under a rootless engine.
func assignedID() string {
	if os.Geteuid() != 0 {
		return "61900"
	}
	return "1000190000"
}

// newIsolated is newProject with an empty podman storage, and a directory for
// temporary files, so that leftovers can be counted.
func newIsolated(t *testing.T, from string) *project {
	p := newProject(t, from)
	p.ownStorage()
	return p
}

func (p *project) ownStorage() {
	dir, err := os.MkdirTemp("", "podman-") // podman refuses a long path
	p.check(err)
	conf := filepath.Join(dir, "storage.conf")
	p.check(os.WriteFile(conf, []byte("[storage]\ndriver = 'overlay'\n"+
		"runroot = '"+dir+"/run'\ngraphroot = '"+dir+"/root'\nrootless_storage_path = '"+dir+"/root'\n"), 0o644))
	p.state, p.temporary = dir, p.TempDir()
	p.env = append(p.env, "CONTAINERS_STORAGE_CONF="+conf, "TMPDIR="+p.temporary)
	p.Cleanup(func() {
		p.podman("rm", "--all", "--force", "--time=0")
		p.podman("rmi", "--all", "--force")
		if p.user != nil {
			p.podman("system", "migrate") // ends the process that holds the user namespace
		}
		p.check(os.RemoveAll(dir))
	})
}

// onlyPodman is for a test that looks into the engine.
func (p *project) onlyPodman() {
	if *engineName != engine.Podman {
		p.Skip("it needs podman")
	}
}

func (p *project) wantNothingLeft() {
	p.Helper()
	for _, list := range [][]string{{"ps", "--all", "--external"}, {"volume", "ls"}, {"images", "--all"}} {
		if left := p.podman(append(list, "--noheading")...); left != "" {
			p.Errorf("podman %s:\n%s", list, left)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(p.temporary, "sccfit*")); len(left) > 0 {
		p.Errorf("temporary files are left: %v", left)
	}
}

func rulesOf(judged result.Result) []string {
	var rules []string
	for _, finding := range judged.Findings {
		rules = append(rules, finding.Rule)
	}
	return rules
}
