package scan

import (
	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/edit"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/remedy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// Subject is a workload in its world.
type Subject struct {
	Workload *workload.Workload
	World    facts.World
	planner  *remedy.Planner
	scope    *source.Scope
	secrets  secret.Known
}

// Facts works out what happens to the subject, with the images read so far.
func (s Subject) Facts() *facts.Pod { return facts.Explain(s.Workload, s.World) }

// Choice returns one of the subject's remedies, as the writers take it.
func (s Subject) Choice(remedy result.Remedy) edit.Choice {
	choice := edit.Choice{Workload: s.Workload, Remedy: remedy, Images: map[string]*imagescan.Image{}}
	pod := s.Facts()
	if pod.Bare() {
		choice.Workload = nil
	}
	for _, c := range pod.Containers {
		if c.Model != nil {
			choice.Images[c.Image] = c.Model
		}
	}
	return choice
}

// Restricted returns a plan under which the subject would run with no grant, or why there is none.
func (s Subject) Restricted() (*result.Remedy, string) { return s.planner.Restricted(s.Facts()) }

// After returns the subject's pod as one of its remedies leaves it.
func (s Subject) After(remedy result.Remedy) *facts.Pod { return s.planner.After(s.Facts(), remedy.ID) }
