//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// start runs the plugin in dir. The channel is closed when it has ended.
func start(t *testing.T, dir string, stdin *os.File, arguments ...string) (*exec.Cmd, <-chan struct{}) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "oc-sccfit", arguments...)
	if command.Dir = dir; stdin != nil {
		command.Stdin = stdin
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = command.Wait() // its status is in ProcessState
		close(ended)
	}()
	return command, ended
}

func TestASignalDuringWriteLosesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) { interruptWrite(t, signal) })
	}
}

func interruptWrite(t *testing.T, signal os.Signal) {
	const files, attempts = 300, 10
	for range attempts { // on a busy machine the signal may come too late
		dir, before := t.TempDir(), map[string]string{}
		for i := range files {
			name := filepath.Join(dir, fmt.Sprintf("p%d.yaml", i))
			before[name] = fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: p%d}\nspec:\n"+
				"  securityContext: {runAsUser: 1001}\n  containers: [{name: app, image: app}]\n", i)
			if err := os.WriteFile(name, []byte(before[name]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		command, ended := start(t, dir, nil, "fix", ".", "--no-images", "--write", "--in-place")
		for writing := false; !writing; {
			select {
			case <-ended:
				writing = true
			case <-time.After(time.Millisecond):
				entries, _ := os.ReadDir(dir)
				writing = len(entries) > files
			}
		}
		_ = command.Process.Signal(signal) // it may have ended
		<-ended

		changed := 0
		for name, old := range before {
			if now, err := os.ReadFile(name); err != nil || !strings.HasSuffix(string(now), "image: app}]\n") {
				t.Fatalf("%s holds %q: %v", name, now, err)
			} else if string(now) != old {
				changed++
			}
		}
		entries, _ := os.ReadDir(dir)
		switch status := command.ProcessState.ExitCode(); {
		case len(entries) == files && status > 128 && changed == 0:
			return
		case len(entries) != files || changed != files:
			t.Fatalf("exit status %d, with %d of %d files changed and %d left over", status, changed, files, len(entries)-files)
		}
	}
	t.Fatal("the write was never interrupted")
}
