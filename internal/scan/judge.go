package scan

import (
	"context"
	"fmt"

	"github.com/sccfit/sccfit/internal/assess"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/redact"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
)

// Judge returns the result of each subject, in the order of Subjects. One that
// cannot be judged, for a crash or the deadline, leaves Subjects and becomes a
// problem. Every verdict comes before any search for remedies, which takes far longer.
func (s *Scan) Judge(ctx context.Context) ([]result.Result, error) {
	longer, stop := guard.WithGrace(ctx)
	defer stop()
	subjects := s.Subjects
	verdicts, failures := make([]verdict, len(subjects)), make([]error, len(subjects))
	s.each("judging workloads", func(i int) { verdicts[i], failures[i] = guard.Call(longer, subjects[i].verdict) })

	results := make([]result.Result, len(subjects))
	s.each("searching for remedies", func(i int) {
		v := verdicts[i]
		if verdicts[i] = (verdict{}); v.pod == nil {
			results[i] = v.shown()
		} else if searched, err := guard.Call(ctx, func() result.Result { return subjects[i].search(v) }); err != nil {
			results[i] = v.shown()
			results[i].NoRemedy = []string{"the search for a remedy did not finish: " + err.Error()}
		} else {
			results[i] = searched
		}
	})
	return s.KeepJudged(results, failures), guard.Interrupted(ctx)
}

// each does one step of the work for every subject.
func (s *Scan) each(step string, do func(i int)) {
	partDone, end := s.Begin(step, len(s.Subjects))
	defer end()
	parallel.Each(len(s.Subjects), func(i int) {
		do(i)
		partDone()
	})
}

// KeepJudged makes a problem of each subject that has a failure, and returns the results of the others.
func (s *Scan) KeepJudged(results []result.Result, failures []error) []result.Result {
	subjects, kept := s.Subjects, results[:0]
	s.Subjects = nil
	for i, subject := range subjects {
		if w := subject.Workload; failures[i] != nil {
			s.Inventory.Problems = append(s.Inventory.Problems, result.Problem{
				Source: w.Origin.Locate(nil), Message: fmt.Sprintf("%s was not judged: %v", w, failures[i]),
			})
		} else {
			s.Subjects, kept = append(s.Subjects, subject), append(kept, results[i])
		}
	}
	return kept
}

// verdict is a result with no remedies yet.
type verdict struct {
	exact   result.Result
	secrets secret.Known
	pod     *facts.Pod // nil unless there is something to remedy
}

func (v verdict) shown() result.Result { return redact.Result(v.exact, v.secrets) }

func (s Subject) verdict() verdict {
	pod := s.Facts()
	judged := assess.Judge(pod)
	judged.Provenance = s.provenance
	return verdict{judged, s.secretsIn(pod), s.toRemedy(pod, judged.Verdict)}
}

func (s Subject) search(v verdict) result.Result {
	v.exact.Remedies, v.exact.NoRemedy = s.remedies(v.pod, v.exact.Findings)
	return v.shown()
}

// Verdict assesses the subject without searching for remedies. settled is false if Judge would go on to search.
func (s Subject) Verdict() (judged result.Result, settled bool) {
	v := s.verdict()
	return v.shown(), v.pod == nil
}

// Judge assesses the subject and searches for its remedies.
func (s Subject) Judge() result.Result {
	v := s.verdict()
	if v.pod == nil {
		return v.shown()
	}
	return s.search(v)
}
