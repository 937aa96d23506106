package session

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// Runner is verify.Verify or verify.Prove.
type Runner func(context.Context, *scan.Scan, scan.Subject, verify.Options) (verify.Verified, error)

var errRescanned = errors.New("the targets were scanned again while it ran, so its run no longer counts")

// Verify runs a workload of the real scan, and keeps what that shows until the next scan.
func (s *Session) Verify(key listing.Key, run Runner, done func(*result.Result, error)) tea.Cmd {
	actual, i := s.actual(), s.keyIndex.index[key]
	before := actual.scan
	return task.Run(s.ctx, &s.verifying, func(ctx context.Context) (verify.Verified, error) {
		s.inEngine.Lock()
		defer s.inEngine.Unlock()
		return run(ctx, before, before.Subjects[i], verify.Options{})
	}, func(verified verify.Verified, err error) tea.Cmd {
		if err == nil && actual != s.actual() {
			err = errRescanned
		}
		if err == nil {
			s.learn(i, verified)
		}
		done(&verified.Result, err)
		return nil
	})
}

func (s *Session) learn(i int, verified verify.Verified) {
	for _, w := range s.scenarios {
		// Work in the background may be reading the old scan.
		w.scan, w.gate = new(*w.scan), nil
		w.scan.Subjects = slices.Clone(w.scan.Subjects)
		w.scan.Subjects[i].Inputs.Observed, w.inherited[i] = verified.Subject.Inputs.Observed, true
	}
	actual := s.actual()
	actual.scan.Subjects[i] = verified.Subject
	actual.rows[i], actual.inherited[i] = listing.NewRow(verified.Result, nil, true), false
	s.checkStaged(s.keyIndex.keys[i])
	s.interrupt()
}

// Verifying reports whether a workload is being run.
func (s *Session) Verifying() bool { return s.verifying.Busy() }

// StopVerify ends the run, and forgets it.
func (s *Session) StopVerify() { s.verifying.Abandon() }

// AwaitCleanUp returns once a run that was stopped has left nothing in the engine, and no file is half written.
func (s *Session) AwaitCleanUp() {
	s.unfinished.Lock()
	defer s.unfinished.Unlock()
	s.inEngine.Lock()
	defer s.inEngine.Unlock()
}
