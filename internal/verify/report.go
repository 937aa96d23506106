package verify

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify/trace"
)

// ending is an attempt as a report has it.
func (a attempt) ending() result.Ending {
	ending := a.Ending
	ending.Detail = cmp.Or(a.inconclusiveReason, a.Detail)
	for _, got := range a.answers {
		if got.container == a.name {
			ending.Answers = append(ending.Answers, result.Answer{To: secret.Mask(got.step.String(), a.secrets...), Detail: got.detail, Served: got.grade == served})
		}
	}
	return ending
}

func (a attempt) describe(event trace.Event) result.Denial {
	denial := result.Denial{Program: event.Program, Call: event.Call, Path: secret.Mask(event.Path, a.secrets...), Port: event.Port, Error: event.Error}
	if event.Step > 0 {
		denial.During = secret.Mask(a.answers[event.Step-1].step.String(), a.secrets...)
	}
	return denial
}

// listDenials picks the denials that are worth showing: those with an effect, and the last of the others.
func listDenials(calls []deniedCall, a attempt, works bool) []result.Denial {
	room := map[result.Effect]int{result.Fatal: 5, result.Lost: 5, result.Harmless: 20, "": 3}
	var denials []result.Denial
	for _, call := range slices.Backward(calls) {
		denial := a.describe(call.Event)
		switch {
		case call.effect == Fatal:
			denial.Effect = result.Fatal
		case call.effect == Lost:
			denial.Effect = result.Lost
		case works || call.replaced || call.Op == trace.Look && !call.wanted:
			denial.Effect = result.Harmless
		}
		if room[denial.Effect] > 0 && !slices.Contains(denials, denial) {
			denials = append(denials, denial)
			room[denial.Effect]--
		}
	}
	slices.Reverse(denials)
	return denials
}

// blindSpots lists what the runs of a container did not show.
func (m *comparison) blindSpots(hasTraffic bool) (spots []result.BlindSpot) {
	add := func(kind model.BlindSpotKind, reason string) {
		spots = append(spots, result.BlindSpot{Container: m.c.Name, BlindSpot: model.BlindSpot{Kind: kind, Reason: reason}})
	}
	if m.seen.Outcome == result.NotRun {
		return nil
	}
	if !m.seen.traced {
		add(result.BlindNotTraced, "it was not traced, so a denial that it does not log was not seen: "+cmp.Or(m.seen.untraced, "its program did not start"))
	}
	for _, gap := range m.seen.gaps {
		add(result.BlindNotTraced, gap)
	}
	if !m.seen.Outcome.Works() || m.Run.Failed {
		return spots
	}
	switch {
	case m.seen.Outcome == result.Exited && hasTraffic && len(m.seen.answers) == 0 && !m.c.Init:
		add(result.BlindNoTraffic, "it ended before a request or a command could be sent")
	case m.seen.Outcome != result.Exited && !hasTraffic:
		add(result.BlindNoTraffic, "only start-up was seen; --request, --requests or --exec exercises it")
	}
	for _, got := range m.seen.answers {
		if got.container == m.c.Name && (got.grade == notSent || got.grade == declined) {
			add(result.BlindNoTraffic, "what "+secret.Mask(got.step.String(), m.seen.secrets...)+" would do was not seen ("+got.detail+")")
		}
	}
	for _, action := range m.unused {
		add(result.BlindNoTraffic, "it could not "+action+", and this traffic did not make it try")
	}
	switch {
	case m.seen.failsAgain():
		add(result.BlindSecondStart, "its second start did not work, and the runs do not show that to be OpenShift's doing")
	case m.seen.second == nil && len(m.pod.LastingMounts(m.c)) > 0 && m.seen.works():
		add(result.BlindSecondStart, "there was no second start, as nothing was left on its volumes")
	}
	return spots
}
