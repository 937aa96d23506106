//go:build e2e

package containers

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/engine"
)

// TestEngines sends each engine a pod that needs all that verify asks of one: a read-only
// root, a volume, the tracer, a probe, a request, a command and a second start.
func TestEngines(t *testing.T) {
	t.Parallel()
	for want, use := range map[string][]func(*project){
		"podman 4.3":           {(*project).ownStorage},
		"podman 4.3, rootless": {(*project).ownStorage, (*project).rootless},
		"podman 5.8":           {(*project).ownStorage, (*project).currentPodman},
		"podman 5.8, rootless": {(*project).ownStorage, (*project).currentPodman, (*project).rootless},
		"docker 20.10":         {(*project).ownDocker},
	} {
		t.Run(want, func(t *testing.T) {
			p := newProject(t, "")
			image := "oci:" + filepath.Join(p.dir, "image")
			p.check(os.CopyFS(filepath.Join(p.dir, "image"), os.DirFS(strings.TrimPrefix(p.imageOf("uploads", uploadsFiles), "oci:"))))
			p.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: uploads}, spec: {volumes: [{name: s, emptyDir: {}}], containers: [{
  name: uploads, image: uploads, securityContext: {readOnlyRootFilesystem: true}, volumeMounts: [{name: s, mountPath: /scratch}],
  readinessProbe: {httpGet: {path: /healthz, port: 8080}}}]}}`)
			p.engine = strings.Fields(want)[0]
			for _, setUp := range use {
				setUp(p)
			}
			judged := p.judged(3, "verify", "pod.yaml", "--image=uploads="+image, "--request=POST /notes/1 milk", "--exec=/uploads check", "--timeout=3m")

			release, mode, _ := strings.Cut(want, ",")
			if got := judged.Trial.Engine; !strings.HasPrefix(got, release) || strings.HasSuffix(got, "rootless") != (mode != "") {
				t.Errorf("it ran in %s", got)
			}
			p.wantDenial(judged, result.AtRisk, "uploads: openat /srv/notes/1: EROFS, during POST /notes/1", result.Lost)
			run := judged.Trial.Runs[0]
			if len(run.Answers) != 2 || slices.ContainsFunc(run.Answers, func(a result.Answer) bool { return !a.Served }) ||
				run.SecondStart == nil || run.SecondStart.Outcome != result.Started || len(judged.Trial.BlindSpots) > 0 {
				t.Errorf("want two answers, a second start and no blind spot: %+v", judged.Trial)
			}
			for _, list := range [][]string{{"ps", "--all"}, {"volume", "ls"}, {"images", "--all"}} {
				if left := rig.Must(t, p.command(p.engine, append(list, "--quiet")...)); left != "" {
					t.Errorf("%s %s:\n%s", p.engine, list, left)
				}
			}
		})
	}
}

// useProgram puts a program first on PATH, under a name.
func (p *project) useProgram(name, file string) {
	dir := p.TempDir()
	p.check(os.Symlink(file, filepath.Join(dir, name)))
	p.programs[name], p.env = file, append(p.env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func (p *project) currentPodman() {
	rig.Need(p, "podman-current")
	link, _ := exec.LookPath("podman-current") // it is there
	podman, err := filepath.EvalSymlinks(link)
	p.check(err)
	// Another account may be unable to reach the checkout, so it gets a copy.
	prefix := filepath.Join(p.state, "current")
	rig.Must(p, exec.Command("sh", "-c", `{ cp -al "$0/." "$1" || cp -a --remove-destination "$0/." "$1"; } && chmod 755 "$1"`, filepath.Dir(filepath.Dir(podman)), prefix))
	p.useProgram(engine.Podman, prefix+"/bin/podman")
	conf := filepath.Join(p.state, "containers.conf")
	p.check(os.WriteFile(conf, fmt.Appendf(nil, `[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "%[1]s/libpod"
conmon_path = ["%[2]s/bin/conmon"]
helper_binaries_dir = ["%[2]s/bin", "%[2]s/lib/podman", "%[2]s/libexec/podman"]
[network]
network_config_dir = "%[1]s/networks"
`, p.state, prefix), 0o644))
	p.env = append(p.env, "CONTAINERS_CONF="+conf, "PODMAN_IGNORE_CGROUPSV1_WARNING=1")
}

// rootless hands the project to an account that has subordinate IDs.
func (p *project) rootless() {
	account, err := user.Lookup("sccfit-e2e")
	if err != nil || os.Geteuid() != 0 {
		rig.Lack(p, "this needs root, and the account sccfit-e2e, which .ci/install makes")
	}
	uid, _ := strconv.Atoi(account.Uid) // both are numbers on Linux
	gid, _ := strconv.Atoi(account.Gid)
	plugin, home, runtime := filepath.Join(p.state, "oc-sccfit"), filepath.Join(p.state, "home"), filepath.Join(p.state, "xdg")
	rig.Must(p, exec.Command("cp", rig.Plugin(p), plugin))
	rig.Must(p, exec.Command("install", "-d", "-m", "700", home, runtime))
	rig.Must(p, exec.Command("chown", account.Uid+":"+account.Gid, p.state, home, runtime))
	rig.Must(p, exec.Command("chown", "-R", account.Uid+":"+account.Gid, filepath.Dir(p.dir)))
	p.programs[rig.Plugin(p)], p.user = plugin, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	p.env = append(p.env, "HOME="+home, "USER="+account.Username, "XDG_RUNTIME_DIR="+runtime, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "GOCACHE=")
}

// ownDocker starts a daemon that has its own storage, and leaves the machine's network alone.
func (p *project) ownDocker() {
	rig.Need(p, "dockerd", "/usr/bin/docker")
	p.useProgram(engine.Docker, "/usr/bin/docker")
	dir, err := os.MkdirTemp("", "docker-") // a socket's path must be short
	p.check(err)
	p.check(os.WriteFile(dir+"/daemon.json", []byte("{}"), 0o600))
	log, err := os.Create(dir + "/log")
	p.check(err)
	defer log.Close()
	host := "unix://" + dir + "/socket"
	p.env = append(p.env, "DOCKER_HOST="+host, "DOCKER_CONFIG="+dir+"/client")
	daemon := exec.Command("dockerd", "--config-file="+dir+"/daemon.json", "--data-root="+dir+"/data", "--exec-root="+dir+"/exec", "--pidfile="+dir+"/pid",
		"--host="+host, "--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false")
	daemon.Stderr = log
	p.check(daemon.Start())
	p.Cleanup(func() {
		_ = daemon.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = daemon.Wait()
		_ = syscall.Unmount(dir+"/exec/netns/default", syscall.MNT_DETACH) // some releases leave this
		p.check(os.RemoveAll(dir))
	})
	for deadline := time.Now().Add(3 * time.Minute); p.command(engine.Docker, "version").Run() != nil; time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name()) // it was made above
			p.Fatalf("dockerd does not answer:\n%s", text)
		}
	}
}
