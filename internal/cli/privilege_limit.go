package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
)

// objectsToPrivilege reports whether a workload's privilege is above its limit, and not waived.
// A baseline only puts work off, so what it excuses still gets remedies.
func (f *outputFlags) objectsToPrivilege(judged result.Result) bool {
	return len(f.privilegeGate(judged).Objections) > 0
}

// privilegeGate is the gate of some workloads, with only its standing objections to their privilege.
func (f *outputFlags) privilegeGate(judged ...result.Result) *result.Gate {
	limits := f.limits
	limits.Baseline = nil
	decided := gate.Decide(&result.Report{Results: judged}, limits)
	decided.Objections = slices.DeleteFunc(decided.Objections, func(o result.Objection) bool { return o.Check != result.CheckPrivilege || !o.Stands() })
	return decided
}

// addPrivilegeLimit gives a command that has no gate the gate's limit and waivers, for its remedies.
func addPrivilegeLimit(input *inputFlags) *outputFlags {
	command := input.command
	limit := &outputFlags{terminal: input.terminal, command: command, failOn: never, known: report.Formats}
	command.Flags().StringVar(&limit.maxPrivilege, "max-privilege", string(result.NonRoot),
		"also offer a remedy for a workload that works, if its privilege is above this `LEVEL`: "+strings.Join(privilegeNames(), ", "))
	complete(command, "max-privilege", privilegeNames())
	command.PreRunE = func(*cobra.Command, []string) error { return limit.check() }
	input.config.Remedies.GateObjects = limit.objectsToPrivilege
	return limit
}
