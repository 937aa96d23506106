package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

var podRefused = Rule{
	ID:      "pod-refused",
	Summary: "The cluster is refusing the workload's pods",
	Cause: "Its controller has too few pods, and a condition or an event says that the server refused one. That outranks the prediction, " +
		"which does not know what a webhook adds to a pod that was never created. A refusal for another cause, such as a quota, leaves the verdict unknown.",
	Fix: "Mend what the message names. If it is a container that the template does not have, change the injector's settings. " +
		"A controller can wait a quarter of an hour before it tries again; `--server-check` asks at once.",
	check: func(pod *facts.Pod) []result.Finding {
		refusal, run := pod.Live.Refusal, pod.Workload.Observed.DryRun
		if refusal == nil {
			return nil
		}
		finding := seen(pod, "", result.Rejected, "the cluster refuses the pods of "+refusal.To)
		switch {
		case len(pod.Live.Refused) == 0:
			finding.Verdict, finding.Message = result.Unknown, finding.Message+", for a cause other than an SCC"
			finding.Log, finding.Logged = diagnose.Tidy(secret.Mask(refusal.Message)), true
		case run != nil && run.Refusal == "" && !run.AsUser:
			finding.Verdict, finding.Message = information, "the cluster refused the pods of "+refusal.To+", and admits a dry run now"
		case pod.Decision.Admitted && pod.PodSecurity == nil:
			finding.Message += ", against the prediction"
		default:
			finding.Verdict, finding.Message = information, finding.Message+", as predicted"
			return []result.Finding{finding}
		}
		for _, reason := range pod.Live.Refused {
			finding.Evidence = append(finding.Evidence, strings.TrimSuffix(reason.Message+". "+reason.Advice, ". "))
		}
		if !refusal.At.IsZero() {
			finding.Evidence = append(finding.Evidence, "last seen at "+refusal.At.UTC().Format(time.RFC3339))
		}
		return []result.Finding{finding}
	},
}

var podFailing = Rule{
	ID:      result.RulePodFailing,
	Summary: "A container of a real pod is failing",
	Cause: "The pod's status says so. A denial in its status, its events or the end of its log is observed, and outranks the prediction. " +
		"A failure for another cause is shown, and does not change the verdict. Nor does that of a pod from an earlier template. " +
		"A denial under another SCC or UID than is predicted is a risk, and so are last words that only speak of users or permissions.",
	Fix: "`fix` clears each denial that the image or the manifest explains. For one that neither does, look at the volume's own owner and " +
		"mode, and at SELinux. For another cause, read `oc logs --previous` and `oc describe pod`.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		for _, failure := range pod.Live.Failures {
			findings = append(findings, failureFinding(pod, failure))
		}
		return findings
	},
}

var troubleWords = map[workload.Trouble]string{
	workload.Crashed: "is crashing", workload.Killed: "is being killed", workload.NotCreated: "cannot start",
	workload.NotPulled: "cannot get its image", workload.NotReady: "is not ready",
}

func failureFinding(pod *facts.Pod, f facts.Failure) result.Finding {
	who := "pod " + f.Pod.Name
	if f.Container != "" && pod.Container(f.Container) == nil {
		who = "the injected container " + f.Container + " of " + who
	}
	finding := seen(pod, f.Container, information, fmt.Sprintf("%s %s (%s)", who, troubleWords[f.Trouble], f.State))
	finding.Log = f.LastWords
	switch {
	case len(f.Refused) > 0, f.State == workload.SysctlForbidden:
		finding.Verdict = result.Fails
		for _, reason := range f.Refused {
			finding.Evidence = append(finding.Evidence, reason.Message)
		}
	case len(f.Unexplained) > 0:
		addUnexplained(&finding, pod, f)
	case len(f.Denials) > 0: // each is a finding of its own rule
		if finding.Log = ""; f.IsDenied() && slices.ContainsFunc(pod.Container(f.Container).Faults(), func(fault model.Fault) bool { return fault.Logged && fault.Doubt == "" }) {
			finding.Verdict, finding.Message = result.Fails, finding.Message+" on a denial"
		} else {
			finding.Message += ", and logs a denial"
		}
	case f.Suspect:
		finding.Verdict, finding.Message = result.AtRisk, finding.Message+", perhaps because of who it runs as"
	case f.OtherCause, f.Trouble == workload.NotPulled:
		finding.Message += ", for a cause other than its UID"
	case f.AsJudged && !f.IsUnseen():
		finding.Message += ", and shows no denial"
	}
	if f.Outlived != "" && len(f.Denials) == 0 {
		finding.Evidence = append(finding.Evidence, "it went on after this: "+f.Outlived)
	}
	if finding.Logged = finding.Log != ""; f.AsJudged {
		return finding
	}
	finding.Evidence = append(finding.Evidence, otherPod(f))
	if finding.Verdict = information; f.OtherIdentity && f.IsDenied() {
		finding.Verdict = result.AtRisk
	}
	return finding
}

