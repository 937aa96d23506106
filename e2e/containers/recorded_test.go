//go:build e2e

package containers

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/sccfit/sccfit/e2e/rig"
	"github.com/sccfit/sccfit/internal/result"
)

// TestRecordedOutcomes compares verify with what is recorded of the runtime cases under restricted-v2.
func TestRecordedOutcomes(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	eachCase(t, "in agreement", 1, func(p *project, name string) string {
		if want, judged := p.recorded(), p.verified(p.caseImage(name)); !agrees(judged, want) {
			p.Errorf("it is %s, but the record says %+v\n%+v\n%+v", judged.Verdict, want, judged.Trial, judged.Findings)
			return "at odds"
		}
		return "in agreement"
	})
}

func agrees(judged result.Result, want record) bool {
	if judged.Trial == nil {
		return want.Refused && judged.Verdict == result.Rejected
	}
	sameUser := judged.Trial.Runs[0].User == fmt.Sprintf("%d:%d", want.UID, want.GID) || os.Geteuid() != 0
	if want.FailsAnywhere && judged.Verdict == result.Unknown { // so it is not blamed on the UID
		return judged.Trial.Runs[0].Outcome == result.Crashed && sameUser
	}
	return works(judged) == want.Works && (judged.Verdict == result.Fails) != want.Works && judged.Basis == result.Observed && sameUser
}

// TestRepairs fixes each runtime case that fails, then rebuilds it and runs it.
func TestRepairs(t *testing.T) {
	rig.NeedDebian(t)
	t.Parallel()
	eachCase(t, "repaired", 0.5, func(p *project, name string) string {
		if p.recorded().Works {
			p.Skip("it works as it is")
		}
		targets := []string{"pod.json", p.caseImage(name), p.caseDockerfile()}
		switch chosen := result.Choose(p.onlyResult(rig.Run(p, p.plugin(slices.Concat([]string{"scan", "-o", "json"}, targets)...))).Remedies, ""); {
		case chosen == nil:
			return "without a remedy"
		case chosen.Kind == result.GrantRemedy:
			return "given a grant"
		}
		p.sccfit(0, slices.Concat([]string{"fix", "--write", "--in-place"}, targets)...)
		after := p.verified(p.caseBuilt())
		if works(after) {
			return "repaired"
		}
		p.Errorf("after the fix it is %s\n%+v\n%+v", after.Verdict, after.Trial, after.Findings)
		return "still broken"
	})
}

func (p *project) verified(image string) result.Result {
	return p.onlyResult(rig.Run(p, p.plugin("verify", "pod.json", image, "-o", "json")))
}

// mainRun passes over an init container that a fix has added.
func mainRun(judged result.Result) result.Run { return judged.Trial.Runs[len(judged.Trial.Runs)-1] }

func works(judged result.Result) bool {
	return judged.Trial != nil && mainRun(judged).Outcome.Works() && (judged.Verdict == result.Ready || judged.Verdict == result.AtRisk)
}
