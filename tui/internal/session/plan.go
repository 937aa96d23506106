package session

import (
	"context"
	"slices"

	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/migration"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

// Plan is the migration of a session's workloads.
type Plan struct {
	Report *result.Report // with its Plan

	// parts has, for each change that can be written now, the id of the remedy of each workload that it is for.
	parts map[string]map[listing.Key]string
}

// Plan returns the work that plans the migration. Call it while nothing is supposed, and every image has been read.
func (s *Session) Plan(commands migration.Commands) func(context.Context) (*Plan, error) {
	actual, keys, judge := s.actual().scan, s.keyIndex.keys, s.Results()
	return func(ctx context.Context) (*Plan, error) {
		results, err := judge(ctx)
		if err != nil {
			return nil, err
		}
		plan, parts := migration.Plan(actual, results, edit.Options{}, commands), map[string]map[listing.Key]string{}
		for _, change := range plan.Changes {
			parts[change.ID] = map[listing.Key]string{}
			for i := range results {
				if part := migration.Part(&results[i], change.ID); part != nil {
					parts[change.ID][keys[i]] = part.ID
				}
			}
		}
		report := s.publish(actual.Report(results))
		migration.AddGateSteps(plan, actual, report, commands)
		report.Plan = redact.All(plan)
		return &Plan{report, parts}, nil
	}
}

// CanStage returns the number of workloads for which a change can be written now. The others wait for an earlier change.
func (p *Plan) CanStage(change string) int { return len(p.parts[change]) }

// StageChange marks one change of a plan for writing, as `fix --change` would write it. It takes the place of a whole remedy.
func (s *Session) StageChange(plan *Plan, change string) {
	for key, remedy := range plan.parts[change] {
		if changes := s.staged[key].changes; !slices.Contains(changes, change) {
			s.staged[key] = mark{remedy, append(slices.Clip(changes), change)}
		}
	}
	s.changed = true
}

// UnstageChange takes that back.
func (s *Session) UnstageChange(plan *Plan, change string) {
	for key := range plan.parts[change] {
		m := s.staged[key]
		m.changes = slices.DeleteFunc(slices.Clone(m.changes), func(id string) bool { return id == change })
		if s.staged[key] = m; len(m.changes) == 0 {
			delete(s.staged, key)
		}
	}
	s.changed = true
}

// ChangeIsStaged reports whether all of a change is.
func (s *Session) ChangeIsStaged(plan *Plan, change string) bool {
	for key := range plan.parts[change] {
		if !slices.Contains(s.staged[key].changes, change) {
			return false
		}
	}
	return plan.CanStage(change) > 0
}
