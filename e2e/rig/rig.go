//go:build e2e

// Package rig is what the end-to-end tests share: the built plugin, and the
// other programs that they need.
package rig

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

// Root is the top of the checkout.
func Root() string { return checkout.Path() }

// Need skips a test whose programs are not installed. In CI it fails instead.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lack(t, program+" is not on PATH; .ci/install installs it")
		}
	}
}

// Lack skips a test for want of something. In CI it fails instead.
func Lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Plugin is the path of the binary that `make build` wrote.
func Plugin(t testing.TB) string {
	t.Helper()
	path := filepath.Join(Root(), "bin", "oc-sccfit")
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run make e2e, which builds it first", err)
	}
	return path
}

// GoCache is the variable that keeps Go's build cache where it is, for a plugin that builds its tracer under a new XDG_CACHE_HOME.
func GoCache(t testing.TB) string {
	t.Helper()
	return "GOCACHE=" + strings.TrimSpace(Must(t, exec.Command("go", "env", "GOCACHE")))
}

// Outcome is how a program ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Run runs a command to its end. Only a failure to start it fails the test.
func Run(t testing.TB, command *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Outcome{Status: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Must runs a command that has to succeed, and returns its standard output.
func Must(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	outcome := Run(t, command)
	if outcome.Status != 0 {
		t.Fatalf("%s: exit status %d\n%s%s", command, outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}
