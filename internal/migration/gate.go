package migration

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sccfit/sccfit/internal/gate"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

// AddGateSteps ends a plan with what the gate would still object to once every workload runs. gated is the report that it was
// made from, and s that report's scan, or nil for saved results.
func AddGateSteps(plan *result.Plan, s *scan.Scan, gated *result.Report, commands Commands) {
	var grants, others []*result.Objection
	for i := range gated.Gate.Objections {
		switch o := &gated.Gate.Objections[i]; {
		case !o.Stands():
		case o.Check == result.CheckGrant:
			grants = append(grants, o)
		case slices.Contains([]string{result.CheckMistake, result.CheckUnknownGrant, result.CheckLoosened}, o.Check):
			others = append(others, o)
		}
	}
	first := gated.FirstCopies()
	closing, rescan := closer{plan, s, gated, planned(gated.Results, first)}, commands("scan")
	holders := closing.holders(grants)
	closing.countOverLimit(holders, first)
	closing.addRevocations(grants, holders, commands)
	closing.addWaivers(rescan)
	closing.add(result.Change{Kind: result.ByHandChange, Summary: "settle what else stops the gate", Who: []result.Actor{result.Developer}, Command: rescan}, others)
}

// closer adds changes that leave the number of ready workloads as it is.
type closer struct {
	plan    *result.Plan
	scan    *scan.Scan
	gated   *result.Report
	planned []result.PlannedWorkload // for each of its results
}

func (c closer) add(change result.Change, objections []*result.Objection) {
	if len(objections) == 0 {
		return
	}
	details := tally{}
	for _, o := range objections {
		words := o.Subject + ": " + o.Message
		if change.Kind == result.ByHandChange && o.Check != result.CheckGrant && o.Settle != "" {
			words += "; to settle it, " + o.Settle
			if o.Waive != "" {
				words += ", or paste the waiver that the scan prints"
			}
		}
		details.add(words)
		whose(&change, o.Provenance)
		if change.Files = appendNew(change.Files, o.Source.File); o.Result != nil {
			change.Workloads = appendNew(change.Workloads, c.planned[*o.Result])
		}
	}
	change.Details = append(details.commonest(0), change.Details...)
	c.append(change)
}

func (c closer) append(change result.Change) {
	if change.Ready = c.plan.Ready; len(c.plan.Changes) > 0 {
		change.Ready = c.plan.Changes[len(c.plan.Changes)-1].Ready
	}
	change.Workloads = append([]result.PlannedWorkload{}, change.Workloads...)
	c.plan.Changes = append(c.plan.Changes, change)
}

// holder is a workload that is admitted through grants which fail the gate.
type holder struct {
	index  int // into the results
	grants []result.Source
}

func (c closer) holders(objections []*result.Objection) (holders []holder) {
	going := slices.DeleteFunc(slices.Clone(c.gated.Grants), func(g result.ShippedGrant) bool {
		return !slices.ContainsFunc(objections, func(o *result.Objection) bool { return o.Source == g.Source })
	})
	for i := range c.gated.Results {
		r, h := &c.gated.Results[i], holder{index: i}
		account := result.AccountTitle(r.Namespace, r.Admission.ServiceAccount)
		for _, g := range going {
			if r.Admission.Admitted && r.Privilege != result.Restricted && (g.SCC == r.Admission.SCC || g.GrantsAll()) && g.Reaches(account) {
				h.grants = append(h.grants, g.Source)
			}
		}
		if len(h.grants) > 0 {
			holders = append(holders, h)
		}
	}
	return holders
}

func (c closer) countOverLimit(holders []holder, first []int) {
	over := map[int]bool{}
	for _, h := range holders {
		over[first[h.index]] = true
	}
	for _, o := range c.gated.Gate.Objections {
		if o.Check == result.CheckPrivilege && o.Stands() && o.Result != nil && c.gated.Results[*o.Result].Admission.Admitted {
			over[first[*o.Result]] = true
		}
	}
	c.plan.OverLimit = len(over)
}

