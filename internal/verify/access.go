package verify

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// Traced is what the traced runs of one container did.
type Traced struct {
	// Accesses has those of the run as admitted, in order, and then those of the control run.
	// Calls on /proc, /sys, /dev and the tracer's own files are left out.
	Accesses []Access
	// Complete is true if the trace has no gap, and one of the two runs was seen to work.
	Complete bool
	// Exercised is true if a request or a command reached the container.
	Exercised bool
}

// Access is one system call, and what came of it.
type Access struct {
	trace.Event
	// Need is the same for any identity: a path that moves with HOME starts with "~/".
	Need    model.Need
	Control bool // it was made as the container's own user
	Effect  Effect
}

// Effect is how much an access matters to the container.
type Effect int

// The effects, from the least to the greatest. An access of the control run has
// the effect that its denial had on the run as admitted, if it was denied there.
const (
	Harmless Effect = iota // it was denied, or is a cache, and nothing was seen to miss it
	Used                   // it succeeded, so no run shows what a denial would do
	Lost                   // it was denied, and the container went on without that work
	Fatal                  // it was denied, and the container or a request failed
)

// traced lists the calls of both runs.
func (m *comparison) traced() Traced {
	all := Traced{
		Complete:  m.seen.whole() && m.seen.works() && !m.Run.Failed || m.control.whole() && m.control.works(),
		Exercised: slices.ContainsFunc(slices.Concat(m.seen.answers, m.control.answers), func(a answer) bool { return a.grade == served }),
	}
	if m.view == nil {
		return all
	}
	denials := map[callKey]deniedCall{}
	for _, call := range m.calls {
		if call.effect >= denials[keyOf(call.Event)].effect {
			denials[keyOf(call.Event)] = call
		}
	}
	for i, a := range []attempt{m.seen, m.control} {
		for _, event := range a.events {
			if notTheImages.MatchString(event.Path) {
				continue
			}
			access := Access{Event: event, Need: needOf(event, a.home), Control: i > 0, Effect: Used}
			if call, denied := denials[keyOf(event)]; denied && (access.Control || event.Denied()) {
				access.Need, access.Effect = call.need, call.effect
			} else if event.Denied() || event.Op == trace.TestWrite || incidental.MatchString(event.Path) {
				access.Effect = Harmless
			}
			all.Accesses = append(all.Accesses, access)
		}
	}
	return all
}

var notTheImages = lazy.Regexp(`^/(dev|proc|sys|\.sccfit)(/|$)`)
