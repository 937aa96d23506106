package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// overview is a report arranged for the owner of a migration, and for its reviewer.
type overview struct {
	*result.Report
	Style
	Gate      *result.Gate
	Against   string
	Closing   Closing
	Readiness string

	Workloads  []*workloadView
	Verdicts   []share
	Efforts    []effortTotal
	Causes     []*group
	Images     []*group
	Packet     *packet
	Owners     []string // each repository, and each owner
	Others     []*result.Objection
	Namespaces []string
}

type workloadView struct {
	*result.Result
	Anchor, Name string
	Effort       effort
	Standing     string
	Objections   []*result.Objection
	// Keys are what it is filtered by, as " verdict=fails cause=fixed-id ".
	Keys string
}

// share is a verdict's part of the bar, in workloads.
type share struct {
	Verdict       result.Verdict
	Offset, Count int
}

type effortTotal struct {
	effort
	Count int
}

// group is the workloads that have one cause, or one image.
type group struct {
	Key, Name, Summary string
	Worst              result.Verdict
	Causes             []string // of an image
	Members            []*workloadView
}

// groups gathers them by name.
type groups map[string]*group

func newOverview(report *result.Report, style Style) *overview {
	each, rest := standings(report)
	o := &overview{Report: report, Style: style, Gate: rest.gate, Against: Against(report), Closing: ClosingOf(report), Readiness: readiness(report)}
	o.Others = slices.DeleteFunc(rest.objections, func(o *result.Objection) bool { return o.Stands() && o.Effect == result.Incomplete })
	causes, images, totals := groups{}, groups{}, map[effort]int{}
	for i, title := range report.Titles() {
		r := &report.Results[i]
		w := &workloadView{
			Result: r, Anchor: fmt.Sprint("w", i+1), Name: title, Effort: effortOf(r), Standing: each[i].word(), Objections: each[i].objections,
		}
		w.Keys = fmt.Sprintf(" verdict=%s effort=%s basis=%s namespace=%s gate=%s ", r.Verdict, w.Effort.ID, r.Basis, r.Namespace, w.StandingID())
		w.join(causes, images)
		totals[w.Effort]++
		o.Workloads, o.Namespaces = append(o.Workloads, w), append(o.Namespaces, r.Namespace)
		for _, name := range []string{r.Repository, r.Owner} {
			if name != "" {
				o.Owners = union(o.Owners, []string{name})
				w.Keys += fmt.Sprintf("owner=%d ", slices.Index(o.Owners, name))
			}
		}
	}
	o.Causes, o.Images, o.Namespaces = causes.sorted(), images.sorted(), slices.Compact(slices.Sorted(slices.Values(o.Namespaces)))
	o.Packet = newPacket(report)
	for _, kind := range efforts {
		o.Efforts = append(o.Efforts, effortTotal{kind, totals[kind]})
	}
	counts, offset := report.Counts(), 0
	for _, verdict := range result.Verdicts {
		if counts[verdict] > 0 {
			o.Verdicts, offset = append(o.Verdicts, share{verdict, offset, counts[verdict]}), offset+counts[verdict]
		}
	}
	return o
}

// StandingID is Standing as one word.
func (w *workloadView) StandingID() string { return strings.ReplaceAll(w.Standing, " ", "-") }

// join adds the workload to the group of each of its causes and images. A refusal
// at admission is the manifest's doing, and is not held against an image.
func (w *workloadView) join(causes, images groups) {
	for _, finding := range w.Findings {
		if finding.Verdict != "" {
			causes.add("cause", finding.Rule, w, finding.Verdict).Summary = describeRule(finding.Rule).Summary
		}
	}
	for _, c := range w.Containers {
		best := result.Ready
		if c.ImageUser == nil || !w.Admission.Admitted {
			best = ""
		}
		image := images.add("image", c.Image, w, best)
		image.Summary = cmp.Or(image.Summary, prefixed("built by ", c.Dockerfile))
		for _, finding := range w.Findings {
			if finding.Container == c.Name && finding.Verdict != "" && finding.Verdict != result.Rejected {
				images.add("image", c.Image, w, finding.Verdict)
				if !slices.Contains(image.Causes, finding.Rule) {
					image.Causes = append(image.Causes, finding.Rule)
				}
			}
		}
	}
}

func (all groups) add(kind, name string, w *workloadView, verdict result.Verdict) *group {
	g := all[name]
	if g == nil {
		g = &group{Key: fmt.Sprintf("%s=%d", kind, len(all)), Name: name}
		all[name] = g
	}
	if verdict != "" && (g.Worst == "" || verdict.Rank() < g.Worst.Rank()) {
		g.Worst = verdict
	}
	if len(g.Members) == 0 || g.Members[len(g.Members)-1] != w {
		g.Members, w.Keys = append(g.Members, w), w.Keys+g.Key+" "
	}
	return g
}

// sorted puts first what would clear the most workloads.
func (all groups) sorted() []*group {
	troubled := func(g *group) int {
		if g.Worst.Severity() == result.Info {
			return 0
		}
		return len(g.Members)
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *group) int {
		return cmp.Or(troubled(b)-troubled(a), a.Worst.Rank()-b.Worst.Rank(), cmp.Compare(a.Name, b.Name))
	})
}
