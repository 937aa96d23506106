package session

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/report"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// gate is a scenario's verdicts, taken through the gate.
type gate struct {
	report *result.Report
	each   []report.AtGate // for each subject
}

// Gated returns the report on the verdicts on show, with its gate. It has no remedies, and is nil until the verdicts are final.
func (s *Session) Gated() *result.Report {
	if len(s.scenarios) == 0 || s.shown().gate == nil {
		return nil
	}
	return s.shown().gate.report
}

// decide takes the verdicts on show through the gate, once none waits for an image or a what-if.
func (s *Session) decide() tea.Cmd {
	w := s.shown()
	if w.gate != nil || s.gating.Busy() || slices.Contains(w.inherited, true) ||
		slices.ContainsFunc(w.rows, func(row *listing.Row) bool { return len(row.Waiting) > 0 }) {
		return nil
	}
	judged, rows := w.scan, slices.Clone(w.rows)
	return task.Run(s.ctx, &s.gating, func(context.Context) (*gate, error) {
		// A report sorts its results. Sorting them first tells where each goes.
		order, results := make([]int, len(rows)), make([]result.Result, len(rows))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(i, j int) int { return result.Compare(&rows[i].Result, &rows[j].Result) })
		for place, i := range order {
			results[place] = rows[i].Result
			results[place].Remedies = nil
		}
		g := &gate{report: s.publish(judged.Report(results)), each: make([]report.AtGate, len(rows))}
		for place, outcome := range report.EachAtGate(g.report) {
			g.each[order[place]] = outcome
		}
		return g, nil
	}, func(g *gate, _ error) tea.Cmd {
		w.gate = g
		s.touch()
		return nil
	})
}