// addUnexplained has a finding tell of the last denial that is certain, or else of the last.
func addUnexplained(finding *result.Finding, pod *facts.Pod, f facts.Failure) {
	denial := f.Unexplained[len(f.Unexplained)-1]
	for _, other := range f.Unexplained {
		if other.Doubt == "" {
			denial = other
		}
	}
	finding.Verdict, finding.Message, finding.Path, finding.Log = result.Fails, finding.Message+": it cannot "+denial.Action, denial.Path, denial.Log
	switch {
	case !f.AsJudged:
		return
	case denial.Why != "":
		finding.Evidence = append(finding.Evidence, "no edit follows from it, since "+denial.Why)
	case pod.Container(f.Container) != nil:
		finding.Evidence = append(finding.Evidence, "no edit follows from it, since its image was not examined")
	}
	if denial.Doubt != "" {
		finding.Verdict, finding.Evidence = result.AtRisk, append(finding.Evidence, "not certain: "+denial.Doubt)
	}
}

func otherPod(f facts.Failure) string {
	if f.Outdated {
		return "that pod was made from an earlier template; delete it if its controller does not"
	}
	other := fmt.Sprintf("that pod runs under %s, and not as the one that is judged here would", cmp.Or(f.Pod.SCC, "no SCC"))
	if f.OtherIdentity {
		other += "; if a grant or a range has changed since it was made, delete it and scan again"
	}
	return other
}

var podContradicts = Rule{
	ID:      result.RulePodContradicts,
	Summary: "A pod is running and ready, against the prediction",
	Cause: "A fault that should stop start-up has not stopped this pod, so it counts only as a risk. A volume may have been prepared by hand, " +
		"the image may differ from the one that was judged, or the pod may have no readiness probe. A pod that admission would now refuse " +
		"keeps running, since admission is checked only when a pod is created.",
	Fix: "Read the pod's log for the fault, or settle it with `verify`. If the prediction is wrong, waive the fault's rule, and please report it.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		for _, name := range pod.Live.Contradicted {
			findings = append(findings, seen(pod, name, information, "pod "+pod.Live.Ready.Name+" is running and ready, which contradicts the prediction that it fails"))
		}
		if ready := pod.Workload.Observed.Status.Ready; ready != nil && ready.SCC != "" && !pod.Decision.Admitted && !pod.Provisional() {
			findings = append(findings, seen(pod, "", information,
				fmt.Sprintf("pod %s is running and ready under %s, which contradicts the prediction unless the policy has changed since it was created", ready.Name, ready.SCC)))
		}
		return findings
	},
}

var statusUnread = Rule{
	ID:      "status-unread",
	Summary: "A pod is failing or missing, and the cluster's reason could not be read",
	Cause:   "The reason is in a log that is empty or could not be read, or in events that could not be listed. It may be a denial.",
	Fix:     "Scan as someone who may get `pods/log` and list `events`, as the `view` role may, or pass a saved log to `fix --from-log`.",
	check: func(pod *facts.Pod) (findings []result.Finding) {
		for _, spot := range UnseenStatus(pod) {
			findings = append(findings, seen(pod, spot.Container, result.Unknown, spot.Reason))
		}
		return findings
	},
}

// UnseenStatus lists what could not be read of why a workload's pods are failing or missing.
func UnseenStatus(pod *facts.Pod) (spots []result.BlindSpot) {
	if why := pod.Live.NoEvents; why != "" {
		spots = append(spots, result.BlindSpot{BlindSpot: model.BlindSpot{Kind: result.BlindEvents, Reason: "pods are missing or stuck, and its events were not read: " + why}})
	}
	for _, f := range pod.Live.Failures {
		if f.IsUnseen() {
			reason := fmt.Sprintf("the log of pod %s does not say why it fails: %s", f.Pod.Name, cmp.Or(f.NoLog, "it is empty"))
			spots = append(spots, result.BlindSpot{Container: f.Container, BlindSpot: model.BlindSpot{Kind: result.BlindLog, Reason: reason}})
		}
	}
	return spots
}

// BeyondRemedies returns the findings that stop a pod, or may, and that no edit or grant is known to clear.
func BeyondRemedies(pod *facts.Pod, findings []result.Finding) []result.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool {
		predicted := f.Rule == podFailing.ID && f.Path == "" && slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool {
			return c.Name == f.Container && (pod.KubeletRefusal(c) != "" || pod.Unmappable(c) || len(c.Faults()) > 0)
		})
		return predicted || !f.Verdict.Blocks() && f.Verdict != result.AtRisk || !slices.Contains([]string{podRefused.ID, podFailing.ID, csiInlineVolume.ID}, f.Rule)
	})
}

// seen starts a finding that the cluster shows. Unlike a prediction, it holds whichever SCC took the pod.
func seen(pod *facts.Pod, container string, verdict result.Verdict, message string) result.Finding {
	return result.Finding{Verdict: verdict, Message: message, Container: container, Source: pod.Workload.Origin.Locate(nil)}
}
