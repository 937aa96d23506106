package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
)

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

var topOfManifest = lazy.Regexp(`(?m)^(apiVersion|kind):|^\{?\s{0,4}"apiVersion":`)

// isInput reports whether a file exists, and looks like something that is scanned.
func isInput(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	stored, _ := os.ReadFile(file) // then it cannot be replaced either
	return source.IsDockerfile(file) || source.IsManifest(file) && topOfManifest.MatchString(input.Text(stored))
}

// mayReplace keeps an output from taking the place of a file that the run has read. It
// returns false with no error for the baseline of a run that did not pass, which a retry would pass against.
func (f *outputFlags) mayReplace(o output, gate *result.Gate) (bool, error) {
	if info, err := os.Stat(o.file); err != nil || !info.Mode().IsRegular() {
		return true, nil //nolint:nilerr // there is nothing to lose
	}
	named, isBaseline := input.Among(o.file, f.command.Flags().Args()...), input.Among(o.file, f.baseline)
	switch {
	case isBaseline && !named && o.format.Name == "json":
		return gate.Status == result.Passed, nil
	case isBaseline, named, input.Among(o.file, os.Stdin.Name()), input.Among(o.file, input.Names()...) && !isReport(o.file):
		return false, fmt.Errorf("-o %s=%s: this run has read that file, and it would be lost; name another", o.format.Name, o.file)
	}
	return true, nil
}

// ownReport matches a file that is empty, or that holds one of the formats.
const ownReport = `\A\s*(?:\z|\[\]\s*\z|\{\s*"schemaVersion"|\[\s*\{[^}]*"check_name"|<!-- sccfit -->|::(?:error|warning|notice)` +
	`|(?s:[{<].{0,900}?(?:"name": "sccfit"|name="sccfit"|<title>sccfit)))|(?m:^The gate (?:passed|failed|is incomplete))`

// isReport tells an earlier run's output, which a scan of its directory reads in passing, from the user's own files.
func isReport(file string) bool {
	stored, err := os.ReadFile(file)
	return err == nil && regexp.MustCompile(ownReport).MatchString(input.Text(stored))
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
