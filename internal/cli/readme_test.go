package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
)

func TestTheReadmeShowsWhatTheDemoPrints(t *testing.T) {
	page, err := os.ReadFile(checkout.Path("README.md"))
	if err != nil {
		t.Fatal(err)
	}
	demo := exec.CommandContext(t.Context(), "oc-sccfit", "scan", "fixtures/demo")
	demo.Dir, demo.Env = checkout.Path(), append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir())
	printed, _ := demo.Output() // its gate fails
	rest := string(printed)
	for line := range strings.Lines(regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(string(page))[1]) {
		if strings.TrimSpace(line) == "..." {
			continue
		}
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("the demo does not print %q there:\n%s", line, printed)
		}
	}
}
