package session

import (
	"context"
	"slices"

	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/scan"
	"github.com/sccfit/sccfit/tui/internal/listing"
)

// scenario is a scan, real or supposed, with a row for each of its subjects.
type scenario struct {
	scan      *scan.Scan
	rows      []*listing.Row
	inherited []bool // the row is still that of the scenario before
	gate      *gate  // nil until every verdict is final
}

func newScenario(ctx context.Context, s *scan.Scan, images *images) *scenario {
	w := &scenario{scan: s, rows: make([]*listing.Row, len(s.Subjects)), inherited: make([]bool, len(s.Subjects))}
	inParallel(ctx, len(w.rows), func(i int) { w.rows[i] = verdictOf(s.Subjects[i], images) })
	return w
}

// branch returns the scenario of a what-if, which shows this one's rows until it has its own.
func (w *scenario) branch(supposed *scan.Scan) *scenario {
	return &scenario{scan: supposed, rows: slices.Clone(w.rows), inherited: slices.Repeat([]bool{true}, len(w.rows))}
}

// verdictOf asks what is awaited first: an image that arrives meanwhile only has the subject judged once more.
func verdictOf(subject scan.Subject, images *images) *listing.Row {
	waiting := images.awaited(subject)
	judged, settled := subject.Verdict()
	return listing.NewRow(judged, waiting, settled)
}

func remediesOf(subject scan.Subject) *listing.Row { return listing.NewRow(subject.Judge(), nil, true) }

// inParallel calls each for 0 up to n, in that order of starting, until ctx ends.
func inParallel(ctx context.Context, n int, each func(i int)) {
	parallel.Each(n, func(i int) {
		if i == 0 || ctx.Err() == nil { // the first is done whatever the time, so that every call gets somewhere
			each(i)
		}
	})
}
