package remedy

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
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

// justify is the case for a security reviewer: who gets the grant, the evidence, the extent and the side effects.
func (p *plan) justify(effects []result.SideEffect) []string {
	g := p.grant
	lines := append([]string{p.holder()}, p.evidence()...)
	if difference := defaultDifferences[g.scc.Name]; difference != "" {
		lines = append(lines, difference)
	}
	for _, a := range g.allowances {
		lines = append(lines, fmt.Sprintf("Beyond %s it allows %s, as %s.", g.base, a.words, a.why))
	}
	if g.scc.AllowHostDirVolumePlugin {
		lines = append(lines, "An SCC cannot limit which host paths are mounted.")
	}
	if g.outranks != "" {
		lines = append(lines, fmt.Sprintf("It has priority %d, as %s is tried first and this release has no pin; so it takes every pod of the account that it accepts.",
			*g.scc.Priority, g.outranks))
	}
	if len(effects) == 0 {
		return append(lines, "No other workload in the scan changes SCC or UID.")
	}
	for _, effect := range effects {
		lines = append(lines, "Side effect: "+effect.String()+".")
	}
	return lines
}

func (p *plan) holder() string {
	g, w := p.grant, p.before.Workload
	var others []string
	for _, other := range p.planner.byAccount[workload.Key{Namespace: w.Namespace, Name: g.account}] {
		if other != w {
			others = append(others, other.String())
		}
	}
	if g.account == "default" {
		others = append(others, "any pod that names no account")
	}
	if g.account == workload.PipelineAccount && w.Controller.Name == workload.Tekton {
		others = append(others, "any Tekton run in the project that names no account")
	}
	text := "It goes to service account " + g.account
	if len(others) == 0 {
		return text + " alone."
	}
	text += ", and so also to " + abridged(others) + "."
	if ties := p.planner.ownTies(p.before); len(ties) > 0 {
		text += " A new account would lack " + abridged(ties) + "."
	}
	return text
}

func (p *plan) evidence() []string {
	var lines []string
	if refusal := p.before.Decision.Refusal; refusal != "" {
		lines = append(lines, "Evidence: "+refusal+".")
	}
	// What the plan's own edits clear is no reason for a grant.
	usual, byRange := defaultSCC(p.before), false
	left := p.before.Inputs.Policy.Try(facts.Request(p.after.Workload), usual).Violations
	for _, violation := range p.before.Candidate(usual).Violations {
		if slices.ContainsFunc(left, func(still scc.Violation) bool { return still.Field == violation.Field }) {
			lines = distinct.Append(lines, fmt.Sprintf("Evidence: %s refuses it: %s.", usual, violation.Message))
			byRange = byRange || violation.Field == scc.RunAsUser || violation.Field == scc.FSGroup
		}
	}
	if allocation := p.before.Allocation; byRange && allocation.Assumed {
		lines = append(lines, fmt.Sprintf("The range %d-%d is assumed: the project's own was not read.", allocation.UIDs.Min, allocation.UIDs.Max))
	}
	for _, o := range obstacles(p.before) {
		if o.definite() {
			lines = distinct.Append(lines, "Evidence: as admitted now, "+o.message+".")
		}
	}
	return lines
}

// justifyChoice opens each grant's justification with whether the workload needs
// it, and with each cheaper remedy that choosing it declines.
func justifyChoice(w *workload.Workload, remedies []result.Remedy) {
	for _, chosen := range remedies {
		if chosen.Grant == nil {
			continue
		}
		lines := []string{fmt.Sprintf("%s needs %s.", w, chosen.SCC)}
		for _, other := range remedies {
			if slices.Index(IDs(), other.ID) >= slices.Index(IDs(), chosen.ID) {
				continue
			}
			cost, drawback := "a smaller grant", "its proof is "+string(other.Proof)
			if other.Grant == nil {
				cost = "no grant"
			}
			if len(other.Harms) > 0 {
				drawback = "it does harm: " + other.Harms[0].Message
			} else {
				lines[0] = fmt.Sprintf("%s is given %s by choice, over a cheaper remedy.", w, chosen.SCC)
			}
			lines = append(lines, fmt.Sprintf("Declined, with %s: %s (--remedy %s; %s).", cost, other.Summary, other.ID, drawback))
		}
		chosen.Grant.Justification = append(lines, chosen.Grant.Justification...)
	}
}
