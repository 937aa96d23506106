package fix

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/source/document"
	"github.com/sccfit/sccfit/internal/workload"
)

// Write writes a changeset that was made from a scan, scans the same targets again, and
// returns each way in which they are not as promised. After an error no file has changed.
func Write(ctx context.Context, before *scan.Scan, changes *edit.Changeset) ([]result.Problem, error) {
	if err := changes.Write(ctx); err != nil || len(changes.Files) == 0 {
		return nil, err
	}
	after, err := scan.Load(ctx, configAfter(before, changes))
	if err == nil {
		err = after.ReadImages(ctx, nil)
	}
	if err != nil {
		return []result.Problem{{Message: "what was written could not be scanned: " + err.Error()}}, nil //nolint:nilerr // the files have changed
	}
	c := comparison{before: before, after: after, named: map[string][]scan.Subject{}, checked: map[*workload.Workload]bool{}}
	c.vias = map[string]bool{}
	for _, w := range before.Inventory.Workloads {
		c.vias[w.Origin.Locate(nil).Via] = true
	}
	for _, subject := range after.Subjects {
		c.named[subject.Workload.String()] = append(c.named[subject.Workload.String()], subject)
	}
	for _, outcome := range changes.Done {
		c.checkPromise(outcome)
	}
	c.checkOthers()
	return c.broken, nil
}

// configAfter is the scan's, with what was made beside its targets and is deployed with them.
func configAfter(before *scan.Scan, changes *edit.Changeset) scan.Config {
	config := before.Config
	config.Reader.Progress, config.Targets = nil, slices.Concat(config.Targets, changes.NewTargets)
	for _, w := range before.Inventory.Workloads {
		if written, ok := source.HolderOf(w).(*source.Written); ok && written.File.Path == source.Stdin {
			config.Files.Stdin = bytes.NewReader(written.File.Content)
		}
	}
	if changes.Stdin != nil {
		config.Files.Stdin = bytes.NewReader(changes.Stdin.After)
	}
	return config
}

// comparison holds a scan of what was written against the scan that it came from.
type comparison struct {
	before, after *scan.Scan
	named         map[string][]scan.Subject   // of after
	checked       map[*workload.Workload]bool // of both
	vias          map[string]bool             // of before
	broken        []result.Problem
}

func (c *comparison) report(w *workload.Workload, format string, args ...any) {
	c.broken = append(c.broken, result.Problem{Source: w.Origin.Locate(nil), Message: w.String() + " " + fmt.Sprintf(format, args...)})
}

// successors returns what a workload has become: itself, or its form in an overlay for OpenShift.
func (c *comparison) successors(old *workload.Workload, overlay string) []scan.Subject {
	where := func(test func(*workload.Workload) bool) []scan.Subject {
		return slices.DeleteFunc(slices.Clone(c.named[old.String()]), func(now scan.Subject) bool {
			return now.Workload.Namespace != old.Namespace || !test(now.Workload)
		})
	}
	if overlay != "" {
		return where(func(w *workload.Workload) bool {
			unit := source.UnitOf(w)
			return unit != nil && unit.Kustomization != nil && document.RealPath(unit.Kustomization.Dir) == document.RealPath(overlay)
		})
	}
	at := old.Origin.Locate(nil)
	from := func(via func(string) bool) []scan.Subject {
		return where(func(w *workload.Workload) bool {
			here := w.Origin.Locate(nil)
			return path.Clean(here.File) == path.Clean(at.File) && via(here.Via)
		})
	}
	if same := from(func(via string) bool { return via == at.Via }); len(same) > 0 {
		return same
	}
	// An overlay that was made for its neighbours has taken it in, or its environment now renders it as the chart's defaults do.
	return from(func(via string) bool { return !c.vias[via] || strings.HasPrefix(at.Via, via+" ") })
}

func (c *comparison) checkPromise(outcome edit.Outcome) {
	old, remedy := outcome.Workload, outcome.Remedy
	if remedy.Partial { // it promises only to leave the workload no worse off
		return
	}
	if old == nil {
		c.checkBare(outcome)
		return
	}
	if _, live := old.Origin.(workload.Live); live || outcome.Superseded {
		return
	}
	successors := c.successors(old, outcome.Overlay)
	if len(successors) == 0 && !source.MayGoUnlisted(old) {
		c.report(old, "is no longer among what the targets render")
	}
	for _, now := range successors {
		if i := slices.IndexFunc(c.before.Subjects, func(was scan.Subject) bool { return was.Workload == old }); i >= 0 {
			now.Inputs.Observed = c.before.Subjects[i].Inputs.Observed // what was seen of it still holds
		}
		if c.checked[now.Workload] = true; old.Kind != result.KindComposeService || !remedy.NeedsPod() { // no file holds its pod
			c.hold(now, remedy, outcome.Amended)
		}
	}
}

// checkBare judges a Dockerfile that needs nothing of its pod. What else came without a pod is not in the files.
func (c *comparison) checkBare(outcome edit.Outcome) {
	for _, now := range c.named[result.KindDockerfile+"/"+outcome.Name] {
		if c.checked[now.Workload] = true; !outcome.Remedy.NeedsPod() {
			c.hold(now, outcome.Remedy, outcome.Amended)
		}
	}
}

// hold compares a workload with its remedy. With an amended image, which it does not name yet, only its admission can be.
func (c *comparison) hold(now scan.Subject, remedy result.Remedy, amended bool) {
	judged, _ := now.Verdict()
	fallsShort := judged.Verdict.Blocks() || remedy.Proof == result.Judged && judged.Verdict.Rank() < result.Admitted.Rank()
	switch {
	case judged.Verdict == result.Rejected, fallsShort && !amended:
		c.report(now.Workload, "is %s after the change: %s", verdictWords(judged.Verdict), judged.Findings[0].Message)
	case judged.Admission.SCC != "" && judged.Admission.SCC != remedy.SCC:
		c.report(now.Workload, "is admitted by %s after the change, and not by %s", judged.Admission.SCC, remedy.SCC)
	}
}

func verdictWords(verdict result.Verdict) string {
	if verdict == result.Fails {
		return "failing"
	}
	return string(verdict)
}

// checkOthers makes sure that what was not to change is no worse off.
func (c *comparison) checkOthers() {
	for _, old := range c.before.Subjects {
		for _, now := range c.successors(old.Workload, "") {
			if c.checked[now.Workload] {
				continue
			}
			was, _ := old.Verdict()
			now.Inputs.Observed = old.Inputs.Observed
			if is, _ := now.Verdict(); is.Verdict.Rank() < min(was.Verdict.Rank(), result.Admitted.Rank()) {
				c.report(now.Workload, "was %s, and is %s after the change: %s", verdictWords(was.Verdict), verdictWords(is.Verdict), is.Findings[0].Message)
			}
		}
	}
	for _, problem := range c.after.Inventory.Problems {
		if !slices.ContainsFunc(c.before.Inventory.Problems, func(old result.Problem) bool { return old.Source.File == problem.Source.File }) {
			c.broken = append(c.broken, problem)
		}
	}
}
