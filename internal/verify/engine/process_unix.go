//go:build unix

package engine

import (
	"fmt"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// detach keeps the terminal's Ctrl-C from the engine, which may be cleaning up.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
}

// ownLimits asks for no more than this process has, which needs no privilege.
func ownLimits() []string {
	// podman lowers its own limit on processes to the kernel's pid_max, which is 32768 at least.
	return []string{limitFlag("nofile", unix.RLIMIT_NOFILE, 1<<20), limitFlag("nproc", unix.RLIMIT_NPROC, 1<<15)}
}

func limitFlag(name string, resource int, most uint64) string {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) == nil {
		most = min(most, limit.Max)
	}
	return fmt.Sprintf("--ulimit=%s=%d:%[2]d", name, most)
}
