package migration

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// AddGateSteps ends a plan with what the gate would still object to once every workload runs. gated is the report that it was made from.
func AddGateSteps(plan *result.Plan, gated *result.Report, commands Commands) {
	var derived, grants, others []*result.Objection
	for i := range gated.Gate.Objections {
		switch o := &gated.Gate.Objections[i]; {
		case !o.Stands():
		case o.Check == result.RuleDerivedImage:
			derived = append(derived, o)
		case o.Check == result.CheckGrant:
			grants = append(grants, o)
		case slices.Contains([]string{result.CheckMistake, result.CheckUnknownGrant, result.CheckLoosened}, o.Check):
			others = append(others, o)
		}
	}
	closing := closer{plan, gated}
	rescan := commands("scan")
	closing.add(result.Change{
		Kind: result.ByHandChange, Summary: "build and push the fixed images, and name them in the manifests", Who: []result.Actor{result.ImageOwner}, Command: rescan,
	}, derived)
	if len(grants) > 0 {
		closing.addHolders(grants, commands)
	}
	closing.add(result.Change{
		Kind: result.RevokeChange, Summary: "take the grants that fail the gate out of the files and the cluster, or waive those that stay",
		Who: []result.Actor{result.ProjectAdmin}, Command: rescan,
	}, grants)
	closing.addWaivers(rescan)
	closing.add(result.Change{Kind: result.ByHandChange, Summary: "mend what else stops the gate", Who: []result.Actor{result.Developer}, Command: rescan}, others)
}

// closer adds changes that leave the number of ready workloads as it is.
type closer struct {
	plan  *result.Plan
	gated *result.Report
}

func (c closer) add(change result.Change, objections []*result.Objection) {
	if len(objections) == 0 {
		return
	}
	details := tally{}
	for _, o := range objections {
		details.add(o.Subject + ": " + o.Message)
		whose(&change, o.Provenance)
		if change.Files = appendNew(change.Files, o.Source.File); o.Result != nil {
			change.Workloads = appendNew(change.Workloads, planned(&c.gated.Results[*o.Result]))
		}
	}
	change.Details = details.commonest(0)
	c.append(change)
}

func (c closer) append(change result.Change) {
	if change.Ready = c.plan.Ready; len(c.plan.Changes) > 0 {
		change.Ready = c.plan.Changes[len(c.plan.Changes)-1].Ready
	}
	change.Workloads = append([]result.PlannedWorkload{}, change.Workloads...)
	c.plan.Changes = append(c.plan.Changes, change)
}

// addHolders adds the step for workloads that run under a grant which must go, and have no remedy since they are within the limit themselves.
func (c closer) addHolders(objections []*result.Objection, commands Commands) {
	going := slices.DeleteFunc(slices.Clone(c.gated.Grants), func(g result.ShippedGrant) bool {
		return !slices.ContainsFunc(objections, func(o *result.Objection) bool { return o.Source == g.Source })
	})
	change := result.Change{Kind: result.ByHandChange, Who: []result.Actor{result.Developer}}
	for i := range c.gated.Results {
		r := &c.gated.Results[i]
		account := result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)
		holds := func(g result.ShippedGrant) bool {
			return (g.SCC == r.Admission.SCC || g.GrantsAll()) && g.Reaches(account)
		}
		if len(r.Remedies)+len(r.NoRemedy) == 0 && r.Privilege != result.Restricted && slices.ContainsFunc(going, holds) {
			change.Workloads = append(change.Workloads, planned(r))
			whose(&change, r.Provenance)
		}
	}
	if len(change.Workloads) > 0 {
		change.Summary = fmt.Sprintf("move %s off a grant that the next step takes away", whom(change.Workloads))
		change.Command = commands("fix", append(only(&change, ""), "--max-privilege=restricted", "--write")...)
		c.append(change)
	}
}

// addWaivers adds the step for workloads whose remedy leaves them above the gate's limit.
func (c closer) addWaivers(rescan string) {
	excused := map[int]bool{}
	for _, o := range c.gated.Gate.Objections {
		if o.Check == result.CheckPrivilege && o.Result != nil && !o.Stands() {
			excused[*o.Result] = true
		}
	}
	change := result.Change{Kind: result.ByHandChange, Who: []result.Actor{result.ClusterAdmin}, Command: rescan}
	for i := range c.gated.Results {
		r := &c.gated.Results[i]
		if remedy := chosen(r); remedy != nil && !excused[i] && remedy.Privilege.Rank() > c.gated.Gate.TermsAt(r.Terms).MaxPrivilege.Rank() && remedy.SCC != workload.PipelineSCC {
			change.Workloads = append(change.Workloads, planned(r))
			whose(&change, r.Provenance)
		}
	}
	if len(change.Workloads) > 0 {
		change.Summary = fmt.Sprintf("get approval for the privilege that %s will keep, and paste the waiver that the scan prints", whom(change.Workloads))
		c.append(change)
	}
}