// addRevocations takes away each grant that fails the gate, once its holders have left it. One that a holder cannot leave stays.
func (c closer) addRevocations(objections []*result.Objection, holders []holder, commands Commands) {
	keep := result.Change{Kind: result.ByHandChange, Who: []result.Actor{result.ClusterAdmin}, Command: commands("scan")}
	moving, needed, reasons := map[int]*result.Remedy{}, map[result.Source]bool{}, tally{}
	for _, h := range holders {
		r := &c.gated.Results[h.index]
		leaves := func(remedy *result.Remedy) bool { return remedy != nil && remedy.SCC != r.Admission.SCC }
		if leaves(chosen(r)) {
			continue
		}
		why := "has no harmless fix that does without it"
		if c.isWaived(r) {
			why = "has a waiver for its privilege"
		} else if r.Privilege.Rank() <= c.gated.Gate.TermsAt(r.Terms).MaxPrivilege.Rank() { // so nothing has looked for a way off yet
			if remedy := c.lowered(r); leaves(remedy) {
				moving[h.index] = remedy
				continue
			}
		}
		keep.Workloads = appendNew(keep.Workloads, c.planned[h.index])
		reasons.add(fmt.Sprintf("do not just remove the grant: %s runs under %s, and %s", c.planned[h.index].Title(), r.Admission.SCC, why))
		for _, grant := range h.grants {
			needed[grant] = true
		}
	}
	c.addMoves(moving, commands)
	c.add(result.Change{
		Kind: result.RevokeChange, Summary: "take the grants that are no longer needed out of the files and the cluster",
		Who: []result.Actor{result.ProjectAdmin}, Command: commands("scan"),
		Details: []string{"wait until the pods of the earlier changes run; then edit the files, and on the cluster run the commands that audit prints"},
	}, slices.DeleteFunc(slices.Clone(objections), func(o *result.Objection) bool { return needed[o.Source] }))
	keep.Summary = fmt.Sprintf("bind a narrower SCC for %s, or get its grant approved and paste the waiver that the scan prints", whom(keep.Workloads))
	keep.Details = reasons.commonest(0)
	c.add(keep, slices.DeleteFunc(slices.Clone(objections), func(o *result.Objection) bool { return !needed[o.Source] }))
}

// isWaived reports whether a waiver keeps fix from a workload, even under --max-privilege=restricted.
func (c closer) isWaived(r *result.Result) bool {
	limits := gate.Limits{Terms: slices.Concat([]result.Terms{c.gated.Gate.Terms}, c.gated.Gate.MoreTerms)}
	limits.Waivers = slices.DeleteFunc(slices.Clone(c.gated.Gate.Waivers), func(w result.Waiver) bool { return w.State == result.Expired })
	for i := range limits.Terms {
		limits.Terms[i].MaxPrivilege = result.Restricted
	}
	return !slices.ContainsFunc(gate.Decide(&result.Report{Results: []result.Result{*r}}, limits).Objections, func(o result.Objection) bool {
		return o.Check == result.CheckPrivilege && o.Stands()
	})
}

// lowered returns the remedy that fix writes under --max-privilege=restricted, or nil. Saved results do not show it, so theirs is empty.
func (c closer) lowered(r *result.Result) *result.Remedy {
	if c.scan == nil {
		return &result.Remedy{}
	}
	for _, subject := range c.scan.Subjects {
		if w := subject.Workload; w.Name == r.Name && w.Namespace == r.Namespace && w.Kind == r.Kind {
			if judged := subject.Lowered(); judged.Source == r.Source {
				return chosen(&judged)
			}
		}
	}
	return nil
}

// addMoves adds the step that writes those remedies, and then what must happen before they are deployed.
func (c closer) addMoves(remedies map[int]*result.Remedy, commands Commands) {
	if len(remedies) == 0 {
		return
	}
	move := result.Change{Kind: result.ManifestChange, Who: []result.Actor{result.Developer}}
	rebuild := result.Change{Kind: result.RebuildChange, Who: []result.Actor{result.ImageOwner}, Command: commands("scan"), After: []int{len(c.plan.Changes) + 1}}
	edits, builds := tally{}, tally{}
	for _, i := range slices.Sorted(maps.Keys(remedies)) {
		move.Workloads = append(move.Workloads, c.planned[i])
		whose(&move, c.planned[i].Provenance)
		edits.add(remedies[i].Steps...)
		for _, action := range remedies[i].Actions {
			switch action.Stage {
			case result.ImageStage:
				builds.add(action.Do)
				rebuild.Workloads = appendNew(rebuild.Workloads, c.planned[i])
				whose(&rebuild, c.planned[i].Provenance)
			case result.GrantStage, result.DataStage:
				edits.add("to deploy it: " + action.Do)
				move.Who = appendNew(move.Who, action.Who)
			default:
			}
		}
	}
	move.Summary, move.Details = fmt.Sprintf("move %s off a grant that fails the gate", whom(move.Workloads)), edits.commonest(len(remedies))
	if c.scan == nil {
		move.Details = []string{"do all that the command lists, such as a rebuild, before the grant is taken away; if it finds no fix, the grant must stay"}
	}
	move.Command = commands("fix", append(onlyEach(&move), "--max-privilege=restricted", "--write")...)
	if c.append(move); len(builds) > 0 {
		rebuild.Summary, rebuild.Details = fmt.Sprintf("build and push the edited image of %s, before that change is deployed", whom(rebuild.Workloads)), builds.commonest(0)
		c.append(rebuild)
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
			change.Workloads = append(change.Workloads, c.planned[i])
			whose(&change, r.Provenance)
		}
	}
	if len(change.Workloads) > 0 {
		change.Summary = fmt.Sprintf("get approval for the privilege that %s will keep, and paste the waiver that the scan prints", whom(change.Workloads))
		c.append(change)
	}
}
