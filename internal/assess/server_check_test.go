package assess

import (
	"slices"
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/testkit/testpod"
	"github.com/sccfit/sccfit/internal/workload"
)

func TestServerCheck(t *testing.T) {
	under := func(name string, uid int64) workload.AdmittedPod {
		return workload.AdmittedPod{SCC: name, UIDs: map[string]int64{"app": uid}}
	}
	tests := []struct {
		run     workload.DryRun
		verdict result.Verdict
		message string
	}{
		{workload.DryRun{Pod: under("restricted-v2", 1000190000)}, result.Admitted, "the server agrees"},
		{workload.DryRun{Pod: under("restricted-v2", 1000200000)}, result.Unknown, "another UID"},
		{workload.DryRun{Pod: under("anyuid", 0)}, result.Unknown, "under anyuid, against the prediction"},
		{workload.DryRun{Pod: under("anyuid", 0), AsUser: true}, result.Admitted, "settles nothing"},
		{workload.DryRun{Refusal: "no", BySCC: true}, result.Rejected, "against the prediction"},
		{workload.DryRun{Refusal: "no", AsUser: true}, result.Unknown, "it was made as you"},
	}
	for _, tt := range tests {
		pod := testpod.Case{}.Facts(t)
		pod.Workload.Observed.DryRun = &tt.run
		judged := Judge(pod)
		if judged.Verdict != tt.verdict || !slices.ContainsFunc(judged.Findings, func(f result.Finding) bool { return strings.Contains(f.Message, tt.message) }) {
			t.Errorf("got %s, want %s with %q\n%+v", judged.Verdict, tt.verdict, tt.message, judged.Findings)
		}
	}
}
