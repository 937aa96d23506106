package workload

import (
	"strings"

	securityv1 "github.com/openshift/api/security/v1"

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

// ClusterOf returns the cluster that a workload was read from, or nil.
func ClusterOf(w *Workload) *Cluster {
	live, _ := w.Origin.(Live)
	return live.Cluster
}

// Cluster is what a printed command has to know of the cluster that it is for.
type Cluster struct {
	Name, Server string
	Flags        string // those that lead oc there as this user, quoted for a shell
	// Leaving is true if it has no SCC API, so that remedies are for another cluster.
	Leaving bool
	// May asks whether the user may do something. An empty namespace stands for the whole cluster.
	May func(verb, group, resource, namespace string) bool
}

// AdminContext is the variable in which an administrator names their own context. This user's is of no use to them.
const AdminContext = "ADMIN_CONTEXT"

// AdminFlags lead oc to that context.
const AdminFlags = `--context="${` + AdminContext + `:?}"`

// IsAdministrator reports whether the user may make and grant SCCs.
func (c *Cluster) IsAdministrator() bool {
	return c.May("create", securityv1.GroupName, "securitycontextconstraints", "")
}

// Aim adds the cluster's flags to a command for oc. Words that follow it after a comma stay behind it. c may be nil.
func (c *Cluster) Aim(command string) string {
	if c == nil || c.Leaving {
		return command
	}
	return withFlags(command, c.Flags)
}

// AimForAdministrator is Aim, for a command that only a cluster administrator may run.
func (c *Cluster) AimForAdministrator(command string) string {
	if c == nil || c.Leaving || c.IsAdministrator() {
		return c.Aim(command)
	}
	return withFlags(command, AdminFlags)
}

func withFlags(command, flags string) string {
	if flags == "" || !strings.HasPrefix(command, "oc ") {
		return command
	}
	if before, remark, found := strings.Cut(command, ", "); found && !strings.ContainsAny(before, `'"`) {
		return before + " " + flags + ", " + remark
	}
	return command + " " + flags
}
