//go:build linux && (amd64 || arm64)

package tracer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sccfit/sccfit/internal/verify/trace"
)

// TestMain is the tracer too, or a program that writes from a second thread.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "write-from-a-thread" {
		written := make(chan error)
		go func() { written <- os.WriteFile(os.Args[2], nil, 0o600) }() // the first thread is locked
		<-written
		return
	}
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

// sandbox is a directory with a copy of the tracer, a directory "open" that anyone may write and one "shut" that nobody may.
type sandbox struct {
	*testing.T
	dir string
}

func newSandbox(t *testing.T) sandbox {
	s := sandbox{t, t.TempDir()}
	self, err := os.ReadFile("/proc/self/exe")
	if err := errors.Join(err, os.WriteFile(s.path("tracer"), self, 0o755), os.Chmod(filepath.Dir(s.dir), 0o755), os.Chmod(s.dir, 0o755),
		os.Mkdir(s.path("open"), 0o777), os.Chmod(s.path("open"), 0o777), os.Mkdir(s.path("shut"), 0o555)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.dir, name) }

// tracer runs as a user with no privilege.
func (s sandbox) tracer(arguments ...string) *exec.Cmd {
	command := exec.Command(s.path("tracer"), arguments...)
	if command.Dir, command.Env = s.dir, []string{"PATH=/usr/bin:/bin"}; os.Getuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 61900, Gid: 61900}}
	}
	return command
}

func (s sandbox) script(text string) *exec.Cmd {
	return s.tracer("run", "open/events", "0", "sh", "-c", text)
}

// calls spells the trace's lines about the sandbox, as in "touch write shut/a EACCES".
func (s sandbox) calls() (calls []string) {
	text, _ := os.ReadFile(s.path("open/events")) // a missing one has no lines
	for line := range bytes.Lines(text) {
		var event trace.Event
		if err := json.Unmarshal(line, &event); err != nil {
			s.Fatal(err)
		}
		if event.Op == trace.Untraced {
			s.Skip("this machine allows no tracing: ", event.Reason)
		}
		if name, inside := strings.CutPrefix(event.Path, s.dir+"/"); inside {
			calls = append(calls, strings.TrimSpace(strings.Join([]string{filepath.Base(event.Program), string(event.Op), name, event.Error}, " ")))
		}
	}
	return calls
}

func TestCallsAreRecordedAcrossChildrenAndThreads(t *testing.T) {
	s := newSandbox(t)
	command := s.script(`touch shut/a; (cd open && mkdir made && mv made ../shut/moved); ./tracer write-from-a-thread shut/b
		(mkdir shut/c &) | cat; echo >open/d; echo >open/d; chmod 0 open/d; cat open/d open/missing; test -w shut; exit 7`)
	if _ = command.Run(); command.ProcessState.ExitCode() != 7 {
		t.Errorf("%s, want exit status 7", command.ProcessState)
	}
	want := []string{
		"touch write shut/a EACCES", "mkdir write open/made", "mv replace shut/moved EACCES", "tracer write shut/b EACCES", "mkdir write shut/c EACCES",
		"sh write open/d", "chmod chmod open/d", "cat read open/d EACCES", "sh test-write shut EACCES",
	}
	got := s.calls()
	if kept := slices.DeleteFunc(slices.Clone(got), func(call string) bool { return !slices.Contains(want, call) }); !slices.Equal(kept, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestSignalsArePassedOn(t *testing.T) {
	for script, want := range map[string]int{`trap 'exit 9' TERM; echo up; while :; do sleep 0.1; done`: 9, `echo up; exec sleep 600`: 128 + 15} {
		command := newSandbox(t).script(script)
		out, err := command.StdoutPipe()
		if err := errors.Join(err, command.Start()); err != nil {
			t.Fatal(err)
		}
		_, err = bufio.NewReader(out).ReadString('\n')
		if err := errors.Join(err, command.Process.Signal(syscall.SIGTERM)); err != nil {
			t.Fatal(err)
		}
		if _ = command.Wait(); command.ProcessState.ExitCode() != want {
			t.Errorf("%s: %s, want exit status %d", script, command.ProcessState, want)
		}
	}
}

func TestAProgramThatCannotBeRun(t *testing.T) {
	for program, want := range map[string]int{"no-such-program": notFound, "./text": cannotExecute} {
		s := newSandbox(t)
		if err := os.WriteFile(s.path("text"), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		command := s.tracer("run", "open/events", "0", program)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != want || !strings.Contains(string(output), program) {
			t.Errorf("%s: %s, want exit status %d: %s", program, command.ProcessState, want, output)
		}
	}
}

// A process has at most one tracer, so the inner one is refused.
func TestWhereTracingIsRefusedTheProgramStillRuns(t *testing.T) {
	s := newSandbox(t)
	output, err := s.script(`./tracer run open/inner 0 echo ran; cat open/inner`).Output()
	if s.calls(); err != nil || !strings.HasPrefix(string(output), "ran\n") || !strings.Contains(string(output), `"op":"none"`) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestConnect(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if client, err := listener.Accept(); err == nil {
			line, _ := bufio.NewReader(client).ReadString('\n') // the answer shows what came
			_, _ = io.WriteString(client, "got "+line)
			client.Close()
		}
	}()
	command := newSandbox(t).tracer("connect", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	in, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, "hello\n")
	if output, err := command.Output(); err != nil || string(output) != "got hello\n" {
		t.Errorf("%q, %v", output, err)
	}
}
