//go:build unix

package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestTheDeadlineEndsARunWithWhatIsKnown(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	image := silent.Listener.Addr().String() + "/app:1"
	for line, want := range map[string]string{
		"scan -":             `admitted by restricted-v2(?s:.*)could not be read: the deadline of 2s passed`,
		"preflight " + image: `could not be read: the deadline of 2s passed`,
		"snapshot --kubeconfig /dev/null --request-timeout 1m --server " + silent.URL: `error: the deadline of 2s passed`,
	} {
		command := exec.CommandContext(t.Context(), "oc-sccfit", append(strings.Fields(line), "--deadline=2s")...)
		command.Dir, command.Env = t.TempDir(), append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir(), "CONTAINERS_REGISTRIES_CONF="+os.DevNull)
		command.Stdin = strings.NewReader(`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "` + image + `"}]}}`)
		if said, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 3 || !regexp.MustCompile(want).Match(said) {
			t.Errorf("%s ended with %s:\n%s", line, command.ProcessState, said)
		}
	}
}

func TestASignalEndsEveryWaitForStandardInput(t *testing.T) {
	t.Parallel()
	for line, signal := range map[string]os.Signal{
		"scan - --no-images": os.Interrupt, "fix - --no-images": syscall.SIGHUP, "explain -": os.Interrupt, "report -": syscall.SIGHUP, "preflight -": syscall.SIGTERM,
	} {
		in, feed, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer feed.Close()
		command, ended := start(t, t.TempDir(), in, strings.Fields(line)...)
		in.Close()
		if _, err := feed.Write(make([]byte, 4<<20)); err != nil { // more than a pipe holds, so it is reading by now
			t.Fatal(err)
		}
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if <-ended; command.ProcessState.ExitCode() != 130 {
			t.Errorf("%s ended with %s", line, command.ProcessState)
		}
	}
}
