// Package inspect gathers what the detail screens show beyond a result: the
// source lines round each finding, the UIDs in play, the containers' file trees,
// and what each remedy would write. It draws nothing.
package inspect

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/scc"
)

// Workload is a close look at one workload.
type Workload struct {
	Excerpts   [][]Excerpt // for each finding
	Allocation scc.Allocation
	UIDs       []UID   // lowest first
	Trees      []*Tree // for each container
}

// UID is a number that bears on who a pod runs as.
type UID struct {
	Number                   int64
	FromImage, Asked, RunsAs bool
}

// Inspect examines a subject whose result is judged. It reads files, so it is work for the background.
func Inspect(subject scan.Subject, judged *result.Result) *Workload {
	pod := subject.Facts()
	w, mask := &Workload{Allocation: pod.Allocation}, subject.MaskIn(pod)
	for _, finding := range judged.Findings {
		w.Excerpts = append(w.Excerpts, excerptsOf(pod, finding, mask))
	}
	for _, c := range pod.Containers {
		w.Trees = append(w.Trees, newTree(pod, c, mask))
		w.noteUIDs(pod, c)
	}
	slices.SortFunc(w.UIDs, func(a, b UID) int { return cmp.Compare(a.Number, b.Number) })
	return w
}

func (w *Workload) noteUIDs(pod *facts.Pod, c *facts.Container) {
	if c.Model != nil && c.Model.Gap() == "" {
		if own, err := c.Model.Identify(model.Process{}); err == nil {
			w.uid(own.UID).FromImage = true
		}
	}
	asked := c.SecurityContext != nil && c.SecurityContext.RunAsUser != nil
	if written := pod.Spec().SecurityContext; asked || written != nil && written.RunAsUser != nil {
		w.uid(*pod.AskedUID(c)).Asked = true
	}
	if uid := c.UID(); uid != nil && pod.Decision.Admitted {
		w.uid(*uid).RunsAs = true
	}
}

func (w *Workload) uid(number int64) *UID {
	i := slices.IndexFunc(w.UIDs, func(uid UID) bool { return uid.Number == number })
	if i < 0 {
		i, w.UIDs = len(w.UIDs), append(w.UIDs, UID{Number: number})
	}
	return &w.UIDs[i]
}

// Plan is what carrying out one remedy would change, or why it cannot be carried out.
type Plan struct {
	Changes *edit.Changeset
	Diffs   []string
	Err     error
}

// Plans works out each remedy's changes, and writes nothing.
func Plans(subject scan.Subject, remedies []result.Remedy) []Plan {
	plans := make([]Plan, len(remedies))
	for i, remedy := range remedies {
		plan := &plans[i]
		if plan.Changes, plan.Err = edit.Plan([]edit.Choice{subject.Choice(remedy)}, edit.Options{}); plan.Err == nil {
			plan.Diffs = plan.Changes.Diffs()
		}
	}
	return plans
}
