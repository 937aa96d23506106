package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// driver runs the model with no terminal, one command at a time, so that what it shows is the same on every run.
type driver struct {
	testing.TB
	*app
	queue []tea.Cmd
	told  []tea.Msg // what the model has asked of the terminal
}

// drive opens the UI on a configuration. Nothing is loaded until it settles.
func drive(t testing.TB, config scan.Config, size tea.WindowSizeMsg) *driver {
	s := &driver{TB: t, app: newApp(t.Context(), Options{
		Config: config,
		Publish: func(judged *result.Report) *result.Report {
			judged = redact.Report(judged)
			judged.Gate = gate.Decide(judged, gate.Limits{Terms: []result.Terms{{FailOn: result.Fails, MaxPrivilege: result.NonRoot}}})
			return judged
		},
		Style: func(fix string) report.Style { return report.Style{FixCommand: fix} },
		Command: func(config scan.Config, arguments ...string) string {
			return strings.Join(slices.Concat([]string{"oc sccfit"}, arguments, config.Targets), " ")
		},
	})}
	s.queue = append(s.queue, s.Init())
	s.send(size)
	return s
}

var small, large = tea.WindowSizeMsg{Width: 80, Height: 24}, tea.WindowSizeMsg{Width: 200, Height: 60}

// repository is settled before any test changes directory.
var repository, _ = filepath.Abs("..")

// enterDemo changes to a copy of the demo project, and returns what its .sccfit.yaml says.
func enterDemo(t testing.TB) scan.Config {
	dir := filepath.Join(t.TempDir(), "demo")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(repository, "fixtures", "demo"))))
	t.Chdir(dir)
	config := scan.Config{Targets: []string{"."}, Reader: imagescan.Options{Offline: true, RegistriesConf: os.DevNull}}
	for _, name := range []string{"web", "api"} {
		config.Builds.Dockerfiles = append(config.Builds.Dockerfiles, scan.Link{Ref: "registry.example/shop/" + name, To: name + "/Dockerfile"})
	}
	for _, name := range []string{"nginx", "postgres", "python", "redis"} {
		config.Sources = append(config.Sources, scan.Link{Ref: "registry.example/" + name, To: "oci:images/" + name})
	}
	return config
}

// driveDemo opens a copy of the demo project, and waits until it is judged.
func driveDemo(t testing.TB) *driver {
	s := drive(t, enterDemo(t), small)
	s.settle()
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, name, content string) {
	t.Helper()
	must(t, os.WriteFile(name, []byte(content), 0o666))
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

// send draws after each message, as the program does: windows learn their sizes from that.
func (s *driver) send(message tea.Msg) tea.View {
	if _, command := s.Update(message); command != nil {
		s.queue = append(s.queue, command)
	}
	return s.View()
}

// step runs the oldest command that waits.
func (s *driver) step() {
	command := s.queue[0]
	s.queue = s.queue[1:]
	switch message := command().(type) {
	case tea.BatchMsg:
		s.queue = append(s.queue, message...)
	case task.Reply:
		s.send(message)
	default:
		s.told = append(s.told, message)
	}
}

func (s *driver) settle() {
	for len(s.queue) > 0 {
		s.step()
	}
}

var namedKeys = map[string]tea.KeyPressMsg{
	"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab}, "space": {Code: tea.KeySpace, Text: " "},
	"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "pgdown": {Code: tea.KeyPgDown}, "backspace": {Code: tea.KeyBackspace},
	"ctrl+c": {Code: 'c', Mod: tea.ModCtrl}, "ctrl+u": {Code: 'u', Mod: tea.ModCtrl},
}

// keysOf reads words that are each the name of a key, or else text to type.
func keysOf(script string) []tea.KeyPressMsg {
	var keys []tea.KeyPressMsg
	for word := range strings.FieldsSeq(script) {
		if key, ok := namedKeys[word]; ok {
			keys = append(keys, key)
			continue
		}
		for _, letter := range word {
			keys = append(keys, tea.KeyPressMsg{Code: letter, Text: string(letter)})
		}
	}
	return keys
}

// play presses keys, and lets the work of each finish.
func (s *driver) play(script string) {
	for _, key := range keysOf(script) {
		s.send(key)
		s.settle()
	}
}

// click presses the left button on the first place where the screen shows a text.
func (s *driver) click(text string) {
	s.Helper()
	for y, line := range strings.Split(s.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			s.send(tea.MouseClickMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft})
			s.settle()
			return
		}
	}
	s.Fatalf("nothing to click: want %q; the screen is:\n%s", text, s.screen())
}

func (s *driver) screen() string {
	screen, _ := s.draw()
	return screen.String()
}

// expect checks that the screen shows every text, however it is spaced. One that starts with ! must be absent.
func (s *driver) expect(texts ...string) {
	s.Helper()
	screen := strings.Join(strings.Fields(s.screen()), " ")
	for _, text := range texts {
		if sought, absent := strings.CutPrefix(text, "!"); strings.Contains(screen, sought) == absent {
			s.Fatalf("want %q; the screen is:\n%s", text, s.screen())
		}
	}
}

func (s *driver) hasQuit() bool { return slices.Contains(s.told, tea.Msg(tea.QuitMsg{})) }

func (s *driver) verdicts() map[string]result.Verdict {
	verdicts := map[string]result.Verdict{}
	for _, item := range s.listing.Items {
		verdicts[item.Name] = item.Verdict
	}
	return verdicts
}
