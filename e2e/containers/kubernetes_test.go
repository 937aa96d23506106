//go:build e2e

package containers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/e2e/rig"
)

// plainRun is what a case did as plain Kubernetes runs it: as the user that its pod or
// its image names, with containerd's default capabilities and no added passwd entry.
// Nothing of sccfit's takes part, so that a mistake in its model cannot hide here.
type plainRun struct {
	problem     string // empty if it works
	startsAsUID string
	onlyRoot    bool // every process that it keeps running is root's
}

func (r plainRun) root() bool { return r.startsAsUID == "0" }

// check is what counts as working for a case.
type check struct {
	Port int
	Exit *int
}

var containerdCapabilities = strings.Fields(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD
	NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`)

// runOnKubernetes builds the case as it is now, and runs its pod.json.
func (p *project) runOnKubernetes(stage string) plainRun {
	var pod corev1.Pod
	var recorded struct{ Check check }
	p.decode("pod.json", &pod)
	p.decode("case.json", &recorded)
	name := fmt.Sprintf("sccfit-e2e-%d-%s-%s", os.Getpid(), filepath.Base(p.Name()), stage)
	tag := "localhost/" + name
	p.build(tag)
	defer p.podman("untag", tag, tag)

	c := pod.Spec.Containers[0]
	podContext, context := cmp.Or(pod.Spec.SecurityContext, &corev1.PodSecurityContext{}), cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
	user := cmp.Or(p.podman("image", "inspect", "--format={{.Config.User}}", tag), "0")
	if uid := cmp.Or(context.RunAsUser, podContext.RunAsUser); uid != nil {
		user = fmt.Sprint(*uid)
	}
	owner, _, _ := strings.Cut(user, ":")
	if gid := cmp.Or(context.RunAsGroup, podContext.RunAsGroup); gid != nil {
		user = fmt.Sprint(owner, ":", *gid)
	}
	if uid, err := strconv.Atoi(owner); isTrue(cmp.Or(context.RunAsNonRoot, podContext.RunAsNonRoot)) && (err != nil || uid == 0) {
		return plainRun{problem: "the kubelet refuses USER " + user + " under runAsNonRoot"}
	}
	run := plainRun{startsAsUID: strings.Replace(owner, "root", "0", 1)}

	arguments := slices.Concat(
		[]string{"run", "--detach", "--name=" + name, "--user=" + user, "--pull=never", "--network=none", "--passwd=false", "--systemd=false"},
		smallLimits, securityFlags(podContext, context, run.root()), p.volumeFlags(c, podContext.FSGroup), processArguments(c, tag))
	defer p.podman("rm", "--force", "--time=0", "--volumes", "--ignore", name)
	if started := rig.Run(p, p.command("podman", arguments...)); started.Status != 0 {
		run.problem = started.Stderr
		return run
	}
	if run.problem = p.await(name, recorded.Check); run.problem != "" {
		log := rig.Run(p, p.command("podman", "logs", "--tail=5", name))
		run.problem += "\n" + log.Stdout + log.Stderr
	} else if recorded.Check.Exit == nil {
		users := strings.Fields(p.podman("top", name, "user"))[1:]
		run.onlyRoot = !slices.ContainsFunc(users, func(user string) bool { return user != "root" && user != "0" })
	}
	return run
}

func isTrue(flag *bool) bool { return flag != nil && *flag }

func securityFlags(pod *corev1.PodSecurityContext, c *corev1.SecurityContext, root bool) []string {
	sysctls := map[string]string{"net.ipv4.ip_unprivileged_port_start": "1024", "net.ipv4.ping_group_range": "0 2147483647"}
	if os.Geteuid() != 0 {
		delete(sysctls, "net.ipv4.ping_group_range") // a rootless engine has no such groups
	}
	for _, sysctl := range pod.Sysctls {
		sysctls[sysctl.Name] = sysctl.Value
	}
	var flags []string
	for name, value := range sysctls {
		flags = append(flags, "--sysctl="+name+"="+value)
	}
	asked := cmp.Or(c.Capabilities, &corev1.Capabilities{})
	for _, name := range containerdCapabilities {
		dropped := slices.Contains(asked.Drop, "ALL") || slices.Contains(asked.Drop, corev1.Capability(name))
		if dropped && !slices.Contains(asked.Add, corev1.Capability(name)) {
			flags = append(flags, "--cap-drop="+name)
		} else if root { // podman would make it ambient for anyone else
			flags = append(flags, "--cap-add="+name)
		}
	}
	if c.AllowPrivilegeEscalation != nil && !*c.AllowPrivilegeEscalation {
		flags = append(flags, "--security-opt=no-new-privileges")
	}
	if isTrue(c.ReadOnlyRootFilesystem) {
		flags = append(flags, "--read-only", "--read-only-tmpfs=false")
	}
	return flags
}

// volumeFlags mounts an emptyDir for each volume, which is all that the cases use.
func (p *project) volumeFlags(c corev1.Container, fsGroup *int64) (flags []string) {
	volumes := p.TempDir()
	for _, mount := range c.VolumeMounts {
		dir := filepath.Join(volumes, mount.Name, mount.SubPath)
		p.check(os.MkdirAll(dir, 0o777))
		p.check(os.Chmod(dir, 0o777))
		if fsGroup != nil {
			p.check(os.Chown(dir, 0, int(*fsGroup)))
			p.check(os.Chmod(dir, 0o777|os.ModeSetgid))
		}
		flags = append(flags, "--volume="+dir+":"+mount.MountPath)
	}
	if fsGroup != nil {
		flags = append(flags, fmt.Sprint("--group-add=", *fsGroup))
	}
	return flags
}

var kubeletReference = regexp.MustCompile(`\$\$|\$\(\w+\)`)

func processArguments(c corev1.Container, image string) (arguments []string) {
	values := map[string]string{"$$": "$"}
	expand := func(words ...string) (expanded []string) {
		for _, word := range words {
			expanded = append(expanded, kubeletReference.ReplaceAllStringFunc(word, func(name string) string { return cmp.Or(values[name], name) }))
		}
		return expanded
	}
	for _, variable := range c.Env {
		values["$("+variable.Name+")"] = expand(variable.Value)[0]
		arguments = append(arguments, "--env="+variable.Name+"="+values["$("+variable.Name+")"])
	}
	if c.WorkingDir != "" {
		arguments = append(arguments, "--workdir="+c.WorkingDir)
	}
	if len(c.Command) > 0 {
		command, _ := json.Marshal(expand(c.Command...)) // strings always encode
		arguments = append(arguments, "--entrypoint="+string(command))
	}
	return slices.Concat(arguments, []string{image}, expand(c.Args...))
}

// await applies the method of fixtures/runtime/README.md, and says what is wrong.
func (p *project) await(container string, want check) string {
	const patience, settling = 90 * time.Second, 2500 * time.Millisecond
	pid := p.podman("inspect", "--format={{.State.Pid}}", container)
	listening := regexp.MustCompile(fmt.Sprintf(`:%04X 0+:0000 0A `, want.Port))
	state := func() (running, listens bool) {
		v4, err := os.ReadFile("/proc/" + pid + "/net/tcp")
		v6, _ := os.ReadFile("/proc/" + pid + "/net/tcp6") // there may be no IPv6
		return err == nil, want.Exit == nil && listening.Match(append(v4, v6...))
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		running, listens := state()
		if listens {
			time.Sleep(settling)
			if running, listens = state(); listens {
				return ""
			}
		}
		if running {
			continue
		}
		if status := p.podman("wait", container); want.Exit == nil || status != strconv.Itoa(*want.Exit) {
			return "it ended with status " + status
		}
		return ""
	}
	return "it neither ended nor listened within " + patience.String()
}
