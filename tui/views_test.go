package tui

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/testkit/console"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

var (
	update   = flag.Bool("update", false, "write testdata/views from what is drawn")
	pictures = flag.String("pictures", "", "draw every view as SVG in this `directory`: dark, light and without colour")
)

// view is a screen, and the way to it from a copy of the demo project.
type view struct {
	name, keys string
	arrange    func(testing.TB, *scan.Config)
	unsettled  bool
}

var views = []view{
	{name: "overview"},
	{name: "filtering", keys: "/ deploy space !ready down"},
	{name: "no-match", keys: "/ zebra enter"},
	{name: "by-image", keys: "b", arrange: withFleet},
	{name: "by-cause", keys: "b b", arrange: withFleet},
	{name: "fleet", keys: "j j", arrange: withFleet},
	{name: "findings", keys: "j enter"},
	{name: "findings-rejected", keys: "enter"},
	{name: "sccs", keys: "enter tab"},
	{name: "files", keys: "j enter enter"},
	{name: "files-unread", keys: "/ payments enter enter tab tab"},
	{name: "remedies", keys: "j enter h"},
	{name: "remedies-grant", keys: "/ agent enter enter h", arrange: withNodeAgent},
	{name: "what-if-menu", keys: "i"},
	{name: "what-if-range", keys: "i j j j enter 12x enter"},
	{name: "what-if", keys: "i enter / anyuid enter enter"},
	{name: "staged", keys: "A"},
	{name: "review", keys: "A w"},
	{name: "confirm", keys: "A w w"},
	{name: "written", keys: "A w w y"},
	{name: "quit", keys: "space q"},
	{name: "copy", keys: "y"},
	{name: "verify", keys: "j v"},
	{name: "export", keys: "x"},
	{name: "help", keys: "?"},
	{name: "gate", keys: "!", arrange: withBrokenFile},
	{name: "plan", keys: "P space", arrange: withFleet},
	{name: "plan-change", keys: "P enter", arrange: withFleet},
	{name: "twins", arrange: withTwins},
	{name: "file-search", keys: "j enter enter / nginx enter"},
	{name: "file-text", keys: "j enter enter / nginx.conf enter enter"},
	{name: "awkward-text", keys: "/ wide enter", arrange: withAwkwardText},
	{name: "loading", unsettled: true},
	{name: "empty", arrange: func(_ testing.TB, c *scan.Config) { *c = scan.Config{Targets: []string{"deploy/project.yaml"}} }},
	{name: "failed", arrange: func(_ testing.TB, c *scan.Config) { *c = scan.Config{Targets: []string{"./deplyo"}} }},
}

// withFleet has more workloads than fit on a small screen, in three projects.
func withFleet(t testing.TB, _ *scan.Config) { writeFleet(t, 30, 3) }

// writeFleet adds copies of the demo's workloads, each under a name of its own.
func writeFleet(t testing.TB, workloads, projects int) {
	var originals, fleet []string
	for _, name := range []string{"web", "db", "api", "cache", "payments"} {
		originals = append(originals, readFile(t, "deploy/"+name+".yaml"))
	}
	for i := range workloads {
		project := i % projects
		fleet = append(fleet, strings.Replace(originals[i/projects%len(originals)], "\n  namespace: shop", fmt.Sprintf("-%d\n  namespace: team-%d", i, project), 1))
	}
	writeFile(t, "deploy/fleet.yaml", strings.Join(fleet, "---\n"))
}

// withTwins has workloads that only their files tell apart, in two projects.
func withTwins(t testing.TB, _ *scan.Config) {
	web := readFile(t, "deploy/web.yaml")
	for _, environment := range []string{"production", "staging"} {
		must(t, os.Mkdir("deploy/"+environment, 0o777))
		writeFile(t, "deploy/"+environment+"/web.yaml", strings.Replace(web, "namespace: shop", "namespace: storefront", 1))
	}
}

// withNodeAgent has a workload that only a grant lets run.
func withNodeAgent(t testing.TB, _ *scan.Config) {
	writeFile(t, "deploy/agent.yaml", `apiVersion: v1
kind: Pod
metadata: {name: agent, namespace: shop}
spec:
  hostPID: true
  containers: [{name: agent, image: "registry.example/python:3.12", command: [gunicorn, --bind, "0.0.0.0:8080", "app:app"]}]
`)
}

