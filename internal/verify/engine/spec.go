package engine

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Spec is a container to run.
type Spec struct {
	Name, Image, Hostname string

	Argv       []string
	Env        []string // shown on the command line, so never a secret
	WorkingDir string
	Stdin, TTY bool

	UID, GID        int64
	Groups          []int64
	NoNewPrivileges bool
	// Bounding is the bounding set. Only the engine's default capabilities are ever given.
	Bounding []string
	// Permitted is for a first program with file capabilities, which keeps them
	// only if it is started with them. podman then makes them ambient too, unlike
	// CRI-O, but running such a file clears the ambient set.
	Permitted bool

	ReadOnlyRoot bool
	Mounts       []Mount

	Network bool     // reach beyond loopback
	Beside  string   // the container whose network this one shares
	Sysctls []string // NAME=VALUE

	Memory   int64 // bytes
	Lifetime time.Duration
}

// Mount places a volume of the engine's. A new one takes its owner, mode and
// content from the directory that it covers.
type Mount struct {
	Volume   string
	Path     string // without a colon
	ReadOnly bool
}

// Label marks all that sccfit makes in an engine.
const Label = "sccfit.verify"

// CommandLine spells the run of a container in the foreground.
func (e *Engine) CommandLine(spec Spec) []string {
	return slices.Concat([]string{e.Name, "run", "--rm"}, e.process(spec))
}

func (e *Engine) runArguments(spec Spec) []string {
	arguments := []string{"run", "--detach", "--name=" + spec.Name, "--label=" + Label, "--pull=never", "--log-opt=max-size=10m"}
	if e.Name == Podman { // the time limit holds even if sccfit is killed
		arguments = append(arguments, "--log-driver=k8s-file", fmt.Sprintf("--timeout=%.0f", spec.Lifetime.Seconds()))
	} else {
		arguments = append(arguments, "--log-driver=json-file")
	}
	return slices.Concat(arguments, e.limits, e.process(spec))
}

func (e *Engine) process(spec Spec) []string {
	flags := slices.Concat(e.identity(spec), e.network(spec), e.files(spec), []string{"--pids-limit=4096"})
	if e.LimitsMemory {
		flags = append(flags, "--memory="+strconv.FormatInt(spec.Memory, 10))
	}
	if e.Name == Podman {
		flags = append(flags, "--passwd=false", "--image-volume=ignore", "--http-proxy=false", "--systemd=false")
	}
	if spec.Stdin {
		flags = append(flags, "--interactive")
	}
	if spec.TTY {
		flags = append(flags, "--tty")
	}
	for _, variable := range spec.Env {
		flags = append(flags, "--env="+variable)
	}
	if spec.WorkingDir != "" {
		flags = append(flags, "--workdir="+spec.WorkingDir)
	}
	if len(spec.Argv) == 0 {
		return append(flags, spec.Image)
	}
	return slices.Concat(flags, []string{"--entrypoint=" + spec.Argv[0], spec.Image}, spec.Argv[1:])
}

func (e *Engine) identity(spec Spec) []string {
	flags := []string{fmt.Sprintf("--user=%d:%d", spec.UID, spec.GID)}
	for _, group := range spec.Groups {
		flags = append(flags, fmt.Sprint("--group-add=", group))
	}
	if spec.NoNewPrivileges {
		flags = append(flags, "--security-opt=no-new-privileges")
	}
	var kept, dropped []string
	for _, capability := range e.Capabilities {
		if slices.Contains(spec.Bounding, capability) {
			kept = append(kept, "--cap-add="+capability)
		} else {
			dropped = append(dropped, "--cap-drop="+capability)
		}
	}
	if spec.Permitted || len(kept) == 0 {
		return slices.Concat(flags, []string{"--cap-drop=ALL"}, kept)
	}
	return append(flags, dropped...)
}

func (e *Engine) network(spec Spec) []string {
	if spec.Beside != "" {
		return []string{"--network=container:" + spec.Beside}
	}
	flags := []string{"--hostname=" + spec.Hostname}
	if !spec.Network {
		flags = append(flags, "--network=none", "--add-host="+spec.Hostname+":127.0.0.1")
	}
	for _, sysctl := range spec.Sysctls {
		flags = append(flags, "--sysctl="+sysctl)
	}
	return flags
}

func (e *Engine) files(spec Spec) []string {
	var flags []string
	if spec.ReadOnlyRoot {
		if flags = append(flags, "--read-only"); e.Name == Podman {
			// In newer releases that flag makes /dev/shm read-only too, which CRI-O does not.
			flags = append(flags, "--read-only-tmpfs=false", "--tmpfs=/dev/shm:rw,nosuid,nodev,noexec,mode=1777,size=64m")
		}
	}
	for _, mount := range spec.Mounts {
		flag := "--volume=" + mount.Volume + ":" + mount.Path
		if mount.ReadOnly {
			flag += ":ro"
		}
		flags = append(flags, flag)
	}
	return flags
}
