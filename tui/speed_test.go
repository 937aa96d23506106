package tui

import (
	"fmt"
	"io"
	"regexp"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/scc"
	"github.com/sccfit/sccfit/tui/internal/paint"
)

// driveFleet opens so many workloads, with their images, on a large screen.
func driveFleet(b *testing.B, workloads int) *driver {
	config := enterDemo(b)
	writeFleet(b, workloads, workloads/50)
	// No container is a copy of another, whose start-up would be remembered.
	serial, imageAndEnv := 0, regexp.MustCompile(`(?m)^( +)(image: .*\n)( +env:\n)?`)
	writeFile(b, "deploy/fleet.yaml", imageAndEnv.ReplaceAllStringFunc(readFile(b, "deploy/fleet.yaml"), func(lines string) string {
		serial++
		return imageAndEnv.ReplaceAllString(lines, fmt.Sprintf("$1$2${1}env:\n$1  - {name: SERIAL, value: n%d}\n", serial))
	}))
	// With a Route the file is OpenShift's, so no fix needs an overlay on it all, which kustomize would take minutes over.
	writeFile(b, "deploy/fleet.yaml", readFile(b, "deploy/fleet.yaml")+"\n---\n{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: web}}\n")
	config.Targets = []string{"deploy/fleet.yaml"}
	s := drive(b, config, large)
	s.colors, s.background = colorprofile.ANSI256, paint.Dark
	s.settle()
	if len(s.listing.Items) != workloads {
		b.Fatalf("%d rows, want %d", len(s.listing.Items), workloads)
	}
	return s
}

// BenchmarkKeyPress times one key with 10,000 rows, from its message to the bytes
// for the terminal, as Bubble Tea makes them. The target is 16 ms.
func BenchmarkKeyPress(b *testing.B) {
	s := driveFleet(b, 10_000)
	cells, terminal := uv.NewScreenBuffer(large.Width, large.Height), uv.NewTerminalRenderer(io.Discard, []string{"TERM=xterm-256color"})
	terminal.SetColorProfile(colorprofile.ANSI256)
	terminal.SetFullscreen(true)
	// Each round of keys ends where it began.
	for _, round := range []struct{ name, keys string }{
		{"move", "j j j k k k"},
		{"page", "pgdown pgdown G g"},
		{"filter", "/ web backspace esc"},
		{"sort", "s s s s"},
		{"group", "b b b b"},
		{"stage", "space space"},
		{"open", "enter tab tab tab esc"},
	} {
		b.Run(round.name, func(b *testing.B) {
			keys, pressed := keysOf(round.keys), 0
			for b.Loop() {
				view := s.send(keys[pressed%len(keys)])
				cells.Clear()
				uv.NewStyledString(view.Content).Draw(cells, cells.Bounds())
				terminal.Render(cells.RenderBuffer)
				must(b, terminal.Flush())
				b.StopTimer() // what a key starts in the background holds up no redraw
				s.settle()
				b.StartTimer()
				pressed++
			}
			for ; pressed%len(keys) != 0; pressed++ {
				s.send(keys[pressed%len(keys)])
			}
		})
	}
}

// BenchmarkWhatIf times a change until each of 1,000 workloads has its new
// verdict on the screen. Remedies follow in the background. The target is 200 ms.
func BenchmarkWhatIf(b *testing.B) {
	for _, c := range []struct {
		name   string
		change scan.WhatIf
	}{
		{"grant", scan.WhatIfGranted{SCC: "anyuid"}},
		{"revoke", scan.WhatIfRevoked{SCC: "restricted-v2"}},
		{"priority", scan.WhatIfPriority{SCC: "restricted-v2", Priority: 20}},
		{"range", scan.WhatIfRange{Namespace: "team-0", UIDs: scc.Range{Min: 500, Max: 1499}}},
		{"release", scan.WhatIfRelease{Major: 4, Minor: 10}},
	} {
		b.Run(c.name, func(b *testing.B) {
			changed := 0
			for b.Loop() {
				b.StopTimer() // a what-if that was tried before is remembered, so each gets a new driver
				s := driveFleet(b, 1000)
				b.StartTimer()
				must(b, s.session.Suppose(c.change))
				for s.send(tea.FocusMsg{}); s.listing.Summary.Outdated > 0; {
					s.step()
				}
				changed = s.listing.Summary.Changed
			}
			b.ReportMetric(float64(changed), "changed")
		})
	}
}
