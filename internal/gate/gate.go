// Package gate decides whether a report passes. It gathers objections, lets a
// baseline and waivers excuse some, and goes by those that still stand.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sccfit/sccfit/internal/result"
)

// Limits are what a run may contain and still pass.
type Limits struct {
	Terms    []result.Terms // the run's own, then those of each folder or merged run
	Waivers  []result.Waiver
	Now      time.Time // against which waivers expire
	Baseline Baseline  // nil if everything counts as new

	carried []result.Objection // of merged runs, and not to be told from the merger
}

// Default is the terms of a run that was told nothing.
var Default = result.Terms{FailOn: result.Fails, MaxPrivilege: result.NonRoot}

// Decide applies the limits to a report, whose results must be in their final order.
func Decide(report *result.Report, limits Limits) *result.Gate {
	gate := &result.Gate{Status: result.Passed, Terms: limits.Terms[0], MoreTerms: limits.Terms[1:], Waivers: inForce(limits.Waivers, limits.Now)}
	objections := objectTo(report, gate)
	if limits.Baseline != nil {
		objections = limits.Baseline.excuse(objections, report, gate, limits.Now)
	}
	for _, o := range limits.carried {
		objections = append(objections, objection{Objection: o})
	}
	standing, index := map[*result.Result][]*objection{}, indexWaivers(gate.Waivers)
	for i := range objections {
		o := &objections[i]
		if o.waive(gate, index); o.Stands() && o.result != nil {
			standing[o.result] = append(standing[o.result], o)
		}
	}
	for i := range objections {
		o := &objections[i]
		if o.Stands() {
			o.Waive = o.suggestWaiver(gate, standing[o.result], limits.Now)
		} else {
			o.Settle = ""
		}
		gate.Objections = append(gate.Objections, o.Objection)
	}
	for _, status := range []result.Status{result.Failed, result.Incomplete} {
		if gate.Reasons = reasons(objections, status); len(gate.Reasons) > 0 {
			gate.Status = status
			break
		}
	}
	return gate
}

// reasons words the objections that stand and have that effect: a line or two for each workload.
func reasons(objections []objection, effect result.Status) []string {
	type topic struct {
		result    *result.Result
		privilege bool
	}
	var lines []string
	told := map[topic]bool{}
	for _, o := range objections {
		about := topic{o.result, o.Check == result.CheckPrivilege}
		if !o.Stands() || o.Effect != effect || o.result != nil && told[about] {
			continue
		}
		told[about] = true
		line := cmp.Or(o.brief, o.Message)
		if o.Subject != "" {
			line = fmt.Sprintf("%s: %s", o.Subject, line)
		}
		lines = append(lines, line+o.lapse)
	}
	return slices.Compact(lines)
}
