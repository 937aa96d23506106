package remedy

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// defaultDifferences says how the default SCCs that are granted differ from restricted-v2.
var defaultDifferences = map[string]string{
	"nonroot-v2": "It differs from restricted-v2 in allowing any UID but 0, and any fsGroup.",
	"nonroot":    "It differs from restricted in allowing any UID but 0, and any fsGroup.",
	"anyuid": "It differs from restricted-v2 in allowing any UID, root included, any fsGroup, privilege escalation and the runtime's " +
		"default capabilities, and in having no seccomp profile. Its priority of 10 takes every pod of the account.",
}

func (p *plan) describeGrant(remedy *result.Remedy) {
	g, w := p.grant, p.before.Workload
	others := p.planner.reachedBy(g, p.before)
	described := &result.Grant{
		SCC: g.scc.Name, ServiceAccount: g.account, SideEffects: SideEffects(p.before.World.Policy, g.policy, others),
	}
	described.Objects, described.Custom = g.manifests(w)
	described.Commands = g.commands(w)
	described.Justification = p.justify(described.SideEffects)
	remedy.Grant = described

	if g.replaces != "" {
		remedy.Steps = append(remedy.Steps, fmt.Sprintf("give it the service account %s, in place of %s", g.account, g.replaces))
		remedy.Caveats = append(remedy.Caveats, fmt.Sprintf(
			"RBAC, pull secrets and outside identities that are tied to service account %s do not follow the workload to %s", g.replaces, g.account))
	}
	bind := "bind that account to " + g.scc.Name
	if g.replaces == "" {
		bind = fmt.Sprintf("bind service account %s to %s", g.account, g.scc.Name)
	}
	if p.after.Decision.Pin != "" {
		bind += ", and pin it"
	}
	remedy.Steps = append(remedy.Steps, bind)
	if g.outranks != "" {
		remedy.Caveats = append(remedy.Caveats, fmt.Sprintf(
			"%s is tried first and this release has no pin, so only priority %d makes the grant count; it moves every pod of the account that it accepts",
			g.outranks, *g.scc.Priority))
	}
	if warning, lowers := p.syncedLevelWarning(); lowers {
		remedy.Caveats = append(remedy.Caveats, warning)
	}
	if g.scc.AllowHostDirVolumePlugin && !slices.ContainsFunc(p.after.Containers, isPrivileged) {
		remedy.Caveats = append(remedy.Caveats, "an SCC cannot limit which host paths are mounted, and SELinux still denies most of them")
	}
}

// justify is the case for a security reviewer: the need, the evidence, the extent and the side effects.
func (p *plan) justify(effects []result.SideEffect) []string {
	g := p.grant
	lines := []string{fmt.Sprintf("%s needs %s, for service account %s alone.", p.before.Workload, g.scc.Name, g.account)}
	if refusal := p.before.Decision.Refusal; refusal != "" {
		lines = append(lines, "Evidence: "+refusal+".")
	}
	// What the plan's own edits clear is no reason for a grant.
	usual := defaultSCC(p.before)
	left := violationsOf(p.before.World.Policy.Explain(facts.Request(p.after.Workload)), usual)
	for _, violation := range violationsOf(p.before.Decision, usual) {
		if slices.ContainsFunc(left, func(still scc.Violation) bool { return still.Field == violation.Field }) {
			lines = addOnce(lines, fmt.Sprintf("Evidence: %s refuses it: %s.", usual, violation.Message))
		}
	}
	for _, o := range obstacles(p.before) {
		if o.definite() {
			lines = addOnce(lines, "Evidence: as admitted now, "+o.message+".")
		}
	}
	if difference := defaultDifferences[g.scc.Name]; difference != "" {
		lines = append(lines, difference)
	}
	for _, a := range g.allowances {
		lines = append(lines, fmt.Sprintf("Beyond %s it allows %s, as %s.", g.base, a.words, a.why))
	}
	if len(effects) == 0 {
		return append(lines, "No other workload in the scan changes SCC or UID.")
	}
	for _, effect := range effects {
		lines = append(lines, "Side effect: "+effect.String()+".")
	}
	return lines
}

func violationsOf(decision scc.Decision, name string) []scc.Violation {
	for _, candidate := range decision.Candidates {
		if candidate.SCC == name {
			return candidate.Violations
		}
	}
	return nil
}

// commands are the grant as `oc` calls. Without -n, add-scc-to-user would bind cluster-wide.
func (g *grant) commands(w *workload.Workload) []string {
	commands := []string{}
	if _, live := w.Origin.(workload.Live); live && g.base != "" {
		return commands // no file holds the SCC; fix prints it, with its commands
	}
	if g.base != "" {
		commands = append(commands, fmt.Sprintf("oc apply -f %s -n %s", result.SCCFileName(g.scc.Name), w.Namespace))
	}
	if g.replaces != "" {
		commands = append(commands, fmt.Sprintf("oc create serviceaccount %s -n %s", g.account, w.Namespace))
	}
	return append(commands, fmt.Sprintf("oc adm policy add-scc-to-user %s -z %s -n %s", g.scc.Name, g.account, w.Namespace))
}
