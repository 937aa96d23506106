// Package assess is the one assessment: a pure function from a workload, a
// policy and images to a result. A remedy, a what-if and an audit all change
// those inputs and call it again.
package assess

import (
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

// Judge turns the facts about a pod, from facts.Explain, into a result that has no remedies yet.
func Judge(pod *facts.Pod) result.Result {
	w := pod.Workload
	judged := result.Result{
		Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Source: w.Origin.Locate(nil), Terms: w.Terms,
		Admission: admission(pod), Findings: rules.Check(pod), Remedies: []result.Remedy{},
		Containers: make([]result.Container, len(pod.Containers)),
	}
	judged.Data = ownership.SinceLastRun(pod)
	judged.Privilege, judged.PrivilegeReason = pod.Privilege()
	judged.Demands = pod.Demands()
	for i, c := range pod.Containers {
		judged.Containers[i] = container(pod, c)
		for _, spot := range c.BlindSpots() {
			judged.BlindSpots = append(judged.BlindSpots, result.BlindSpot{Container: c.Name, BlindSpot: spot})
		}
	}
	judged.BlindSpots = append(judged.BlindSpots, rules.UnseenStatus(pod)...)
	judged.Verdict, judged.Basis = conclude(pod, judged.Findings, judged.BlindSpots)
	return judged
}

func admission(pod *facts.Pod) result.Admission {
	decision := &pod.Decision
	admission := result.Admission{
		Admitted: decision.Admitted, SCC: decision.SCC, Pin: decision.Pin, Skipped: decision.Skipped,
		ServiceAccount: scc.AccountName(pod.Spec()), Candidates: make([]result.Candidate, len(decision.Candidates)),
	}
	if decision.Admitted {
		admission.PodSecurityContext = new(decision.Pod)
	}
	if admitter := pod.Inputs.Policy.SCC(decision.SCC); admitter != nil && decision.SCC != pod.Inputs.Policy.Release().DefaultSCC() {
		admission.Allows = facts.Allowances(admitter)
	}
	if len(decision.Candidates) > 0 {
		admission.UIDRange, admission.UIDRangeAssumed = pod.Allocation.UIDs.String(), pod.Allocation.Assumed
	}
	for i, c := range decision.Candidates {
		candidate := result.Candidate{
			SCC: c.SCC, Priority: c.Priority, Usable: c.Usable(), Fits: c.Fits(), Violations: make([]result.Violation, len(c.Violations)),
		}
		for _, grant := range c.Grants {
			candidate.GrantedBy = append(candidate.GrantedBy, grant.String())
		}
		for j, v := range c.Violations {
			candidate.Violations[j] = result.Violation{Field: string(v.Field), Path: v.Path, Message: v.Message}
		}
		admission.Candidates[i] = candidate
	}
	return admission
}

func container(pod *facts.Pod, c *facts.Container) result.Container {
	judged := result.Container{Name: c.Name, Init: c.Init, Image: c.Image, UID: c.Process.UID, GID: c.Process.GID, SecurityContext: c.Context}
	if pod.Decision.Admitted {
		judged.UID, judged.Capabilities = c.UID(), c.Process.Capabilities
	}
	if c.Model != nil {
		judged.Digest, judged.Dockerfile, judged.NeedsRebuild = c.Model.Digest(), c.Model.Dockerfile(), c.Model.NeedsRebuild() || pod.Inputs.Derived[c.Image]
		judged.Base, _ = c.Model.Base()
		judged.ImageUser = new(c.Model.Config().User)
	}
	if c.Trace != nil {
		judged.Program = c.Trace.Program
	}
	switch {
	case judged.UID == nil:
	case c.Identity != nil:
		judged.GID, judged.Groups, judged.Home = new(c.Identity.GID), c.Identity.Groups, c.Identity.Home
	case judged.GID == nil && *judged.UID >= facts.FirstAssignedUID:
		judged.GID = new(int64(0))
	}
	return judged
}
