package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/sccfit/sccfit/internal/fix"
	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
)

// logFlags name the logs that fix takes as evidence.
type logFlags struct {
	files     []string
	container string
}

func (l *logFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&l.files, "from-log", nil, "take the denials in a pod's saved log as observed (`FILE`, or - for standard input)")
	flags.StringVar(&l.container, "container", "", "with --from-log, the container that the log is of (`NAME`)")
}

// readLogs comes before the scan, so that a mistake is found at once.
func (f *fixing) readLogs(targets []string) (logs []fix.Log, err error) {
	if f.logs.container != "" && len(f.logs.files) == 0 {
		return nil, errors.New("--container says whose log it is; add --from-log")
	}
	for _, name := range f.logs.files {
		var stored []byte
		switch {
		case name != source.Stdin:
			stored, err = input.ReadFile(name)
		case slices.Contains(targets, source.Stdin):
			err = errors.New("standard input is a target already; save the log to a file")
		default:
			stored, err = input.ReadAll(f.terminal.in)
		}
		if err != nil {
			return nil, fmt.Errorf("--from-log %s: %w", name, err)
		}
		logs = append(logs, fix.Log{Name: name, Text: input.Text(stored), Container: f.logs.container, Chosen: len(f.only) > 0})
	}
	return logs, nil
}

// takeLogs reports whether each log has led to a fault.
func (f *fixing) takeLogs(s *scan.Scan, logs []fix.Log) (explained bool, err error) {
	explained = true
	for _, log := range logs {
		taken, err := fix.TakeLog(s, log)
		if err != nil {
			return false, fmt.Errorf("--from-log %s: %w", log.Name, err)
		}
		for _, note := range taken.Notes {
			f.say("%s: %s", log.Name, note)
		}
		explained = explained && taken.Explained
	}
	return explained, nil
}
