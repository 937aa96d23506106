package gate

import (
	"slices"
	"time"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// Baseline knows which objections are no worse than they were. Since and Recorded make one.
type Baseline interface {
	// excuse marks those objections, adds any of its own, and describes itself in the gate.
	excuse(objections []objection, report *result.Report, gate *result.Gate, now time.Time) []objection
}

// Since compares with an earlier report, which was saved in the named file.
func Since(file string, earlier *result.Report) Baseline { return &comparison{file, earlier} }

type comparison struct {
	file    string
	earlier *result.Report
}

// excuse goes by codes, rules and paths alone, never by the words of a message.
func (c *comparison) excuse(objections []objection, report *result.Report, gate *result.Gate, now time.Time) []objection {
	pairs := pair(report.Results, c.earlier.Results)
	for i := range objections {
		switch o := &objections[i]; {
		case o.grant != nil:
			o.InBaseline = o.grant.Doubt == "" && c.granted(o.grant, report.Grants)
		case o.result != nil && pairs[*o.Result] != nil:
			o.InBaseline = had(pairs[*o.Result], o)
			if o.InBaseline && o.finding != nil && o.finding.Verdict == result.Rejected {
				if why := worseOnceAdmitted(pairs[*o.Result], o.result); why != "" {
					o.InBaseline, o.brief, o.Message = false, o.brief+", and "+why, o.Message+"; and "+why
				}
			}
		}
	}
	gate.Baseline = c.progress(report, pairs)
	return append(objections, c.loosened(report, gate, pairs, now)...)
}

// had reports whether an earlier result was at least as bad on this count. What
// was not read is never excused: anything may have changed inside it.
func had(earlier *result.Result, o *objection) bool {
	// Where admission was skipped, nothing showed how it would have gone.
	now, wasRefused := o.result, earlier.Verdict == result.Rejected || earlier.Admission.Skipped != "" && o.result.Admission.Skipped == ""
	switch {
	case o.demand != nil:
		return !newlyGranted(earlier, now) && !slices.Contains(addedDemands(earlier, now), o.demand)
	case o.finding == nil:
		return now.Verdict != result.Unknown && earlier.Verdict.Rank() <= now.Verdict.Rank()
	case o.finding.Verdict == result.Unknown, o.finding.Verdict == "":
		return false
	case o.finding.Verdict == result.Rejected:
		return wasRefused && !slices.ContainsFunc(addedDemands(earlier, now), func(d *result.Demand) bool { return !coveredBy(earlier.Demands, d.Code) })
	case wasRefused && !earlier.Admission.Admitted: // its start-up was hidden behind the refusal
		return !slices.ContainsFunc(addedContainers(earlier, now), func(c result.Container) bool { return c.Name == o.finding.Container })
	}
	asBad := func(r *result.Result) (count int) {
		for i := range r.Findings {
			if f := &r.Findings[i]; f.Verdict != "" && f.Verdict.Rank() <= o.finding.Verdict.Rank() && cause(f) == cause(o.finding) {
				count++
			}
		}
		return count
	}
	return asBad(now) <= asBad(earlier)
}

// newlyGranted reports whether a pod that only asked for its privilege now gets it, from an SCC that it did not hold.
func newlyGranted(earlier, now *result.Result) bool {
	return !earlier.Admission.Admitted && now.Admission.Admitted && now.Privilege.Rank() >= earlier.Privilege.Rank() &&
		!earlier.Admission.MayUse(now.Admission.SCC)
}

// addedDemands returns those that the workload did not have, and that nothing it has given up makes good.
// Each earlier demand answers for one, so that a second privileged container is new, and a renamed one is not.
func addedDemands(earlier, now *result.Result) (added []*result.Demand) {
	if highest(now.Demands) < highest(earlier.Demands) {
		return nil
	}
	spare := slices.Clone(earlier.Demands)
	for i := range now.Demands {
		if j := slices.IndexFunc(spare, func(was result.Demand) bool { return was.Code == now.Demands[i].Code }); j >= 0 {
			spare = slices.Delete(spare, j, j+1)
		} else {
			added = append(added, &now.Demands[i])
		}
	}
	return slices.DeleteFunc(added, func(d *result.Demand) bool { return d.Code != "" && coveredBy(spare, d.Code) })
}

// highest goes by the codes, since an earlier release may have ranked them otherwise.
func highest(demands []result.Demand) (rank int) {
	for _, demand := range demands {
		rank = max(rank, demand.Code.Level().Rank())
	}
	return rank
}

func coveredBy(demands []result.Demand, code result.DemandCode) bool {
	return slices.ContainsFunc(demands, func(d result.Demand) bool { return d.Code.Covers(code) })
}

// granted reports whether the grantee could do as much before, there or wherever the grant has moved from.
func (c *comparison) granted(grant *result.ShippedGrant, all []result.ShippedGrant) bool {
	var allowed []result.Demand
	level, levelNow := -1, -1
	for i := range c.earlier.Grants {
		was := &c.earlier.Grants[i]
		if was.Doubt != "" || !was.Reaches(grant.To) || was.Namespace != "" && was.Namespace != grant.Namespace || !samePlace(was, grant, all) {
			continue
		}
		// A grant that was saved without what it allows is known only by its SCC.
		if was.Allows == nil && was.SCC == grant.SCC && was.Privilege.Rank() >= grant.Privilege.Rank() && (was.Name == grant.Name || !grant.GrantsAll()) {
			return true
		}
		allowed, level = append(allowed, was.Allows...), max(level, was.Privilege.Rank())
	}
	for i := range all {
		if all[i].Doubt == "" && all[i].Reaches(grant.To) {
			levelNow = max(levelNow, all[i].Privilege.Rank())
		}
	}
	return levelNow < level || len(grant.Allows) > 0 && !slices.ContainsFunc(grant.Allows, func(d result.Demand) bool { return !coveredBy(allowed, d.Code) })
}

// samePlace tells a grant that has moved from one that was copied, as from dev to prod.
func samePlace(was, now *result.ShippedGrant, all []result.ShippedGrant) bool {
	from, to := was.Source.Place(), now.Source.Place()
	if was.Source.File == "" || from == to {
		return true
	}
	remains := slices.ContainsFunc(all, func(g result.ShippedGrant) bool {
		return g.Source.Place() == from && g.To == was.To && g.SCC == was.SCC
	})
	return !remains && !workload.OtherEnvironments(from, to)
}
