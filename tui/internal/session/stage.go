package session

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/fix"
	"github.com/sccfit/sccfit/internal/migration"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// ErrSupposed refuses a remedy that was found for a cluster that does not exist.
var ErrSupposed = errors.New("these remedies hold only under the what-if")

// Supposing reports whether the rows on show are those of a cluster that does not exist.
func (s *Session) Supposing() bool { return len(s.scenarios) > 1 || s.config.SCC != "" }

// mark is what is staged for one workload.
type mark struct {
	remedy  string   // its id
	changes []string // the ids of the plan's changes, if only those parts of the remedy are staged
}

// parts returns what a mark stands for in a result.
func (m mark) parts(row *listing.Row) (parts []result.Remedy) {
	if remedy := row.Remedy(m.remedy); remedy != nil && len(m.changes) == 0 {
		return []result.Remedy{*remedy}
	}
	for _, id := range m.changes {
		if part := migration.Part(&row.Result, id); part != nil {
			parts = append(parts, *part)
		}
	}
	return parts
}

// Stage marks a workload's remedy for writing, in place of any other.
func (s *Session) Stage(key listing.Key, remedy *result.Remedy) error {
	if s.Supposing() {
		return ErrSupposed
	}
	s.staged[key], s.changed = mark{remedy: remedy.ID}, true
	return nil
}

// Unstage takes a workload's mark away.
func (s *Session) Unstage(key listing.Key) {
	delete(s.staged, key)
	s.changed = true
}

// Staged is the number of workloads that have a remedy staged.
func (s *Session) Staged() int { return len(s.staged) }

// checkStaged drops a mark whose workload, or whose remedy, a rescan has taken away.
func (s *Session) checkStaged(key listing.Key) {
	m, staged := s.staged[key]
	if !staged {
		return
	}
	if i, ok := s.keyIndex.index[key]; ok {
		if row := s.actual().rows[i]; !row.RemediesKnown() || len(m.parts(row)) > 0 {
			return
		}
	}
	s.Unstage(key)
}

// Review is all that writing the staged remedies would do.
type Review struct {
	Fixes   []Fix
	Changes *edit.Changeset
	Diffs   []string
}

// Write writes a review's changes as fix does, and calls done with each way in which
// the result is not as promised. Quitting waits for it: see AwaitCleanUp.
func (s *Session) Write(review Review, done func([]result.Problem, error) tea.Cmd) tea.Cmd {
	before := s.actual().scan
	return task.Run(s.ctx, &s.writing, func(ctx context.Context) ([]result.Problem, error) {
		s.unfinished.RLock()
		defer s.unfinished.RUnlock()
		return fix.Write(ctx, before, review.Changes)
	}, done)
}

// Writing reports whether files are being written, or checked.
func (s *Session) Writing() bool { return s.writing.Busy() }

// Fix is one staged remedy.
type Fix struct {
	Key    listing.Key
	Title  string
	Remedy result.Remedy
}

// Review returns the work that plans the staged remedies. It uses the real scan, whatever is supposed.
func (s *Session) Review() func(context.Context) (Review, error) {
	type marked struct {
		mark
		key     listing.Key
		subject scan.Subject
		row     *listing.Row
	}
	var marks []marked
	for _, i := range s.keyIndex.order {
		if key := s.keyIndex.keys[i]; s.staged[key].remedy != "" {
			marks = append(marks, marked{s.staged[key], key, s.actual().scan.Subjects[i], s.actual().rows[i]})
		}
	}
	images := s.images
	return func(ctx context.Context) (review Review, err error) {
		var choices []edit.Choice
		for _, m := range marks {
			if ctx.Err() != nil {
				return review, ctx.Err()
			}
			if waiting := images.awaited(m.subject); len(waiting) > 0 {
				return review, fmt.Errorf("%s is still being read", waiting[0])
			}
			if !m.row.RemediesKnown() {
				m.row = remediesOf(m.subject)
			}
			for _, remedy := range m.parts(m.row) {
				review.Fixes = append(review.Fixes, Fix{Key: m.key, Title: m.row.Result.Title(), Remedy: remedy})
				choices = append(choices, m.subject.Choice(remedy))
			}
		}
		if review.Changes, err = edit.Plan(choices, edit.Options{}); err == nil {
			review.Diffs = review.Changes.Diffs()
		}
		return review, err
	}
}
