//go:build unix

package tui_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	_ "github.com/sccfit/sccfit/internal/cli" // so that a change to the plugin outdates a cached pass
	"github.com/sccfit/sccfit/internal/testkit/console"
	"github.com/sccfit/sccfit/internal/testkit/testimage"
)

// TestTerminal drives the plugin, freshly built, in a pseudo-terminal.
func TestTerminal(t *testing.T) {
	plugin := filepath.Join(t.TempDir(), "oc-sccfit")
	if output, err := exec.Command("go", "build", "-ldflags=-s", "-o", plugin, "../cmd/oc-sccfit").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, test := range map[string]func(*user){
		"walkthrough": walkthrough, "resize": resize, "copy and edit": copyAndEdit, "no colour": noColour,
		"gate and plan": gateAndPlan, "files and clicks": filesAndClicks, "slow registry": slowRegistry, "signal": signal, "failed start": failedStart,
	} {
		t.Run(name, func(t *testing.T) {
			u := &user{T: t, plugin: plugin, project: filepath.Join(t.TempDir(), "demo"), home: t.TempDir()}
			u.must(os.CopyFS(u.project, os.DirFS("../fixtures/demo")))
			test(u)
		})
	}
}

func walkthrough(u *user) {
	u.open(".")
	u.press("", "1 rejected", "1 fails", "1 at-risk", "1 unknown", "1 ready", "OpenShift 4.20 (assumed)", "UIDs 1000680000/10000")
	u.press("/web\r", "1 of 5", "fails deploy/web root → 1000680000 restricted-v2 image", "!sts/db")

	u.press("\r", "Findings", "unwritable-path", "/var/cache/nginx")
	u.press("\t", "project's UIDs", "anyuid 10 no")
	u.press("\t", "MAY MODE OWNER", "◄ denied")
	u.press("\t", "ends under restricted-v2")
	u.press("G", "+ RUN")
	u.press("\x1b", "VERDICT")

	u.press("i", "What if…")
	u.press("\r/anyuid\r", "Grant anyuid to whom?")
	u.press("\r", "what if anyuid were granted", "~ ● ready deploy/web root → 0 anyuid")
	u.press("u", "fails deploy/web root → 1000680000 restricted-v2 image", "!changed")

	original := u.read("web/Dockerfile")
	u.press(" ", "1 staged")
	u.press("q", "Quit?")
	u.press("n", "!Quit?")
	u.press("w", "Review", "web/Dockerfile")
	u.press("w", "Write", "y write")
	if u.read("web/Dockerfile") != original {
		u.Fatal("the Dockerfile was written before it was confirmed")
	}
	u.press("y", "Wrote", "ready deploy/web", "2 ready", "!fails", "!staged")
	u.leave("q", 0)

	if output, err := u.command("scan", "deploy/web.yaml", "deploy/project.yaml").CombinedOutput(); err != nil || !strings.Contains(string(output), "READY  Deployment/web") {
		u.Errorf("a scan of what was written: %v\n%s", err, output)
	}
}

func gateAndPlan(u *user) {
	if output, err := u.command("fix", ".", "--only", "deploy/cache", "--remedy", "image", "--write").CombinedOutput(); !strings.Contains(string(output), "Dockerfile") {
		u.Fatalf("no image was derived: %v\n%s", err, output)
	}
	u.open(".")
	u.press("", "gate failed (!)", "deploy/api 1001 → 1000680000 restricted-v2 ! ● ready deploy/cache")
	u.press("/gate:unsettled verdict:^ready$\r", "1 of 5", "gate ")
	u.press("!", "What fails it", "StatefulSet/db")
	u.press("\x1b", "VERDICT")
	u.press("P", "The plan", "2 of 5 workloads are ready", "edit web/Dockerfile")
	u.press("j", "Change 2")
	u.press(" ", "Staged the change for 1 workload")
	u.press("w", "Review", "web/Dockerfile")
	u.press("w", "Write 1 file?")
	u.press("y", "Wrote 1 file", "The plan has", "!edit web/Dockerfile")
	u.leave("q", 0)
}

func filesAndClicks(u *user) {
	u.open(".")
	u.press("", "gate failed", "► ■ rejected sts/db")
	u.press("\x1b[<0;20;8M\x1b[<0;20;8m", "► × fails deploy/web")
	u.press("\r\t\t", "MAY MODE OWNER")
	u.press("/nginx.conf\r", "─ /etc/nginx/nginx.conf")
	u.press("\r", "with secrets masked", "pid /run/nginx.pid;")
	u.leave("q", 0)
}

func resize(u *user) {
	u.open(".")
	u.press("", "1 ready", "!reading")
	u.press("j", "─ Deployment/web")
	u.must(u.Resize(200, 60))
	u.press("", "│ ─ Deployment/web")
	u.must(u.Resize(40, 10))
	u.press("", "Make the window")
	u.must(u.Resize(80, 24))
	u.press("", "► × fails deploy/web", "q quit")
	u.press("\x1b[<65;10;8M", "► ● ready deploy/api") // the wheel
	u.leave("\x03", 0)
}

