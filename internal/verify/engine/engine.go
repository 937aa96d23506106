// Package engine drives podman or Docker through its command line. It has no way
// to ask for a host path, a host namespace or a privileged container.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The engines.
const (
	Podman = "podman"
	Docker = "docker"
)

// Names lists the engines in the order in which they are tried.
var Names = []string{Podman, Docker}

// ErrNone means that no engine is installed and running.
var ErrNone = errors.New("no container engine was found")

// Engine is an installation of podman or Docker.
type Engine struct {
	Name, Version string
	Rootless      bool
	MaxID         int64    // the highest UID or GID that a container can have
	Capabilities  []string // what a container gets by default, without "CAP_"
	LimitsMemory  bool

	remote bool     // it does not share this machine's files
	limits []string // resource limits, once the engine's own have been refused
}

const (
	maxID         = 1<<31 - 1
	maxRootlessID = 1<<16 - 1
)

// Default describes an engine as it usually is, for spelling its commands.
func Default(name string) *Engine {
	e := &Engine{Name: name, MaxID: maxID, LimitsMemory: true}
	e.Capabilities = strings.Fields("CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT")
	if name == Docker {
		e.Capabilities = append(e.Capabilities, "AUDIT_WRITE", "MKNOD", "NET_RAW")
	}
	return e
}

// Find returns the engine of that name, or with no name the first that answers.
func Find(ctx context.Context, name string) (*Engine, error) {
	var reasons []string
	for _, candidate := range Names {
		if name != "" && name != candidate {
			continue
		}
		if _, err := exec.LookPath(candidate); err != nil {
			reasons = append(reasons, candidate+" is not on PATH")
			continue
		}
		e := Default(candidate)
		info, err := e.output(ctx, "info", "--format={{json .}}")
		if err == nil {
			err = e.describe([]byte(info))
		}
		if err == nil {
			return e, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("%w: %s", ErrNone, strings.Join(reasons, "; "))
}

type idRange struct {
	Start int64 `json:"container_id"`
	Size  int64
}

// info holds both engines' accounts of themselves: on some systems `docker` is podman.
type info struct {
	ServerVersion                 string
	ServerErrors, SecurityOptions []string
	MemoryLimit                   bool

	Version struct{ Version string }
	Host    *struct {
		CgroupControllers []string
		ServiceIsRemote   bool
		IDMappings        struct{ UIDMap []idRange }
		Security          struct {
			Rootless     bool
			Capabilities string
		}
	}
}

func (e *Engine) describe(text []byte) error {
	var info info
	if err := json.Unmarshal(text, &info); err != nil {
		return fmt.Errorf("%s info: %w", e.Name, err)
	}
	if host := info.Host; host != nil {
		e.Name, e.Version, e.Rootless, e.remote = Podman, info.Version.Version, host.Security.Rootless, host.ServiceIsRemote
		e.LimitsMemory = slices.Contains(host.CgroupControllers, "memory")
		e.Capabilities = strings.Split(strings.ReplaceAll(host.Security.Capabilities, "CAP_", ""), ",")
		for _, ids := range host.IDMappings.UIDMap {
			e.MaxID = ids.Start + ids.Size - 1
		}
		return nil
	}
	if info.ServerVersion == "" {
		return fmt.Errorf("%s is not running: %s", e.Name, strings.Join(info.ServerErrors, "; "))
	}
	e.Version, e.LimitsMemory, e.remote = info.ServerVersion, info.MemoryLimit, true
	e.Rootless = slices.Contains(info.SecurityOptions, "name=rootless")
	if e.Rootless || slices.Contains(info.SecurityOptions, "name=userns") {
		e.MaxID = maxRootlessID
	}
	return nil
}

// String gives "podman 4.3.1, rootless".
func (e *Engine) String() string {
	if e.Rootless {
		return e.Name + " " + e.Version + ", rootless"
	}
	return e.Name + " " + e.Version
}

func (e *Engine) command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, e.Name, arguments...)
	command.WaitDelay = 10 * time.Second
	detach(command)
	return command
}

func (e *Engine) output(ctx context.Context, arguments ...string) (string, error) {
	return run(ctx, e.command(ctx, arguments...))
}

// run returns the command's output, unless that has somewhere to go already.
func run(ctx context.Context, command *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = cmp.Or[io.Writer](command.Stdout, &stdout), &stderr
	switch err := command.Run(); {
	case err == nil:
		return strings.TrimSpace(stdout.String()), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case stderr.Len() == 0:
		stderr.WriteString(err.Error())
	}
	const shown = 6
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return "", &Error{Command: strings.Join(command.Args[:2], " "), Output: strings.Join(lines[max(0, len(lines)-shown):], "\n")}
}

// lowersLimits reports whether a command is worth repeating with this process's
// own resource limits. Inside a container or a CI job, an engine may not raise them to its defaults.
func (e *Engine) lowersLimits(err error) bool {
	if e.limits != nil || !isLimitRefused(err) {
		return false
	}
	e.limits = ownLimits()
	return e.limits != nil
}

// finish runs a short command to its end even after Ctrl-C, so that nothing is left half made.
func (e *Engine) finish(ctx context.Context, arguments ...string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	_, err := e.output(ctx, arguments...)
	return err
}
