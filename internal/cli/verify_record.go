package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/redact/printable"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/internal/verify/recording"
)

// recorder saves what verify's containers needed, for --record.
type recorder struct {
	terminal *terminal
	name     string

	file           *recording.File
	saved, skipped int
}

// open finds a mistake in the file before anything is run.
func (r *recorder) open() error {
	if r.name == "" {
		return nil
	}
	err := checkDestination(r.name)
	if err == nil {
		var stored []byte
		if stored, err = os.ReadFile(r.name); err == nil || errors.Is(err, fs.ErrNotExist) {
			r.file, err = recording.Open(r.name, input.Text(stored))
		}
	}
	if err != nil {
		return fmt.Errorf("--record %s: %w", r.name, err)
	}
	return nil
}

// verify is verify.Verify, and takes a recording of each container.
func (r *recorder) verify(ctx context.Context, s *scan.Scan, subject scan.Subject, options verify.Options) (verify.Verified, error) {
	verified, err := verify.Verify(ctx, s, subject, options)
	if err != nil || r.file == nil {
		return verified, err
	}
	var given secret.Known // whatever its name, since a variable that is passed by hand is seldom anything else
	for _, variable := range options.Env {
		if given.Add(variable.Name, variable.Value); len(variable.Value) >= 8 && variable.Value[0] != '/' {
			given = append(given, variable.Value)
		}
	}
	pod := verified.Subject.Facts()
	mask := verified.Subject.MaskIn(pod)
	for _, c := range pod.Containers {
		traced := recording.Container{Container: c, Pod: pod, Traced: verified.Traced[c.Name], Mask: func(text string) string { return given.Mask(mask(text)) }}
		switch recorded, err := traced.Profile(); {
		case errors.Is(err, recording.ErrNeedless):
			r.say("%s: container %s needs no recording: %v", subject.Workload, c.Name, err)
		case err != nil:
			r.skipped++
			r.say("%s: container %s is not recorded: %v", subject.Workload, c.Name, err)
		default:
			if err := r.file.Put(recorded); err != nil {
				return verified, err
			}
			if r.saved++; recorded.Omits != "" {
				r.say("%s: %s, so a later failure would be missed", subject.Workload, recorded.Omits)
			}
		}
	}
	return verified, nil
}

// save writes the file, unless there is nothing to add. scanWith is the command that replays it.
func (r *recorder) save(scanWith string) error {
	if r.saved == 0 {
		return nil
	}
	content, err := r.file.Bytes()
	if err == nil {
		err = saveOutput(r.name, content)
	}
	if err != nil {
		return fmt.Errorf("--record %s: %w", r.name, err)
	}
	r.say("Recorded %s in %s. To check later builds with no engine: %s", report.Count(r.saved, "container"), r.name, scanWith)
	return nil
}

// status keeps a run that was asked for a recording, and could not make one, from passing.
func (r *recorder) status() error {
	if r.skipped > 0 {
		return statusIncomplete
	}
	return nil
}

func (r *recorder) say(format string, arguments ...any) {
	fmt.Fprintln(r.terminal.err, printable.Line(secret.Mask(fmt.Sprintf(format, arguments...))))
}
