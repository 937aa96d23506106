package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/result"
)

// objectsToPrivilege reports whether a workload's privilege is above its limit, and not waived.
// A baseline only puts work off, so what it excuses still gets remedies.
func (f *outputFlags) objectsToPrivilege(judged result.Result) bool {
	limits := f.limits
	limits.Baseline = nil
	return slices.ContainsFunc(gate.Decide(&result.Report{Results: []result.Result{judged}}, limits).Objections, func(o result.Objection) bool {
		return o.Check == result.CheckPrivilege && o.Stands()
	})
}

// addPrivilegeLimit gives a command that has no gate the gate's limit and waivers, for its remedies.
func addPrivilegeLimit(input *inputFlags) {
	command := input.command
	limit := &outputFlags{terminal: input.terminal, command: command, failOn: never}
	command.Flags().StringVar(&limit.maxPrivilege, "max-privilege", string(result.NonRoot),
		"also offer a remedy for a workload that works, if its privilege is above this `LEVEL`: "+strings.Join(privilegeNames(), ", "))
	complete(command, "max-privilege", privilegeNames())
	command.PreRunE = func(*cobra.Command, []string) error { return limit.check() }
	input.config.Remedies.GateObjects = limit.objectsToPrivilege
}
