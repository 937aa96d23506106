package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/report"
)

// terminal owns the standard streams, and what is known of the screen behind them.
type terminal struct {
	in, out, err *os.File
	command      string // "oc sccfit"
}

func newTerminal(command string) *terminal {
	return &terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr, command: command}
}

func isScreen(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// styleOf returns how to write text to a stream. Lines are wrapped only on a
// screen, so that they stay whole for grep.
func styleOf(file *os.File) report.Style {
	const widest = 120
	style := report.Style{Color: os.Getenv("NO_COLOR") == "" && (isScreen(file) || os.Getenv("CLICOLOR_FORCE") == "1")}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil {
		style.Width = min(width-1, widest)
	}
	return style
}

// examples fills the plugin's name into a command's examples.
func (t *terminal) examples(text string) string {
	return strings.ReplaceAll(strings.Trim(text, "\n"), "SCCFIT", t.command)
}

// commandLine spells a call of the plugin for a shell.
func (t *terminal) commandLine(arguments ...string) string {
	return strings.TrimSpace(t.command + " " + quote.Command(arguments...))
}

// complain prints the error that ends a run.
func (t *terminal) complain(err error) {
	fmt.Fprintln(t.err, "error: "+printable.Text(secret.Mask(err.Error())))
}
