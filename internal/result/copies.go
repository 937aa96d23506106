package result

import (
	"encoding/json"
	"slices"
)

// FoldCopies returns the report with one result for all the copies of a workload that are judged alike and fare alike at
// the gate, as when several overlays render one base. The places of the others go to its AlsoAt. It leaves r as it is.
func (r *Report) FoldCopies() *Report {
	folded, moved := *r, map[int]int{}
	folded.Results = make([]Result, 0, len(r.Results))
	for i, first := range r.FirstCopies() {
		if first == i {
			moved[i], folded.Results = len(folded.Results), append(folded.Results, r.Results[i])
		} else {
			kept := &folded.Results[moved[first]]
			kept.AlsoAt = append(kept.AlsoAt, r.Results[i].Source)
		}
	}
	if r.Gate != nil {
		folded.Gate = new(*r.Gate)
		folded.Gate.Objections = nil
		for _, o := range r.Gate.Objections {
			if o.Result != nil {
				to, kept := moved[*o.Result]
				if o.Result = &to; !kept {
					continue
				}
			}
			folded.Gate.Objections = append(folded.Gate.Objections, o)
		}
	}
	return &folded
}

// FirstCopies returns, for each result, the index of the first that is the same but for its place.
func (r *Report) FirstCopies() []int {
	named := map[string]int{}
	for i := range r.Results {
		named[r.Results[i].Namespace+" "+r.Results[i].Title()]++
	}
	firsts, byContent, objections := make([]int, len(r.Results)), map[string]int{}, r.objectionsByResult()
	for i := range r.Results {
		if firsts[i] = i; named[r.Results[i].Namespace+" "+r.Results[i].Title()] == 1 {
			continue
		}
		content := withoutPlaces(r.Results[i], objections[i])
		if _, seen := byContent[content]; !seen {
			byContent[content] = i
		}
		firsts[i] = byContent[content]
	}
	return firsts
}

func (r *Report) objectionsByResult() map[int][]Objection {
	by := map[int][]Objection{}
	if r.Gate != nil {
		for _, o := range r.Gate.Objections {
			if o.Result != nil {
				by[*o.Result] = append(by[*o.Result], o)
			}
		}
	}
	return by
}

// withoutPlaces is equal for results that differ only in where they are written.
func withoutPlaces(result Result, objections []Objection) string {
	result.Source, result.Findings = Source{}, slices.Clone(result.Findings)
	for i := range result.Findings {
		result.Findings[i].Source = Source{}
	}
	result.Remedies = slices.Clone(result.Remedies)
	for i, remedy := range result.Remedies {
		if remedy.Grant != nil { // its objects spell out the namespace only where the workload does, as a chart's often does
			result.Remedies[i].Grant = new(*remedy.Grant)
			result.Remedies[i].Grant.Objects = nil
		}
	}
	for i, o := range objections {
		objections[i] = Objection{Check: o.Check, Effect: o.Effect, Finding: o.Finding, Waiver: o.Waiver, InBaseline: o.InBaseline}
	}
	text, _ := json.Marshal(struct { // these types always marshal
		Result
		Objections []Objection
	}{result, objections})
	return string(text)
}

// UnfoldCopies makes a result of each place in an AlsoAt again, since the gate counts every copy.
func (r *Report) UnfoldCopies() {
	objections := r.objectionsByResult()
	for i := range r.Results {
		places := r.Results[i].AlsoAt
		r.Results[i].AlsoAt = nil
		for _, at := range places {
			other := r.Results[i]
			other.Source, other.Findings = at, slices.Clone(other.Findings)
			for j, finding := range other.Findings {
				if finding.Source.File != at.File && finding.Source != (Source{}) {
					other.Findings[j].Source = at
				}
			}
			for _, o := range objections[i] {
				o.Result, o.Source = new(len(r.Results)), at
				r.Gate.Objections = append(r.Gate.Objections, o)
			}
			r.Results = append(r.Results, other)
		}
	}
}
