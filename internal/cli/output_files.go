package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
)

// output is one -o.
type output struct {
	format report.Format
	file   string // empty for standard output
}

// parseOutputs adds the default format where every other goes to a file, so that a job's log says why it failed.
func parseOutputs(arguments []string) ([]output, error) {
	var outputs []output
	for _, argument := range arguments {
		name, file, toFile := strings.Cut(argument, "=")
		format, err := report.FindFormat(name)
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
		outputs = append(outputs, output{format: report.Formats[0]})
	}
	return outputs, nil
}

// checkDestination spares the user a long run whose output has nowhere to go.
func checkDestination(file string) error {
	if info, err := os.Stat(file); file == "" || err == nil && info.IsDir() {
		return errors.New("name a file")
	}
	if isInput(file) {
		return errors.New("that file is a manifest or a Dockerfile, and would be lost; name another")
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no directory %s", filepath.Dir(file))
	}
	return nil
}

var topOfManifest = regexp.MustCompile(`(?m)^(apiVersion|kind):|^\{?\s{0,4}"apiVersion":`)

// isInput reports whether a file exists, and looks like something that is scanned.
func isInput(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(file) // then it cannot be replaced either
	return source.IsDockerfile(file) || source.IsManifest(file) && topOfManifest.Match(text)
}

// writeOutputs writes all that it can. Files come first, since a closed pipe ends the process.
func writeOutputs(outputs []output, judged *result.Report, style report.Style, terminal *terminal) error {
	var failures []error
	var printed report.Format
	for _, o := range outputs {
		if o.file == "" {
			printed = o.format
			continue
		}
		var content bytes.Buffer
		err := o.format.Write(&content, judged, style)
		if err == nil {
			err = saveOutput(o.file, content.Bytes())
		}
		failures = append(failures, err)
	}
	screen := styleOf(terminal.out)
	style.Color, style.Width = screen.Color, screen.Width
	return errors.Join(append(failures, printed.Write(terminal.out, judged, style))...)
}

// saveOutput replaces an earlier file whole or not at all, since it may be the baseline.
// What cannot be renamed over, such as a pipe or a mounted file, is written in place.
func saveOutput(file string, content []byte) error {
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		before, err := os.ReadFile(file)
		if err == nil {
			err = (&edit.Changeset{Files: []edit.FileChange{{Path: file, Before: before, After: content}}}).Write(context.Background())
		}
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EBUSY) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return os.WriteFile(file, content, 0o666)
}

// repositoryRoot returns the top of the git checkout that the working directory is in, or else that directory.
func repositoryRoot() string {
	here, _ := os.Getwd() // without one, paths stay as they were given
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return here
}
