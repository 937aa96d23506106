package workload

import (
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// Live is the Origin of a workload that was read from a cluster.
type Live struct {
	Cluster *Cluster
	Stored  string // the object as the server has it, in JSON
	// Manager is what would undo a change to the object, and Source is where that takes it from. Both may be empty.
	Manager, Source string
}

// Locate implements Origin.
func (Live) Locate(result.Path) result.Source { return result.Source{} }

// Cluster is what a printed command has to know of the cluster that it is for.
type Cluster struct {
	Name  string
	Flags string // those that lead oc there, quoted for a shell
	// Leaving is true if it has no SCC API, so that remedies are for another cluster.
	Leaving bool
	// May asks whether the user may do something. An empty namespace stands for the whole cluster.
	May func(verb, group, resource, namespace string) bool
}

// Aim adds the cluster's flags to a command for oc. Words that follow it after a comma stay behind it.
func (c *Cluster) Aim(command string) string {
	if c.Leaving || c.Flags == "" || !strings.HasPrefix(command, "oc ") {
		return command
	}
	if before, remark, found := strings.Cut(command, ", "); found && !strings.ContainsAny(before, `'"`) {
		return before + " " + c.Flags + ", " + remark
	}
	return command + " " + c.Flags
}
