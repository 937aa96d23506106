package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/verify"
	"github.com/sccfit/sccfit/tui/internal/listing"
	"github.com/sccfit/sccfit/tui/internal/paint"
	"github.com/sccfit/sccfit/tui/internal/session"
)

// askVerify offers what can be run of a workload. Choosing is the consent to execute its images.
func (a *app) askVerify(item *listing.Item) {
	var choices []choice
	offer := func(name, note string, run session.Runner) {
		choices = append(choices, choice{name, note, func() tea.Cmd { return a.verify(item, run) }})
	}
	if item.Result.Admission.Admitted {
		offer("as it is", "executes its images, with no network", verify.Verify)
	}
	if item.Best() != nil {
		offer("with its best remedy", "builds and executes it; writes no file", verify.Prove)
	}
	switch {
	case a.session.Supposing():
		a.warn("Nothing is run under a what-if. %s", a.howToStopSupposing())
	case a.session.Scan().Images == nil:
		a.warn("Nothing can be run without its image. Leave out --no-images.")
	case len(item.Waiting) > 0:
		a.warn("%s is still being read.", item.Waiting[0])
	case len(choices) == 0:
		a.warn("%s is rejected and has no remedy, so there is no identity to run it as.", item.Name)
	default:
		a.offer("Run "+item.Name+" in podman or Docker", choices, "")
	}
}

func (a *app) verify(item *listing.Item, run session.Runner) tea.Cmd {
	name := item.Name
	return a.session.Verify(item.Key, run, func(judged *result.Result, err error) {
		switch {
		case errors.Is(err, verify.ErrNoEngine):
			a.warn("%v. Install podman or Docker, or press %s and copy the verify command.", err, keyCopy.label)
		case err != nil:
			a.warn("%s: %v", name, err)
		case len(judged.Remedies) == 1 && judged.Remedies[0].Proof == result.Seen:
			a.say("The remedy of %s was seen to work.", name)
		case judged.Verdict == result.Ready:
			a.say("%s was seen to work.", name)
		default:
			a.warn("%s was run, and its verdict is %s. The Findings tab says why.", name, judged.Verdict)
		}
	})
}

func (a *app) stopVerify() {
	a.session.StopVerify()
	a.say("Stopped. Its containers are being removed.")
}

// trialOf says how each container fared when it was last run.
func trialOf(run *result.Trial, width int) paint.Block {
	var block paint.Block
	if run == nil {
		return nil
	}
	ending := func(who string, e result.Ending) {
		ink := either(e.Outcome.Works(), paint.Good, paint.Bad)
		block.Wrap(ink.Textf("%-9s", e.Outcome), paint.Plain.Text(who+either(e.User != "", ", as "+e.User, "")+": "+e.Detail), width)
		for _, note := range e.Notes() {
			block.Wrap(paint.Gap(9), paint.Plain.Text(note), width)
		}
		for _, line := range e.Log {
			block.Wrap(paint.Join(paint.Gap(9), paint.Faint.Text("│ ")), paint.Muted.Text(line), width)
		}
	}
	for _, r := range run.Runs {
		if ending(r.Container, r.Ending); r.Control != nil {
			ending("control", *r.Control)
		}
		if r.SecondStart != nil {
			ending("second start", *r.SecondStart)
		}
	}
	for _, spot := range run.BlindSpots {
		block.Wrap(paint.Muted.Textf("%-9s", "unseen"), paint.Plain.Text(spot.Container+": "+spot.Reason), width)
	}
	block.Wrap(nil, paint.Muted.Textf("run in %s, and unlike on OpenShift:", run.Engine), width)
	for _, difference := range run.Differences {
		block.Wrap(paint.Gap(2), paint.Muted.Text(difference), width)
	}
	return block
}