func copyAndEdit(u *user) {
	editor := filepath.Join(u.home, "editor")
	u.must(os.WriteFile(editor, []byte("#!/bin/sh\necho \"$1\" >line\ngrep -v 999 \"$2\" >edited && mv edited \"$2\"\n"), 0o755))
	u.env = []string{"EDITOR=" + editor}
	u.open(".")
	u.press("", "► ■ rejected sts/db", "fix ")
	u.press("y", "the fix command")
	u.press("\r", "Copied")
	clipboard := regexp.MustCompile(`\x1b\]52;c;([^\a\x1b]*)`)
	u.must(u.Until("OSC 52", func() bool { return clipboard.MatchString(u.Output()) }))
	if copied, _ := base64.StdEncoding.DecodeString(clipboard.FindStringSubmatch(u.Output())[1]); !strings.HasPrefix(string(copied), "oc sccfit fix --only statefulset/db") {
		u.Errorf("copied %q", copied)
	}

	lines := strings.Split(u.read("deploy/db.yaml"), "\n")
	u.press("e", "Scanned again", "!rejected")
	var line int
	if _, err := fmt.Sscanf(u.read("line"), "+%d", &line); err != nil || !strings.Contains(lines[line-1], "999") {
		u.Errorf("the editor was sent to line %q", u.read("line"))
	}
	u.leave("q", 0)
}

func noColour(u *user) {
	u.env = []string{"NO_COLOR=1"}
	u.open(".")
	u.press("", "► ■ rejected sts/db", "● ready deploy/api")
	for _, line := range u.Cells() {
		for _, cell := range line {
			if cell.Style.Fg != nil || cell.Style.Bg != nil {
				u.Fatalf("%q has a colour", cell.Content)
			}
		}
	}
	u.leave("q", 0)
}

func slowRegistry(u *user) {
	registry, held := testimage.NewRegistry(u.T), make(chan struct{})
	registry.Push(u.T, "shop/slow:1", testimage.MustParse(u.T, "user 1001\nentrypoint /app\nprogram /app"))
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-held
		registry.Handler.ServeHTTP(w, r)
	}))
	release := sync.OnceFunc(func() { close(held) })
	defer slow.Close()
	defer release()

	u.project = u.TempDir()
	u.open(testimage.MustParse(u.T, "entrypoint /app\nprogram /app").Layout(u.T), slow.Listener.Addr().String()+"/shop/slow:1")
	u.press("", "1 reading", "1 ready", "waiting", "Reading images: 1 of 2")
	u.press("?", "Help")
	u.press("?", "1 reading")
	release()
	u.press("", "2 ready", "!reading")
	u.leave("q", 0)
}

func signal(u *user) {
	u.open(".")
	u.press("", "1 ready")
	u.must(u.running.Process.Signal(syscall.SIGTERM))
	u.leave("", 130)
}

func failedStart(u *user) {
	u.open("./deplyo")
	u.press("", "Nothing could be scanned", "Press a")
	u.leave("q", 2)
	u.press("", "error:", "deplyo")
}

// user sits at a terminal of 80 by 24, in a copy of the demo project.
type user struct {
	*testing.T
	plugin, project, home string
	env                   []string

	*console.Console
	running *exec.Cmd
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) read(name string) string {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.project, name))
	u.must(err)
	return string(content)
}

func (u *user) command(arguments ...string) *exec.Cmd {
	command := exec.Command(u.plugin, arguments...)
	command.Dir = u.project
	command.Env = append([]string{"TERM=xterm-256color", "HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "CONTAINERS_REGISTRIES_CONF=" + os.DevNull}, u.env...)
	return command
}

func (u *user) open(arguments ...string) {
	u.running = u.command(arguments...)
	var err error
	u.Console, err = console.Start(u.running, 80, 24)
	u.must(err)
	u.Cleanup(u.Close)
	u.must(u.Until("the first frame", func() bool {
		return strings.Contains(u.Text(), "sccfit") && !strings.Contains(u.Text(), "Reading the workloads")
	}))
}

// press types keys, and waits until the screen shows the texts.
func (u *user) press(keys string, texts ...string) {
	u.Helper()
	u.must(u.Type(keys))
	u.must(u.Await(texts...))
}

// leave types keys, after which the program must end and leave the terminal as it found it.
func (u *user) leave(keys string, status int) {
	u.Helper()
	u.must(u.Type(keys))
	got, err := u.Exit()
	if u.must(err); got != status {
		u.Errorf("exit status %d, want %d", got, status)
	}
	u.must(u.Until("the terminal to be restored", u.Restored))
}