func withBrokenFile(t testing.TB, _ *scan.Config) {
	writeFile(t, "deploy/broken.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: [\n")
}

// withAwkwardText has wide characters, and escape codes that would set the title and clear the screen.
func withAwkwardText(t testing.TB, _ *scan.Config) {
	writeFile(t, "deploy/倉庫.yaml", `apiVersion: v1
kind: Pod
metadata: {name: "wide-在庫管理-\e]0;title\a", namespace: shop}
spec:
  containers:
    - {name: "店\e[2J", image: "registry.example/redis:7", workingDir: "/在庫\e[2J", securityContext: {runAsUser: 7}}
`)
}

func (v view) reach(t *testing.T, size tea.WindowSizeMsg) *driver {
	config := enterDemo(t)
	if v.arrange != nil {
		v.arrange(t, &config)
	}
	s := drive(t, config, size)
	if !v.unsettled {
		s.settle()
	}
	s.play(v.keys)
	return s
}

// TestViews compares each screen with its stored text. After a change, run it with -update and read the diff.
func TestViews(t *testing.T) {
	for _, v := range views {
		for _, size := range []tea.WindowSizeMsg{small, large} {
			name := fmt.Sprintf("%s-%dx%d", v.name, size.Width, size.Height)
			t.Run(name, func(t *testing.T) {
				s, stored := v.reach(t, size), filepath.Join(repository, "tui", "testdata", "views", name+".txt")
				if *update {
					writeFile(t, stored, s.screen())
				}
				if *pictures != "" {
					s.saveSVGs(filepath.Join(*pictures, name))
				}
				if got, want := s.screen(), readFile(t, stored); got != want {
					t.Errorf("the screen is:\n%s\nand %s has:\n%s", got, stored, want)
				}
			})
		}
	}
}

// TestViewsFillAnyWindow also shows that no escape code but the theme's own reaches the terminal.
func TestViewsFillAnyWindow(t *testing.T) {
	for _, v := range views {
		t.Run(v.name, func(t *testing.T) {
			s := v.reach(t, small)
			for _, width := range []int{1, narrowest - 1, narrowest, 61, 80, 119, sideBySide + 1, sideBySide + 2, 300} {
				for _, height := range []int{1, lowest, lowest + 3, 24, 100} {
					content := s.send(tea.WindowSizeMsg{Width: width, Height: height}).Content
					lines := strings.Split(content, "\n")
					if len(lines) != height {
						t.Fatalf("%d lines at %dx%d:\n%s", len(lines), width, height, s.screen())
					}
					for _, line := range lines {
						if ansi.StringWidth(line) != width {
							t.Fatalf("%d cells at %dx%d: %q", ansi.StringWidth(line), width, height, line)
						}
					}
					if text := styleCode.ReplaceAllString(content, ""); strings.ContainsAny(text, "\x1b\a\r\u009b") {
						t.Fatalf("a control character at %dx%d: %q", width, height, text)
					}
				}
			}
		})
	}
}

var styleCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func (s *driver) saveSVGs(name string) {
	screen, _ := s.draw()
	var colourless bytes.Buffer
	_, err := (&colorprofile.Writer{Forward: &colourless, Profile: colorprofile.ASCII}).WriteString(paint.Basic.Render(screen))
	must(s, err)
	must(s, os.MkdirAll(filepath.Dir(name), 0o777))
	for _, variant := range []struct {
		name, content string
		scheme        console.Scheme
	}{
		{"dark", paint.Dark.Render(screen), console.Dark},
		{"light", paint.Light.Render(screen), console.Light},
		{"plain", colourless.String(), console.Dark},
	} {
		cells := uv.NewScreenBuffer(s.width, s.height)
		uv.NewStyledString(variant.content).Draw(cells, cells.Bounds())
		var lines [][]uv.Cell
		for _, line := range cells.Lines {
			lines = append(lines, line)
		}
		writeFile(s, name+"-"+variant.name+".svg", string(variant.scheme.SVG(lines)))
	}
}
