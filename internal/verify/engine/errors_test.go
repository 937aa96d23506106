package engine

import (
	"errors"
	"testing"
)

func TestProgramFailure(t *testing.T) {
	for output, want := range map[string]string{
		`Error: runc: runc create failed: unable to start container process: exec: "/app": permission denied: OCI permission denied`:    `exec: "/app": permission denied`,
		`docker: Error response from daemon: unable to start container process: exec: "x": executable file not found in $PATH: unknown`: `exec: "x": executable file not found in $PATH`,
		`Error: creating container storage: no space left on device`:                                                                    "",
	} {
		if got := programFailure(output); got != want {
			t.Errorf("%s\n got %q, want %q", output, got, want)
		}
	}
}

func TestKindsOfFailure(t *testing.T) {
	type kinds struct{ notFound, limit, lostLayer bool }
	for output, want := range map[string]kinds{
		`Error: no volume with name "v" found: no such volume`:                                                  {notFound: true},
		`Error response from daemon: No such container: c`:                                                      {notFound: true},
		`Error: No such image: localhost/i:latest`:                                                              {notFound: true},
		`Error: unlinkat /var/lib/containers/c: no such file or directory`:                                      {},
		`runc create failed: error setting rlimit type 7: operation not permitted`:                              {limit: true},
		"Error: crun: setrlimit `RLIMIT_NOFILE`: Operation not permitted":                                       {limit: true},
		`Error: checking if cached image exists from a previous build: getting top layer info: layer not known`: {lostLayer: true},
	} {
		err := &Error{Command: "podman", Output: output}
		if got := (kinds{isNotFound(err), isLimitRefused(err), isLostLayer(err)}); got != want {
			t.Errorf("%s\n got %+v, want %+v", output, got, want)
		}
	}
	if isNotFound(errors.New("no such container")) || isLimitRefused(nil) {
		t.Error("only an engine's own output counts")
	}
}

func TestABuildKeepsTheCacheThatItFound(t *testing.T) {
	const log = `STEP 2/3: RUN make
--> Using cache 0123456789abcdef
--> 0123456789a
STEP 3/3: USER 1001
--> fedcba987654
`
	if got := newSteps(log, "sha256:0123456789abcdef\n"); len(got) != 1 || got[0] != "fedcba987654" {
		t.Errorf("got %q", got)
	}
}
