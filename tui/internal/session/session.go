// Package session keeps a scan judged while the user works with it. It loads the
// targets, judges again as images arrive and what-ifs change, finds remedies
// behind the verdicts, and remembers which are staged.
//
// A Session belongs to the program's Update. Its slow work runs as tasks.
package session

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/task"
)

// Session is the work on a set of targets.
type Session struct {
	ctx     context.Context
	config  scan.Config
	publish func(*result.Report) *result.Report

	scenarios []*scenario // the real one, and then one for each what-if; empty before the first load
	keyIndex  keyIndex
	images    *images
	staged    map[listing.Key]mark
	focus     listing.Key

	loading, listening, judging, searching, gating, verifying, writing task.Task

	inEngine   sync.Mutex   // held while a run has anything in the engine
	unfinished sync.RWMutex // held for reading while files are half written

	changed bool // since Items was last called
	idle    bool // Advance has nothing to start
}

// New returns a session that has loaded nothing yet. publish takes a report through the gate.
func New(ctx context.Context, config scan.Config, publish func(*result.Report) *result.Report) *Session {
	return &Session{ctx: ctx, config: config, publish: publish, staged: map[listing.Key]mark{}}
}

// Config is what was last loaded, or is to be loaded first.
func (s *Session) Config() scan.Config { return s.config }

// Scan is the scan with every what-if applied. It is nil until one is loaded.
func (s *Session) Scan() *scan.Scan {
	if len(s.scenarios) == 0 {
		return nil
	}
	return s.shown().scan
}

func (s *Session) actual() *scenario { return s.scenarios[0] }
func (s *Session) shown() *scenario  { return s.scenarios[len(s.scenarios)-1] }
func (s *Session) touch()            { s.changed, s.idle = true, false }

// rescanImageWait is how long a rescan waits for images. Most come from the cache,
// and the rows then change once, without a flicker through "reading".
const rescanImageWait = 700 * time.Millisecond

// Load reads the targets and calls done. If that fails, the session stays as it was.
func (s *Session) Load(config scan.Config, done func(error)) tea.Cmd {
	type loaded struct {
		scenario *scenario
		keyIndex keyIndex
		images   *images
	}
	var imageWait time.Duration
	if len(s.scenarios) > 0 {
		imageWait = rescanImageWait
	}
	lifetime := s.ctx
	return task.Run(s.ctx, &s.loading, func(ctx context.Context) (loaded, error) {
		images := newImages()
		reporting := config
		reporting.Reader.Progress = images.advance
		read, err := scan.Load(ctx, reporting)
		if err != nil {
			return loaded{}, err
		}
		images.start(lifetime, read)
		images.wait(ctx, imageWait)
		keyIndex := newKeyIndex(read.Subjects)
		scenario := newScenario(ctx, read, images)
		if ctx.Err() != nil {
			images.stop()
		}
		return loaded{scenario, keyIndex, images}, ctx.Err()
	}, func(l loaded, err error) tea.Cmd {
		if err == nil {
			s.config = config
			err = s.replaceScan(l.scenario, l.keyIndex, l.images)
		}
		done(err)
		return nil
	})
}

// replaceScan replaces the scan, and carries the what-ifs and the staged remedies over.
func (s *Session) replaceScan(actual *scenario, keyIndex keyIndex, images *images) error {
	supposed := s.Supposed()
	if s.images != nil {
		s.images.stop()
	}
	s.listening.Abandon()
	s.scenarios, s.keyIndex, s.images = []*scenario{actual}, keyIndex, images
	s.interrupt()
	for key := range s.staged {
		s.checkStaged(key)
	}
	for _, change := range supposed {
		if err := s.Suppose(change); err != nil {
			return err
		}
	}
	return nil
}

// Loading reports whether the targets are being read.
func (s *Session) Loading() bool { return s.loading.Busy() }

// Supposed lists the what-ifs, oldest first.
func (s *Session) Supposed() []scan.WhatIf {
	if len(s.scenarios) == 0 {
		return nil
	}
	return s.Scan().Supposed
}

// Suppose adds a what-if.
func (s *Session) Suppose(change scan.WhatIf) error {
	supposed, err := s.Scan().Suppose(change)
	if err != nil {
		return err
	}
	for i, subject := range s.Scan().Subjects {
		supposed.Subjects[i].Inputs.Observed = subject.Inputs.Observed
	}
	s.scenarios = append(s.scenarios, s.shown().branch(supposed))
	s.interrupt()
	return nil
}

// Undo takes back the last what-if, and returns it; nil if there is none.
func (s *Session) Undo() scan.WhatIf {
	supposed := s.Supposed()
	if len(supposed) == 0 {
		return nil
	}
	s.scenarios = s.scenarios[:len(s.scenarios)-1]
	s.interrupt()
	return supposed[len(supposed)-1]
}

// interrupt makes way for the work of another scenario.
func (s *Session) interrupt() {
	s.judging.Abandon()
	s.searching.Abandon()
	s.gating.Abandon()
	s.touch()
}

// Subject returns a workload with every what-if applied.
func (s *Session) Subject(key listing.Key) (scan.Subject, bool) {
	i, ok := s.keyIndex.index[key]
	if !ok {
		return scan.Subject{}, false
	}
	return s.Scan().Subjects[i], true
}

// Changed reports whether Items would return anything new.
func (s *Session) Changed() bool { return s.changed }

// Items returns every workload, in order of project and name.
func (s *Session) Items() []listing.Item {
	s.changed = false
	items := make([]listing.Item, len(s.keyIndex.order))
	for place, i := range s.keyIndex.order {
		actual, shown, key := s.actual(), s.shown(), s.keyIndex.keys[i]
		item := listing.Item{Row: shown.rows[i], Key: key, Staged: s.staged[key].remedy, Outdated: shown.inherited[i]}
		if shown.gate != nil {
			item.Gate = shown.gate.each[i]
		}
		if shown != actual && item.Differs(actual.rows[i]) {
			item.Was = actual.rows[i]
		}
		items[place] = item
	}
	return items
}
