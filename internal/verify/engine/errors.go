package engine

import (
	"errors"
	"regexp"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// An engine's exit status does not say why it failed. This file holds all that depends on its wording.

// Error is a command of the engine that failed.
type Error struct {
	Command string // "podman start"
	Output  string // the end of what it printed
}

func (e *Error) Error() string { return e.Command + ": " + e.Output }

// ProgramError means that the container was set up, and its first program could not be run.
type ProgramError struct{ Message string }

func (e *ProgramError) Error() string { return e.Message }

// LostLayer is how podman 4.3 ends a build if any image is removed while it searches its cache.
const LostLayer = "layer not known"

var (
	isLostLayer    = outputMatches(LostLayer)
	isNotFound     = outputMatches(`(?i)no such (container|image|volume|object)`)
	isLimitRefused = outputMatches(`(?i)rlimit`)
)

func outputMatches(pattern string) func(error) bool {
	return func(err error) bool {
		failure, ok := errors.AsType[*Error](err)
		return ok && regexp.MustCompile(pattern).MatchString(failure.Output)
	}
}

// programFailure picks out a runtime's complaint about the program, as runc and crun word it.
func programFailure(output string) string {
	for _, mark := range []string{"exec: ", "exec /", "exec container process", "executable file", "open executable", "chdir"} {
		if at := strings.Index(output, mark); at >= 0 {
			message, _, _ := strings.Cut(output[at:], ": OCI ")
			message, _, _ = strings.Cut(message, "\n")
			return strings.TrimSuffix(message, ": unknown")
		}
	}
	return ""
}

// committed matches the line with which podman ends a step of a build.
var committed = lazy.Regexp(`(?m)^--> ([0-9a-f]{11,})$`)

// newSteps returns the images that a build's log names, apart from those in an earlier list of full IDs.
func newSteps(log, before string) (ids []string) {
	for _, match := range committed.FindAllStringSubmatch(log, -1) {
		if !strings.Contains(before, "sha256:"+match[1]) {
			ids = append(ids, match[1])
		}
	}
	return ids
}
