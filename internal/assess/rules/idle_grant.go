package rules

import (
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

var idleGrant = Rule{
	ID:      "idle-grant",
	Summary: "A granted SCC does nothing for this pod",
	Cause: "A grant makes an SCC usable; it does not choose it. restricted-v2 sorts before nonroot and nonroot-v2, and " +
		"accepts any pod that sets no UID, so granting either of them alone changes nothing.",
	Fix: "To use the SCC, pin it with the annotation `openshift.io/required-scc` (4.14 and later), or set the " +
		"`runAsUser` that only it allows. Raising its priority works too, but moves the pods of everyone who holds " +
		"it. If the pod works as it is, revoke the grant.",
	check: func(pod *facts.Pod) []result.Finding {
		if pod.Decision.SCC == "" {
			return nil
		}
		var findings []result.Finding
		for _, candidate := range pod.Decision.Candidates {
			if grant, ok := deliberate(pod, candidate); ok && candidate.SCC != pod.Decision.SCC && candidate.SCC != workload.PipelineSCC {
				finding := at(pod, nil, information, fmt.Sprintf("the grant of %s does nothing here: %s", candidate.SCC, whyIdle(pod, candidate)))
				finding.Evidence = []string{"granted by " + grant.String()}
				if candidate.Fits() && pod.Decision.Pin == "" {
					finding.Evidence = append(finding.Evidence, howToUse(pod, candidate.SCC))
				}
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

// deliberate finds a grant that gives this SCC alone, to fewer than all users.
func deliberate(pod *facts.Pod, candidate scc.Candidate) (scc.Grant, bool) {
	for _, grant := range candidate.Grants {
		givesAnother := func(other scc.Candidate) bool {
			twin := grant
			twin.SCC = other.SCC
			return other.SCC != candidate.SCC && slices.Contains(other.Grants, twin)
		}
		if grant.Subject.Name != "system:authenticated" && !slices.ContainsFunc(pod.Decision.Candidates, givesAnother) {
			return grant, true
		}
	}
	return scc.Grant{}, false
}

func whyIdle(pod *facts.Pod, candidate scc.Candidate) string {
	switch {
	case pod.Decision.Pin != "":
		return "the pod is pinned to " + pod.Decision.Pin
	case !candidate.Fits():
		return candidate.Violations[0].Message
	}
	return pod.Decision.SCC + " is tried first, and accepts the pod"
}

func howToUse(pod *facts.Pod, name string) string {
	if !pod.Inputs.Policy.Release().HonoursPin() {
		return "to use it, ask for something that only it allows, such as a runAsUser"
	}
	return fmt.Sprintf("to use it, annotate the pod template with %s: %s", securityv1.RequiredSCCAnnotation, name)
}
