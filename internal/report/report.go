// Package report renders results for people and for programs.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// Format is a way to render a report.
type Format struct {
	Name  string
	Write writer
}

// FormatList is the formats that one command has, the default first.
type FormatList []Format

// Formats are those of a scan.
var Formats = FormatList{
	{"text", folding(writeText)}, {"json", folding(writeJSON)}, {"sarif", writeSARIF}, {"junit", writeJUnit}, {"markdown", folding(writeMarkdown)},
	{"html", folding(writeHTML)}, {"github", writeGitHub}, {"gitlab", writeGitLab}, {"csv", writeCSV},
}

type writer = func(io.Writer, *result.Report, Style) error

// folding has a format show identical copies of a workload once. Those that annotate files need each copy.
func folding(write writer) writer {
	return func(out io.Writer, report *result.Report, style Style) error {
		return write(out, report.FoldCopies(), style)
	}
}

// Find returns the format of that name.
func (list FormatList) Find(name string) (Format, error) {
	for _, format := range list {
		if format.Name == name {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("no output format %q; choose %s", name, strings.Join(list.Names(), ", "))
}

// Names lists the formats' names.
func (list FormatList) Names() []string {
	names := make([]string, len(list))
	for i, format := range list {
		names[i] = format.Name
	}
	return names
}

// Style is what text for people depends on, besides the results.
type Style struct {
	Color bool
	Width int // the column at which to wrap; 0 wraps nothing

	// FixCommand is what applies the remedies: "oc sccfit fix deploy/".
	FixCommand string
	// RecordCommand is what runs the same targets, and saves a recording.
	RecordCommand string
	// Full prints every alternative remedy whole, and generated objects as YAML.
	Full bool
	// Version is that of the build, for formats that name their maker.
	Version string
	// Repository is the absolute path that SARIF gives files from. If empty, they stay as named.
	Repository string
}
