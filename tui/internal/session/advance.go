package session

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// refreshInterval is the longest that finished work waits to be shown.
const refreshInterval = 100 * time.Millisecond

// Focus names the workload that the user is looking at, which is served first.
func (s *Session) Focus(key listing.Key) { s.focus = key }

// Advance starts whatever work is due. Call it after every message.
func (s *Session) Advance() tea.Cmd {
	if len(s.scenarios) == 0 || s.idle {
		return nil
	}
	s.idle = true
	return tea.Batch(s.listen(), s.judge(), s.decide(), s.search())
}

// Busy reports whether any row is yet to change.
func (s *Session) Busy() bool {
	return s.loading.Busy() || s.writing.Busy() || s.listening.Busy() || s.judging.Busy() || s.searching.Busy() || s.gating.Busy()
}

// listen wakes the program while images are being read, to show their progress and judge those that arrive.
func (s *Session) listen() tea.Cmd {
	images := s.images
	if read, total := s.Images(); read == total || s.listening.Busy() {
		return nil
	}
	return task.Run(s.ctx, &s.listening,
		func(ctx context.Context) (bool, error) { return images.wait(ctx, refreshInterval), nil },
		func(bool, error) tea.Cmd { s.idle = false; return nil })
}

// judge brings the verdicts up to date: those on show, then the real ones that they are compared with.
func (s *Session) judge() tea.Cmd {
	if s.judging.Busy() {
		return nil
	}
	images := s.images
	for _, w := range []*scenario{s.shown(), s.actual()} {
		due := s.due(func(i int) bool { return w.inherited[i] || images.anyArrived(w.rows[i].Waiting) })
		if len(due) > 0 {
			w.gate = nil
			return s.batch(&s.judging, w, due, func(subject scan.Subject) *listing.Row { return verdictOf(subject, images) })
		}
	}
	return nil
}

// search finds the remedies of the rows on show, while no verdict needs the processors.
func (s *Session) search() tea.Cmd {
	if s.judging.Busy() || s.searching.Busy() {
		return nil
	}
	w := s.shown()
	due := s.due(func(i int) bool { return !w.rows[i].Searched && len(w.rows[i].Waiting) == 0 })
	if len(due) == 0 {
		return nil
	}
	return s.batch(&s.searching, w, due, remediesOf)
}

// due lists the subjects that need work: the one in focus, and then the worst first.
func (s *Session) due(needs func(i int) bool) []int {
	var focused []int
	byVerdict := make([][]int, len(result.Verdicts))
	for _, i := range s.keyIndex.order {
		switch rank := s.shown().rows[i].Result.Verdict.Rank(); {
		case !needs(i):
		case s.keyIndex.keys[i] == s.focus:
			focused = []int{i}
		default:
			byVerdict[rank] = append(byVerdict[rank], i)
		}
	}
	return append(focused, slices.Concat(byVerdict...)...)
}

// batch makes new rows for as many of the subjects as the refreshInterval allows.
func (s *Session) batch(slot *task.Task, w *scenario, due []int, rowOf func(scan.Subject) *listing.Row) tea.Cmd {
	subjects := w.scan.Subjects
	return task.Run(s.ctx, slot, func(ctx context.Context) ([]*listing.Row, error) {
		ctx, cancel := context.WithTimeout(ctx, refreshInterval)
		defer cancel()
		rows := make([]*listing.Row, len(due))
		inParallel(ctx, len(due), func(n int) { rows[n] = rowOf(subjects[due[n]]) })
		return rows, nil
	}, func(rows []*listing.Row, _ error) tea.Cmd {
		for n, row := range rows {
			if i := due[n]; row != nil {
				w.rows[i], w.inherited[i] = row, false
				s.checkStaged(s.keyIndex.keys[i])
			}
		}
		s.touch()
		return nil
	})
}

// Results returns the work that yields every result on show, with its remedies, in the scan's order.
func (s *Session) Results() func(context.Context) ([]result.Result, error) {
	w := s.shown()
	subjects, rows, inherited := w.scan.Subjects, slices.Clone(w.rows), slices.Clone(w.inherited)
	return func(ctx context.Context) ([]result.Result, error) {
		results := make([]result.Result, len(rows))
		inParallel(ctx, len(rows), func(i int) {
			if results[i] = rows[i].Result; inherited[i] || !rows[i].RemediesKnown() {
				results[i] = subjects[i].Judge()
			}
		})
		return results, ctx.Err()
	}
}
