// Package listing is the overview without its drawing: which workloads are
// listed, in what order and groups, and which is selected.
package listing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// Reading stands in for the verdict of a workload that waits for an image.
const Reading result.Verdict = "reading"

// Verdicts lists those that a row can show, worst first.
var Verdicts = slices.Insert(slices.Clone(result.Verdicts), result.Admitted.Rank(), Reading)

// Row is a result, with what a table shows of it. It never changes.
type Row struct {
	Result   result.Result
	Waiting  []string // the images that were still being read
	Searched bool     // the result has its remedies, or needs none

	Verdict result.Verdict // the result's, or Reading
	Name    string         // "deploy/web"
	User    string         // the image's USER; empty if it was not read
	UID     string         // empty for a rejected pod, and where an image that was not read decides
	Cause   string         // the rule behind the verdict, if there is one
	Images  []string
	Place   string // its overlay or chart, or else its file

	Widths Widths
	rank   int // in Verdicts
	texts  texts
}

// Widths are those of a row's cells.
type Widths struct{ Name, Namespace, User, UID, SCC, Place int }

// NewRow describes a result.
func NewRow(judged result.Result, waiting []string, searched bool) *Row {
	r := &Row{Result: judged, Waiting: waiting, Searched: searched, Verdict: judged.Verdict, Name: shortName(&judged)}
	if len(waiting) > 0 && !judged.Verdict.Blocks() {
		r.Verdict = Reading
	}
	if i := slices.IndexFunc(judged.Findings, func(f result.Finding) bool { return f.Verdict == r.Verdict }); i >= 0 {
		r.Cause = judged.Findings[i].Rule
	}
	for _, c := range judged.Containers {
		if !slices.Contains(r.Images, c.Image) {
			r.Images = append(r.Images, c.Image)
		}
	}
	if c := mainContainer(&judged); c != nil {
		if c.ImageUser != nil {
			r.User = cmp.Or(*c.ImageUser, "root")
		}
		if c.UID != nil && judged.Admission.Admitted {
			r.UID = strconv.FormatInt(*c.UID, 10)
		}
	}
	r.rank, r.texts, r.Place = slices.Index(Verdicts, r.Verdict), textsOf(r), placeOf(judged.Source)
	r.Widths = Widths{
		Name: ansi.StringWidth(r.Name), Namespace: ansi.StringWidth(judged.Namespace),
		User: ansi.StringWidth(r.User), UID: len(r.UID), SCC: ansi.StringWidth(judged.Admission.SCC), Place: ansi.StringWidth(r.Place),
	}
	return r
}

func placeOf(source result.Source) string {
	if _, rendered, ok := strings.Cut(source.Via, " "); ok {
		return rendered
	}
	return source.File
}

func shortName(r *result.Result) string {
	if r.Kind == result.KindImage || r.Kind == result.KindDockerfile {
		return r.Name
	}
	return cmp.Or(workload.KindNamed(r.Kind).Short, strings.ToLower(r.Kind)) + "/" + r.Name
}

// mainContainer is the container that stands for the pod: the one at fault, or else the first that is no init container.
func mainContainer(r *result.Result) *result.Container {
	i := -1
	if len(r.Findings) > 0 && r.Findings[0].Verdict != "" {
		i = slices.IndexFunc(r.Containers, func(c result.Container) bool { return c.Name == r.Findings[0].Container })
	}
	if i < 0 {
		i = slices.IndexFunc(r.Containers, func(c result.Container) bool { return !c.Init })
	}
	if i < 0 {
		return nil
	}
	return &r.Containers[i]
}

// RemediesKnown reports whether the remedies are final: they have been searched for, with every image read.
func (r *Row) RemediesKnown() bool { return r.Searched && len(r.Waiting) == 0 }

// Best returns the remedy that fix would choose, or nil. It is never a harmful one.
func (r *Row) Best() *result.Remedy { return result.Choose(r.Result.Remedies, "") }

// Remedy returns the remedy of that id, or nil.
func (r *Row) Remedy(id string) *result.Remedy {
	return r.first(func(remedy result.Remedy) bool { return remedy.ID == id })
}

// RemedyIn returns the harmless remedy that changes this image and nothing else, or nil.
func (r *Row) RemedyIn(image string) *result.Remedy {
	return r.first(func(remedy result.Remedy) bool {
		return len(remedy.Images) == 1 && remedy.Images[0].Image == image && len(remedy.Fields)+len(remedy.ConfigMaps)+len(remedy.Harms) == 0 && remedy.Grant == nil
	})
}

func (r *Row) first(match func(result.Remedy) bool) *result.Remedy {
	if i := slices.IndexFunc(r.Result.Remedies, match); i >= 0 {
		return &r.Result.Remedies[i]
	}
	return nil
}

// Differs reports whether two rows of one workload end differently: in verdict, SCC or any UID.
func (r *Row) Differs(other *Row) bool {
	a, b := &r.Result, &other.Result
	if a.Admission.SCC != b.Admission.SCC || a.Admission.Admitted != b.Admission.Admitted {
		return true
	}
	if len(r.Waiting)+len(other.Waiting) > 0 {
		return false // the rest may differ only because an image arrived in between
	}
	return a.Verdict != b.Verdict || !slices.EqualFunc(a.Containers, b.Containers, func(x, y result.Container) bool {
		return x.UID == y.UID || x.UID != nil && y.UID != nil && *x.UID == *y.UID
	})
}

// Key names a workload from one scan to the next.
type Key string

// Item is a row, with what the session knows about it.
type Item struct {
	*Row
	Key      Key
	Was      *Row          // the row without the what-ifs, where they change it
	Staged   string        // the id of the remedy that is staged
	Outdated bool          // it has yet to be judged under the latest what-if
	Gate     report.AtGate // zero until the gate is decided
}

// StagedOrBest returns the remedy that stands for the workload, or nil.
func (item *Item) StagedOrBest() *result.Remedy { return cmp.Or(item.Remedy(item.Staged), item.Best()) }

// StopsGateAnyway reports whether the gate objects to a workload whose verdict is good.
func (item *Item) StopsGateAnyway() bool {
	return item.Gate.Word != "" && item.Gate.Status != result.Passed && item.Verdict.Rank() >= result.Admitted.Rank()
}
