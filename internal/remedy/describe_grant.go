package remedy

import (
	"fmt"
	"path"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/quote"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

func (p *plan) describeGrant(remedy *result.Remedy) {
	g, w := p.grant, p.before.Workload
	described := &result.Grant{SCC: g.scc.Name, ServiceAccount: g.account, Allows: facts.Allowances(g.scc), SideEffects: p.sideEffects(), Commands: g.commands(w)}
	described.Objects, described.Custom = g.manifests(w)
	described.Justification = p.justify(described.SideEffects)
	remedy.Grant = described

	bind := fmt.Sprintf("bind service account %s to %s", g.account, g.scc.Name)
	if g.replaces != "" {
		bind = "bind that account to " + g.scc.Name
		remedy.Steps = append(remedy.Steps, fmt.Sprintf("give it the service account %s, in place of %s", g.account, g.replaces))
		if p.before.Inputs.Policy.ServiceAccount(w.Namespace, g.replaces) == nil && !p.before.Bare() {
			remedy.Caveats = append(remedy.Caveats, fmt.Sprintf(
				"service account %s is not in the scan; if the cluster gives it a role or a pull secret, use --keep-account", g.replaces))
		}
	}
	if p.after.Decision.Pin != "" {
		bind += ", and pin it"
	}
	remedy.Steps = append(remedy.Steps, bind)
	for _, action := range slices.Concat(p.keepSyncedLevel(), g.actions(w), p.labelHostPaths()) {
		remedy.AddAction(action)
	}
}

// actions are a cluster admin's: RBAC lets nobody bind what they do not hold themselves.
func (g *grant) actions(w *workload.Workload) []result.Action {
	var actions []result.Action
	if len(g.objects.SCCs) > 0 {
		actions = append(actions, result.Action{
			Stage: result.GrantStage, Who: result.ClusterAdmin, Do: "create the SCC " + g.scc.Name,
			Undo: quote.Command("oc", "delete", "scc", g.scc.Name) + ", if no other workload has come to use it",
		})
	}
	binding := g.objects.RoleBindings[0].Name
	what, kinds := "RoleBinding "+binding, "rolebinding"
	if len(g.objects.Roles) > 0 {
		what, kinds = "Role and "+what, "role,rolebinding"
	}
	return append(actions, result.Action{
		Stage: result.GrantStage, Who: result.ClusterAdmin,
		Do: fmt.Sprintf("create the %s before the workload: only someone who may use the SCC can grant it, "+
			"so a project admin or a project's own Argo CD is refused", what),
		Undo: quote.Command("oc", "delete", kinds, binding, "-n", w.CommandNamespace()),
	})
}

// labelHostPaths has the node's directories that a confined container writes made writable under SELinux.
func (p *plan) labelHostPaths() []result.Action {
	var dirs []string
	for _, c := range p.after.Containers {
		for _, mount := range c.VolumeMounts {
			if dir := hostPathOf(p.after.Spec(), mount); dir != "" && !mount.ReadOnly && p.after.Confined(c) && ownDirectory(p.after.Spec(), mount) {
				dirs = distinct.Append(dirs, dir)
			}
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	return []result.Action{{
		Stage: result.DataStage, Who: result.ClusterAdmin,
		Do:   fmt.Sprintf("label %s container_file_t on each node, as with a MachineConfig, or SELinux denies the writes", list(dirs)),
		Undo: "restorecon -R on the same paths",
	}}
}

// commands are the grant as `oc` calls.
func (g *grant) commands(w *workload.Workload) []string {
	commands := []string{}
	if len(g.objects.SCCs) > 0 {
		if _, live := w.Origin.(workload.Live); live {
			return commands // no file holds the SCC; fix prints it, with its commands
		}
		file := result.SCCFileName(g.scc.Name)
		if at := w.Origin.Locate(nil); at.Via == "" { // fix writes it beside a plain manifest
			file = path.Join(path.Dir(at.File), file)
		}
		commands = append(commands, quote.Command("oc", "apply", "-f", file))
	}
	if g.replaces != "" {
		commands = append(commands, quote.Command("oc", "create", "serviceaccount", g.account, "-n", w.CommandNamespace()))
	}
	return append(commands, addSCCToUser(g.scc.Name, g.account, w.CommandNamespace()))
}
