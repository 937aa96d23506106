// Package rules puts the facts about a pod into findings. Each rule is a file,
// with a stable id and the page that `explain` prints. Those for start-up faults
// come from model.FaultDefinitions.
package rules

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
)

// Rule is one kind of finding.
type Rule struct {
	ID      string // never changes once released
	Summary string // one line
	Cause   string // what happens, and why
	Fix     string // what to do, cheapest first

	check func(*facts.Pod) []result.Finding
}

// All returns the rules in the order of a pod's life: admission, creation, start-up.
func All() []*Rule { return all }

var all = slices.Concat([]*Rule{
	&invalidPod, &lateGrant, &noUsableSCC, &missedGrant, &fixedID, &hostAccess, &addedCapability, &forbiddenSetting, &injectedSidecar, &podSecurity, &csiInlineVolume, &podRefused,
	&sccSkipped, &unexpectedSCC, &idleGrant, &userOverridden, &lostGroupZero, &hostPathLabel,
	&kubeletSysctl, &userNamespaceRange, &userNamespaceStorage, &runAsNonRoot, &podFailing,
}, faultRules(), []*Rule{
	&podContradicts, &statusUnread,
	&runFailed, &runInconclusive, &swallowedDenial, &toleratedDenial,
	&dataOwnership, &controllerPod, &serverCheck, &sccUnread, &creatorSCC, &assumedRange, &assumedRelease, &unfilledValue, &imageUnread, &startUpUnread, &staleImage, &needsRebuild, &derivedImage,
})

// Find returns the rule with that id, or nil.
func Find(id string) *Rule {
	if i := slices.IndexFunc(all, func(rule *Rule) bool { return rule.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

// Check returns the findings of every rule, worst first. The pod must come from facts.Explain.
func Check(pod *facts.Pod) []result.Finding {
	findings := []result.Finding{}
	for _, rule := range all {
		for _, finding := range rule.check(pod) {
			finding.Rule, finding.Severity = rule.ID, finding.Verdict.Severity()
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b result.Finding) int {
		return cmp.Or(a.Verdict, result.Ready).Rank() - cmp.Or(b.Verdict, result.Ready).Rank()
	})
	return findings
}

// at starts a finding that points at a field of the pod template. Its verdict is a
// prediction, which cannot condemn a pod that an unseen SCC may take.
func at(pod *facts.Pod, field result.Path, verdict result.Verdict, message string) result.Finding {
	if verdict.Blocks() && pod.Provisional() {
		verdict = result.Unknown
	}
	finding := result.Finding{Verdict: verdict, Message: message, Source: pod.Workload.Origin.Locate(field)}
	if !pod.Bare() {
		finding.Field = field.String()
	}
	if len(field) > 1 && (field[1].Key == "containers" || field[1].Key == "initContainers") {
		finding.Container = field[1].Name
	}
	return finding
}

// information is the verdict of a finding that has no bearing on whether the pod runs.
const information result.Verdict = ""

// perContainer makes a check from one that looks at a single container.
func perContainer(check func(*facts.Pod, *facts.Container) (result.Finding, bool)) func(*facts.Pod) []result.Finding {
	return func(pod *facts.Pod) []result.Finding {
		var findings []result.Finding
		for _, c := range pod.Containers {
			if finding, found := check(pod, c); found {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}
