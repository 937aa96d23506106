//go:build e2e

package containers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/testkit/manual"
)

func TestManual(t *testing.T) {
	rig.Need(t, "oc")
	p := newIsolated(t, "")
	path := "PATH=" + filepath.Dir(rig.Plugin(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	manual.Follow(t, manual.Reader{Setting: manual.Engine, Env: append(p.env, path)})
}
