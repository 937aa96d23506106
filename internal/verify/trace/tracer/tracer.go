//go:build linux && (amd64 || arm64)

// Package tracer is the program sccfit-trace, which verify puts into a container.
// It uses only the standard library, so that any Go can build it with no network.
package tracer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

const usage = `usage: sccfit-trace run FILE STEP PROGRAM [ARGUMENT...]   run a program, and add its system calls to FILE
       sccfit-trace step FILE STEP                        mark the beginning of a step in FILE
       sccfit-trace connect PORT                          join standard input and output to a port on loopback
       sccfit-trace print FILE...                         print those of some files that exist
       sccfit-trace idle DURATION                         wait until no process is busy, or they have run for that long
       sccfit-trace regroup GID DIRECTORY...              apply an fsGroup, as the kubelet does`

// failed is the exit status for a fault of the tracer's own, as in env and timeout.
const failed = 125

// The first thread traces, and in the child it is the one that is traced.
func init() { runtime.LockOSThread() }

// Main runs the command line, and returns the exit status.
func Main() int {
	status, err := dispatch(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "sccfit-trace:", err)
		return max(status, failed)
	}
	return status
}

func dispatch(arguments []string) (int, error) {
	is := func(command string, operands int) bool { return len(arguments) > operands && arguments[0] == command }
	switch {
	case is("run", 3):
		out, err := openEvents(arguments[1], arguments[2])
		if err != nil {
			return 0, err
		}
		return run(out, arguments[3:])
	case is(childCommand, 1):
		return child(arguments[1:])
	case is("step", 2):
		_, err := openEvents(arguments[1], arguments[2])
		return 0, err
	case is("connect", 1):
		port, err := strconv.Atoi(arguments[1])
		if err != nil {
			return 0, err
		}
		return 0, connect(port)
	case is("print", 1):
		return 0, printFiles(arguments[1:])
	case is("idle", 1):
		allowed, err := time.ParseDuration(arguments[1])
		if err == nil && !awaitIdle(allowed, sampleActivity) {
			fmt.Println(trace.Starved)
		}
		return 0, err
	case is("regroup", 2):
		gid, err := strconv.Atoi(arguments[1])
		if err != nil {
			return 0, err
		}
		return 0, regroup(gid, arguments[2:])
	}
	return 0, errors.New(usage)
}

// printFiles is cat, for an image that has none.
func printFiles(names []string) error {
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err == nil {
			_, err = os.Stdout.Write(content)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
