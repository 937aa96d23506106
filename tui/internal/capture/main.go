// Capture runs the plugin's terminal UI on a project, and writes its screens as SVG for the docs.
//
//	capture PLUGIN PROJECT DIR
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sccfit/sccfit/internal/testkit/console"
)

const width, height = 118, 32

// scenes follow each other in one run.
var scenes = []struct {
	file, keys string
	await      []string
}{
	{"", "", []string{"1 ready", "gate failed", "!Reading", "!Finding"}},
	{"tui.svg", "j", []string{"─ Deployment/web"}},
	{"tui-sccs.svg", "k\r\t", []string{"StatefulSet/db", "project's UIDs"}},
	{"", "\x1b", []string{"VERDICT"}},
	{"tui-plan.svg", "P", []string{"The plan has"}},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "capture:", err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	if len(arguments) != 3 {
		return errors.New("usage: capture PLUGIN PROJECT DIR")
	}
	plugin, err := filepath.Abs(arguments[0])
	if err != nil {
		return err
	}
	cache, err := os.MkdirTemp("", "sccfit-capture-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)

	command := exec.Command(plugin, ".")
	command.Dir, command.Env = arguments[1], []string{"TERM=xterm-256color", "LANG=C.UTF-8", "HOME=" + cache, "XDG_CACHE_HOME=" + cache}
	terminal, err := console.Start(command, width, height)
	if err != nil {
		return err
	}
	defer terminal.Close()
	for _, scene := range scenes {
		if err := errors.Join(terminal.Type(scene.keys), terminal.Await(scene.await...)); err != nil {
			return err
		}
		time.Sleep(300 * time.Millisecond) // for the rest of the frame
		if scene.file == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(arguments[2], scene.file), console.Dark.SVG(terminal.Cells()), 0o666); err != nil {
			return err
		}
	}
	return nil
}
