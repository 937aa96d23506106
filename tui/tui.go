// Package tui is sccfit's terminal UI. It shows an assessment and decides nothing.
//
// It is exported only for the command line: it is not part of the promised API,
// and may change in any release.
//
// What is known lives in the packages below internal, which draw nothing: session
// keeps the scan judged, listing arranges its rows, and inspect looks into one. This
// package turns keys into calls on those, and their state into paint.Blocks.
package tui

import (
	"context"
	"io"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// Options are what the command line hands over.
type Options struct {
	Config scan.Config
	In     io.Reader
	Out    io.Writer

	// Publish and Style finish a report for export, as scan would.
	Publish func(*result.Report) *result.Report
	Style   func(fixCommand string) report.Style
	// Command spells a call of the plugin on a configuration's targets, with the flags that were given.
	Command func(config scan.Config, arguments ...string) string
}

// Run shows the UI until the user leaves it or ctx ends. If nothing could ever be
// loaded it returns the reason, so that the reason outlasts the screen.
func Run(ctx context.Context, options Options) error {
	work, stop := context.WithCancel(ctx)
	a := newApp(work, options)
	defer a.session.AwaitCleanUp()
	defer stop()
	// The caller turns signals into the end of ctx.
	program := tea.NewProgram(a, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInput(options.In), tea.WithOutput(options.Out))
	if _, err := program.Run(); err != nil {
		return err
	}
	return a.failure
}
