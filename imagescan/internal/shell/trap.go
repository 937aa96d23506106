package shell

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/shell/command"
	"github.com/sccfit/sccfit/imagescan/model"
)

// trap keeps the handlers that run without a signal.
func (s *shell) trap(args []string) status {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) < 2 {
		return status{}
	}
	handler := strings.TrimPrefix(args[0], "-")
	for _, event := range args[1:] {
		switch strings.ToUpper(event) {
		case "EXIT", "0":
			s.onExit = handler
		case "ERR":
			s.onError = handler
		}
	}
	return status{}
}

// runTrap leaves the status as it was, unless the handler exits. A handler that
// runs because of a failure fails, if it does, for the same reason.
func (s *shell) runTrap(handler string) {
	before, outer := s.last, s.guard
	s.flow, s.guard = onward, before.reason()
	script := s.script
	s.script = s.parse(source{text: handler, derived: true})
	s.statements(s.script.statements)
	s.script, s.guard = script, outer
	if s.flow != exiting || s.last.Failed() && before.Failed() && len(before.Causes) > 0 {
		s.last = before
	}
}

func (s *shell) runExitTrap() {
	if handler := s.onExit; handler != "" && !s.last.Unsure { // a program that may not end is not followed by it
		s.onExit, s.onError = "", ""
		s.runTrap(handler)
	}
}

func (s *shell) runErrorTrap() {
	if handler := s.onError; handler != "" && (len(s.calls) == 0 || s.options["E"] || s.options["errtrace"]) {
		s.onError = ""
		s.runTrap(handler)
		s.onError = handler
	}
}

// ulimit knows of one limit that nodes keep low, and that only a capability can lift.
func (s *shell) ulimit(args []string) status {
	options, values := command.Parse(args, "")
	if len(values) == 0 {
		s.p.Print(proc.Unknown + "\n")
	}
	if !options.Has("l") || !slices.Contains(values, "unlimited") || s.p.Can("SYS_RESOURCE") {
		return status{}
	}
	return s.try(func(p *proc.Process) {
		p.Need(p.Deny(model.Fault{
			Kind: model.FaultCapability, Action: "lift the limit on locked memory", Capabilities: []string{"SYS_RESOURCE"},
			Doubt: "it depends on the limit that the node sets",
		}))
	})
}
