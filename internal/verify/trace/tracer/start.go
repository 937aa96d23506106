//go:build linux && (amd64 || arm64)

package tracer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"unsafe"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// childCommand is how the tracer starts itself again, as Go can run no code between fork and exec.
const childCommand = "child"

// controlFD is where the child reads one byte once it is traced.
const controlFD = 3

// run traces a program to its end. Where that is impossible, it says so in the trace and becomes the program.
func run(out *events, argv []string) (int, error) {
	signals := make(chan os.Signal, 64)
	signal.Notify(signals)
	signal.Reset(syscall.SIGURG, syscall.SIGCHLD) // the first is Go's own
	discardSIGCHLD()
	pid, err := startTraced(argv)
	if err != nil {
		out.add(trace.Event{Op: trace.Untraced, Reason: err.Error()})
		return become(argv)
	}
	go func() {
		for received := range signals {
			_ = syscall.Kill(pid, received.(syscall.Signal)) // it may have ended
		}
	}()
	return newFollower(out).follow(pid)
}

// discardSIGCHLD restores its default action, which package signal cannot. One
// comes with every stop of a traced thread, and a handler would run for each.
func discardSIGCHLD() {
	const maskSize = 8
	var byDefault [4]uint64
	// If this fails, tracing is only slower.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGCHLD), uintptr(unsafe.Pointer(&byDefault)), 0, maskSize, 0, 0)
}

func startTraced(argv []string) (pid int, err error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	control := os.NewFile(uintptr(ends[0]), "control")
	defer control.Close()
	// The program leads a session, as it would as the first process.
	pid, err = syscall.ForkExec("/proc/self/exe", append([]string{os.Args[0], childCommand}, argv...), &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2, controlFD: uintptr(ends[1])}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	syscall.Close(ends[1])
	if err != nil {
		return 0, err
	}
	if err = seize(pid); err == nil {
		_, err = control.Write([]byte{0})
	}
	if err != nil {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it is ours, and has not been waited for
		_, _ = syscall.Wait4(pid, nil, syscall.WALL, nil)
	}
	return pid, err
}

// child waits until it is traced, asks the kernel to stop it at the calls that matter, and becomes the program.
func child(argv []string) (int, error) {
	control := os.NewFile(controlFD, "control")
	if _, err := io.ReadFull(control, make([]byte, 1)); err != nil {
		return 0, err
	}
	control.Close()
	file, status, err := lookPath(argv[0])
	if err != nil {
		return status, err
	}
	if err := installFilter(); err != nil {
		return 0, fmt.Errorf("seccomp: %w", err)
	}
	return execute(file, argv)
}

func become(argv []string) (int, error) {
	file, status, err := lookPath(argv[0])
	if err != nil {
		return status, err
	}
	return execute(file, argv)
}

// A shell's exit statuses.
const cannotExecute, notFound = 126, 127

func lookPath(name string) (file string, status int, err error) {
	switch file, err = exec.LookPath(name); {
	case err == nil, errors.Is(err, exec.ErrDot):
		return file, 0, nil
	case errors.Is(err, fs.ErrPermission):
		return name, 0, nil // executing it puts the denial in the trace
	}
	return "", notFound, err
}

func execute(file string, argv []string) (int, error) {
	return cannotExecute, &fs.PathError{Op: "exec", Path: file, Err: syscall.Exec(file, argv, os.Environ())}
}
