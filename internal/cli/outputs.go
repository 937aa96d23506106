package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
)

// output is one -o.
type output struct {
	format report.Format
	file   string // empty for standard output
}

// parseOutputs adds the default format where every other goes to a file, so that a job's log says why it failed.
func parseOutputs(arguments []string, known report.FormatList) ([]output, error) {
	var outputs []output
	for _, argument := range arguments {
		name, file, toFile := strings.Cut(argument, "=")
		format, err := known.Find(name)
		if err != nil {
			return nil, err
		}
		if toFile && file != "-" {
			if err := checkDestination(file); err != nil {
				return nil, fmt.Errorf("-o %s: %w", argument, err)
			}
			file = filepath.Clean(file)
		} else {
			file = ""
		}
		if i := slices.IndexFunc(outputs, func(other output) bool { return other.file == file }); i >= 0 {
			return nil, fmt.Errorf("-o %s and -o %s would go to the same place; give each its own, as in -o %s=FILE", arguments[i], argument, name)
		}
		outputs = append(outputs, output{format, file})
	}
	if !slices.ContainsFunc(outputs, func(o output) bool { return o.file == "" }) {
		outputs = append(outputs, output{format: known[0]})
	}
	return outputs, nil
}

// write writes all the outputs that it can. Files come first, since a closed pipe ends the process.
func (f *outputFlags) write(judged *result.Report, style report.Style) error {
	var failures []error
	var printed report.Format
	for _, o := range f.outputs {
		if o.file == "" {
			printed = o.format
		} else {
			failures = append(failures, f.writeFile(o, judged, style))
		}
	}
	screen := styleOf(f.terminal.out)
	style.Color, style.Width = screen.Color, screen.Width
	return errors.Join(append(failures, printed.Write(f.terminal.out, judged, style))...)
}

func (f *outputFlags) writeFile(o output, judged *result.Report, style report.Style) error {
	may, err := f.mayReplace(o, judged.Gate)
	if err != nil {
		return err
	} else if !may {
		fmt.Fprintln(f.terminal.err, printable.Line("note: the baseline "+o.file+" is kept as it was, since the gate did not pass; "+
			"to accept this run, save it with --baseline ''"))
		return nil
	}
	var content bytes.Buffer
	if err := o.format.Write(&content, judged, style); err != nil {
		return err
	}
	return saveOutput(o.file, content.Bytes())
}
