//go:build unix

package cli_test

import (
	"os/exec"
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/manual"
)

func TestManual(t *testing.T) {
	for _, program := range []string{"bash", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	// All that oc does for a plugin is to find it on PATH.
	manual.Follow(t, manual.Reader{Setting: manual.Offline, Prelude: `oc() { "oc-$1" "${@:2}"; }`})
}
