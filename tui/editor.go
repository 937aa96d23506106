package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

type editorClosed struct{ err error }

// openEditor goes to the line that a finding blames; without one, to that of the worst, or to the workload.
func (a *app) openEditor(item *listing.Item, finding *result.Finding) tea.Cmd {
	if findings := findingsOf(item); finding == nil && len(findings) > 0 && findings[0].Verdict != "" {
		finding = findings[0].Finding
	}
	source := item.Result.Source
	if finding != nil && finding.Source.File != "" {
		source = finding.Source
	}
	// An absolute path cannot be taken for one of the editor's options.
	path, _ := filepath.Abs(filepath.FromSlash(source.File))
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		a.warn("%s has no file here to edit.", item.Name)
		return nil
	}
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), either(runtime.GOOS == "windows", "notepad", "vi"))
	words := editorCommand(editor, path, max(source.Line, 1))
	return tea.ExecProcess(exec.Command(words[0], words[1:]...), func(err error) tea.Msg { return editorClosed{err} })
}

// editorCommand spells "open this file at this line" as the editor likes it.
func editorCommand(editor, path string, line int) []string {
	words, err := shell.Fields(editor, nil)
	if _, missing := exec.LookPath(editor); missing == nil || err != nil || len(words) == 0 {
		words = []string{editor} // a program's path may have spaces and backslashes
	}
	switch place := fmt.Sprintf("%s:%d", path, line); strings.TrimSuffix(filepath.Base(words[0]), ".exe") {
	case "code", "code-insiders", "codium", "cursor":
		return append(words, "--goto", place)
	case "hx", "subl", "zed":
		return append(words, place)
	case "notepad":
		return append(words, path)
	}
	return append(words, fmt.Sprintf("+%d", line), path)
}

func (a *app) afterEditing(err error) tea.Cmd {
	if err != nil {
		a.warn("The editor failed: %v. Set $EDITOR to the one that you use.", err)
		return nil
	}
	return a.rescan()
}
