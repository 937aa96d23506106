package rules

import (
	"cmp"
	"fmt"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

var serverCheck = Rule{
	ID:      "server-check",
	Summary: "What the server did with a dry run of the pod",
	Cause: "`--server-check` asks the server to admit the pod and store nothing. It can differ from the prediction where " +
		"part of the policy could not be read, or a webhook changes the pod. The pod is created as its service account " +
		"if that account may create pods; else as the ReplicaSet controller, if you may impersonate it; else as you, in " +
		"which case your own SCCs count too.",
	Fix: "Believe the server. If you may not read SCCs, judge against a `--snapshot` that a cluster admin took. If all " +
		"of the policy was read and no webhook explains it, please report the difference as a bug.",
	check: func(pod *facts.Pod) []result.Finding {
		run := pod.Workload.Observed.DryRun
		if run == nil {
			return nil
		}
		finding := at(pod, nil, information, "")
		if finding.Verdict, finding.Message = compareWithServer(pod, run); run.Refusal != "" && finding.Verdict != information {
			finding.Log = run.Refusal
		}
		return []result.Finding{finding}
	},
}

func compareWithServer(pod *facts.Pod, run *workload.DryRun) (result.Verdict, string) {
	chosen, admitted := run.Pod.SCC, pod.Decision.Admitted && pod.PodSecurity == nil
	held := pod.Candidate(chosen).Usable()
	switch {
	case run.Refusal != "" && !admitted:
		return information, "the server refuses a dry run too"
	case run.Refusal != "" && run.AsUser && !run.BySCC:
		return result.Unknown, "Pod Security refuses a dry run, but it was made as you, and one of your own SCCs may have taken it"
	case run.Refusal != "":
		return result.Rejected, "the server refuses a dry run of the pod, against the prediction"
	case chosen == "" && pod.Decision.Skipped == "":
		return result.Unknown, "the server applied no SCC to a dry run, so it has no SCC admission to compare with"
	case chosen != "" && !held && run.AsUser:
		return information, fmt.Sprintf("the server check settles nothing: service account %s may not create pods, and a dry run made as you got %s, which may be your own",
			scc.AccountName(pod.Spec()), chosen)
	case !admitted || chosen != pod.Decision.SCC:
		return result.Unknown, fmt.Sprintf("the server admits a dry run under %s, against the prediction", cmp.Or(chosen, "no SCC"))
	}
	for _, c := range pod.Containers {
		if uid, given := run.Pod.UIDs[c.Name]; given != (c.Process.UID != nil) || given && uid != *c.Process.UID {
			return result.Unknown, fmt.Sprintf("the server gives container %s another UID in a dry run than was predicted", c.Name)
		}
	}
	return information, "the server agrees, in a dry run"
}
