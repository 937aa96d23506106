package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/rules"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/workload"
)

// mayHoldOldFiles reports whether a volume may hold files from an earlier run, whose owners are unknown.
func mayHoldOldFiles(volume model.Volume) bool {
	return volume.Type == model.Persistent || volume.Type == model.Foreign
}

func (r *review) checkWorkloads() {
	for _, subject := range r.Subjects {
		pod := subject.Outcome()
		if why := pod.Unforeseeable(); why != "" {
			r.audit.Problems = append(r.audit.Problems, result.Problem{Message: title(subject.Workload) + ": " + why})
			continue
		}
		if seen := subject.Workload.Observed; seen.CreatorSCC != "" && seen.Owner != "" {
			r.add(creatorSCC, result.Info, "%s runs under %s, which its account does not hold; the operator of %s may", title(subject.Workload), seen.CreatorSCC, seen.Owner)
			continue
		}
		r.checkRestart(pod)
		for _, miss := range rules.MissedGrants(pod) {
			r.add(missedGrant, result.Warning, "%s: %s", title(subject.Workload), miss.Message).Evidence = miss.Evidence
		}
		if held := pod.Decision.SCC; held != "" && held != r.usualSCC() && held != "restricted-v3" && !r.freed[subject.Workload] {
			r.reportUnread(pod)
			r.checkLess(subject, pod)
		}
	}
}

// reportUnread keeps an audit from passing where it could not tell whether a grant is needed.
func (r *review) reportUnread(pod *facts.Pod) {
	if r.Images == nil {
		r.note("images were left out, so no grant that a workload uses is called unneeded")
	}
	for _, c := range pod.Containers {
		if c.Unread != nil {
			r.audit.Problems = append(r.audit.Problems, result.Problem{Message: fmt.Sprintf(
				"%s may or may not need %s, since its image %s was not read: %v", title(pod.Workload), pod.Decision.SCC, c.Image, c.Unread)})
		}
	}
}

// checkLess asks the remedy search how the workload would run under the usual SCC.
func (r *review) checkLess(subject scan.Subject, pod *facts.Pod) {
	name, held := title(subject.Workload), pod.Decision.SCC
	plan, why := subject.Restricted(pod)
	if plan == nil {
		finding := r.add(neededSCC, result.Info, "%s runs under %s, and no way to %s was found", name, held, r.usualSCC())
		finding.Evidence = strings.FieldsFunc(why, isNewline)
		if narrower := new(subject.Judge()).Narrower(); narrower != nil {
			finding.Message += ", but the narrower SCC " + narrower.SCC + " would do"
			finding.Evidence = append(finding.Evidence, "the remedy: "+narrower.Summary)
		}
		return
	}
	severity, verb := result.Warning, "would"
	if plan.Proof != result.Judged || len(plan.Harms) > 0 {
		severity, verb = result.Info, "might"
	}
	finding := r.add(lessWouldDo, severity, "%s runs under %s, and %s run under %s", name, held, verb, plan.SCC)
	finding.Evidence = slices.Concat(plan.Steps, plan.Caveats)
	for _, harm := range plan.Harms {
		finding.Evidence = append(finding.Evidence, "but "+harm.Message)
	}
	for _, data := range plan.Data {
		finding.Evidence = append(finding.Evidence, data.Summary)
	}
	if severity == result.Warning && len(plan.Actions) > 1 {
		for i, action := range plan.Actions {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("%d. %s", i+1, action.Do))
		}
	}
	// The patch must wait for a new image or a data Job, which fix prints.
	waits := len(plan.Images) > 0 || slices.ContainsFunc(plan.Data, func(data result.DataPlan) bool { return data.Required })
	if _, live := subject.Workload.Origin.(workload.Live); live && !waits && len(plan.Harms) == 0 {
		if changes, err := edit.Plan([]edit.Choice{subject.Choice(*plan)}, edit.Options{}); err == nil {
			finding.Commands = changes.Commands
		}
	}
}

func isNewline(r rune) bool { return r == '\n' }

// checkRestart compares the running pods with what admission would do now. An
// SCC is applied once, so a change of policy waits unseen for the next pod.
func (r *review) checkRestart(pod *facts.Pod) {
	next := remedy.StandingOf(pod.Decision)
	if pod.PodSecurity != nil {
		next = result.Standing{}
	}
	var evidence []string
	for _, running := range pod.Workload.Observed.Pods {
		if now := standingOf(running, pod); running.SCC != "" && now != next {
			evidence = append(evidence, fmt.Sprintf("pod %s has %s", running.Name, now))
		}
	}
	if len(evidence) == 0 {
		return
	}
	outcome := "gets " + next.String()
	if next.SCC == "" {
		outcome = "is rejected"
	}
	if pod.Workload.Kind == "Pod" {
		evidence = append(evidence, "whoever creates a bare pod adds their own SCCs, which are not counted here")
	}
	r.add(nextRestart, result.Warning, "%s %s when its pods are next made", title(pod.Workload), outcome).Evidence = evidence
}

// standingOf words a running pod as remedy.StandingOf does a decision. Injected containers are left out.
func standingOf(running workload.AdmittedPod, pod *facts.Pod) result.Standing {
	var uids []string
	for _, c := range pod.Containers {
		text := "image"
		if uid, ok := running.UIDs[c.Name]; ok {
			text = strconv.FormatInt(uid, 10)
		}
		if !slices.Contains(uids, text) {
			uids = append(uids, text)
		}
	}
	return result.Standing{SCC: running.SCC, UIDs: strings.Join(uids, ", ")}
}
