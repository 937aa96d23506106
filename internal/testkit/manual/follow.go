package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sccfit/sccfit/internal/testkit/checkout"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// Reader is someone who follows the manual.
type Reader struct {
	Setting Setting
	// Env is laid over the test's own variables, and over those that give each page a home and a registry.
	Env []string
	// Prelude is run by the shell before each page.
	Prelude string
}

// ownGo leaves Go its modules and settings, which a page's new home lacks.
const ownGo = `go() { HOME=$OWN_HOME command go "$@"; }; `

var (
	// unreadable is how the plugin says that something which a page names is not there.
	unreadable = regexp.MustCompile(`NOT READ|could not be read: (not found|unreachable|unauthorised|blocked)`)
	expiry     = regexp.MustCompile(`expires: [\d-]+`)
)

// Follow runs each page that has a block for the reader's setting: those blocks, and the
// ones before them that need nothing. A page has one shell, and a copy of the examples.
func Follow(t *testing.T, reader Reader) {
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	check(t, err)
	env := append(os.Environ(), "GOCACHE="+strings.TrimSpace(string(cache)), "CONTAINERS_REGISTRIES_CONF="+serveImages(t), "KUBECONFIG="+os.DevNull, "OWN_HOME="+os.Getenv("HOME"))
	followed := 0
	for name, page := range pages(t) {
		steps, err := parse(page)
		check(t, err)
		steps = slices.DeleteFunc(steps, func(s step) bool { return s.setting != Offline && s.setting != reader.Setting })
		for len(steps) > 0 && steps[len(steps)-1].setting != reader.Setting {
			steps = steps[:len(steps)-1]
		}
		if len(steps) > 0 {
			followed++
			t.Run(strings.TrimPrefix(name, "docs/"), func(t *testing.T) { reader.follow(t, name, steps, env) })
		}
	}
	if followed == 0 {
		t.Errorf("no page has a block that needs %q", reader.Setting)
	}
}

func (r Reader) follow(t *testing.T, page string, steps []step, env []string) {
	home, results := t.TempDir(), t.TempDir()
	clone := filepath.Join(home, "sccfit")
	for _, dir := range []string{"fixtures/demo", "fixtures/examples", "completion"} {
		check(t, os.CopyFS(filepath.Join(clone, dir), os.DirFS(checkout.Path(dir))))
	}
	script := []byte(ownGo + r.Prelude + "\n")
	for i, s := range steps {
		result := fmt.Sprintf("%s/%d", results, i)
		if s.file != "" {
			// A waiver's date would otherwise pass, and fail the test.
			text := expiry.ReplaceAllString(s.text, "expires: "+time.Now().AddDate(1, 0, 0).Format(time.DateOnly))
			check(t, os.WriteFile(result+".in", []byte(text), 0o644))
			s.command = fmt.Sprintf("cat %q %s%q", result+".in", map[bool]string{false: ">", true: ">>"}[s.appends], s.file)
		}
		script = fmt.Appendf(script, "{ %s\n} >%q 2>&1; echo $? >%q\n", s.command, result+".out", result+".status")
	}
	shell := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", string(script))
	shell.Dir, shell.Env = clone, slices.Concat(env, []string{"HOME=" + home, "XDG_CACHE_HOME=" + home + "/.cache"}, r.Env)
	if output, err := shell.CombinedOutput(); err != nil || len(output) > 0 {
		t.Fatalf("%s: %v\n%s", page, err, output)
	}
	for i, s := range steps {
		printed, err := os.ReadFile(fmt.Sprintf("%s/%d.out", results, i))
		check(t, err)
		status, err := os.ReadFile(fmt.Sprintf("%s/%d.status", results, i))
		check(t, err)
		if fault := s.fault(strings.TrimSpace(string(status)), string(printed)); fault != "" {
			t.Errorf("%s:%d: %s\n$ %s\n%s", page, s.line, fault, s.command, printed)
		}
	}
}

// fault says what went wrong with a step. The gate may fail, but a command must do its job and find what it names.
func (s step) fault(status, printed string) string {
	gated := strings.Contains(s.command, " sccfit ") && (status == "1" || status == "3")
	switch shows := s.file == "" && s.text != ""; {
	case status != "0" && !gated:
		return "exit status " + status
	case !shows && unreadable.MatchString(printed):
		return "something was not read"
	case shows && firstUntrueLine(s.text, printed) != "":
		return "the command does not print this there: " + firstUntrueLine(s.text, printed)
	}
	return ""
}

// serveImages puts the demo's images in a registry, and returns a registries.conf that sends registry.example to it.
func serveImages(t *testing.T) string {
	registry := testimage.NewRegistry(t)
	for name, image := range map[string]string{
		"nginx:1.27": "nginx", "redis:7": "redis", "postgres:17": "postgres",
		"shop/api:2.0": "python", "shop/web:1.4": "nginx", "shop/web:1.5": "nginx",
	} {
		text, err := os.ReadFile(checkout.Path("fixtures", "demo", "images", image+".image"))
		check(t, err)
		registry.Push(t, name, testimage.MustParse(t, string(text)))
	}
	file := filepath.Join(t.TempDir(), "registries.conf")
	check(t, os.WriteFile(file, fmt.Appendf(nil, "[[registry]]\nprefix = 'registry.example'\nlocation = '%s'\n", registry.Host), 0o644))
	return file
}
