package tui

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
)

// extensions holds those that are not their format's name.
var extensions = map[string]string{"text": "txt", "markdown": "md", "junit": "xml"}

func (a *app) askExport() {
	if read, total := a.session.Images(); read < total {
		a.warn("Images are still being read, and a report would call them unknown. Export when they are done.")
		return
	}
	var choices []choice
	for _, format := range report.Formats {
		name := "sccfit-report." + cmp.Or(extensions[format.Name], format.Name)
		choices = append(choices, choice{format.Name, name, only(func() { a.askExportFile(format, name) })})
	}
	a.offer("Export a report as", choices, "")
}

func (a *app) askExportFile(format report.Format, name string) {
	guidance := "The report has every workload, whatever the filter." + either(a.session.Supposing(), " It says that it is a what-if.", "")
	a.ask("Write the report to", guidance, name, func(path string) (tea.Cmd, error) {
		path = expandHome(path)
		switch info, _ := os.Stat(path); { // any other trouble shows when it is written
		case info == nil:
			return a.export(format, path), nil
		case info.IsDir():
			return nil, fmt.Errorf("%s is a directory; name a file", path)
		}
		a.confirm("Replace the file?", []string{path + " exists already."}, "replace", func() tea.Cmd { return a.export(format, path) })
		return nil, nil
	})
}

func (a *app) export(format report.Format, path string) tea.Cmd {
	s, results, publish := a.session.Scan(), a.session.Results(), a.options.Publish
	// The command would not find the remedies of a what-if.
	style := a.options.Style(either(len(s.Supposed) > 0, "", a.options.Command(a.session.Config(), "fix")))
	return runInForeground(a, "Making the report", func(ctx context.Context) ([]byte, error) {
		judged, err := results(ctx)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		err = format.Write(&text, publish(s.Report(judged)), style)
		return text.Bytes(), err
	}, func(text []byte) tea.Cmd {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			a.warn("The report was not written: %v", err)
		} else {
			a.say("Wrote %s.", path)
		}
		return nil
	})
}
