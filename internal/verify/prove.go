package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// maxRounds bounds the remedies that are built and run for one subject.
const maxRounds = 8

// Prove is Verify, and then builds and runs the subject's remedy. Each new denial
// goes back into the search, until a remedy is seen to work. The result has that
// remedy alone, and none that was seen to fail. Its Trial is the last run.
func Prove(ctx context.Context, s *scan.Scan, subject scan.Subject, options Options) (Verified, error) {
	return withVerifier(ctx, s, subject, options, func(v *verifier) result.Result {
		v.fetchImages(ctx)
		var trial *result.Trial
		if pod := v.subject.Facts(); pod.Decision.Admitted {
			ran := v.try(ctx, pod, nil)
			if trial = ran.saveInSubject(); ran.failed() != "" && !hasFaults(v.subject.Facts()) {
				v.guess(ran)
			}
		}
		return v.prove(ctx, trial)
	})
}

func hasFaults(pod *facts.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return len(c.Faults()) > 0 })
}

func (v *verifier) prove(ctx context.Context, trial *result.Trial) result.Result {
	for round := 1; ; round++ {
		judged := v.subject.Judge()
		judged.Trial = trial
		chosen := result.Choose(judged.Remedies, v.scan.Config.Remedies.Want)
		if chosen == nil || ctx.Err() != nil {
			return judged
		}
		v.Progress(fmt.Sprintf("trying a remedy: %s", chosen.Summary))
		ran := v.try(ctx, v.subject.After(*chosen), chosen.Images)
		trial, judged.Trial = ran.trial, ran.trial
		failed := ran.failed()
		if failed == "" && !ran.hasNewNeeds() {
			judged.Remedies = []result.Remedy{ran.setProof(*chosen)}
			return judged
		}
		if round == maxRounds || !ran.mergeIntoSubject() && !v.guess(ran) {
			if failed == "" {
				judged.Remedies = []result.Remedy{ran.setProof(*chosen)}
				return judged
			}
			judged.Remedies = []result.Remedy{}
			judged.NoRemedy = []string{fmt.Sprintf("%s: it was tried in %d forms, and %s still fails", chosen.Summary, round, failed)}
			return judged
		}
	}
}

// failed names a container that fails for who it is, if there is one.
func (r runResult) failed() string {
	for _, run := range r.trial.Runs {
		if r.observed[run.Container].Run.Failed {
			return run.Container
		}
	}
	return ""
}

// hasNewNeeds reports whether the result has a need that the subject's inputs lack.
func (r runResult) hasNewNeeds() bool {
	for name, observed := range r.observed {
		if len(observed.Needs) > len(r.verifier.subject.Inputs.Observed[name].Needs) {
			return true
		}
	}
	return false
}

// mergeIntoSubject takes what a remedy's run has shown into the subject's inputs, and
// reports whether any of it is new. What the run refutes holds only for the remedy.
func (r runResult) mergeIntoSubject() (changed bool) {
	for name, observed := range r.observed {
		r.verifier.updateObservation(name, func(known *facts.Observation) {
			for _, fault := range observed.Confirmed {
				if !slices.ContainsFunc(known.Confirmed, func(f model.Fault) bool { return f.Same(fault) }) {
					known.Confirmed, changed = append(slices.Clip(known.Confirmed), fault), true
				}
			}
			known.Needs, changed = observed.Needs, changed || len(observed.Needs) > len(known.Needs)
		})
	}
	return changed
}

func (v *verifier) updateObservation(container string, change func(*facts.Observation)) {
	all := map[string]facts.Observation{}
	maps.Copy(all, v.subject.Inputs.Observed)
	known := all[container]
	change(&known)
	all[container], v.subject.Inputs.Observed = known, all
}

var existsAlready = lazy.Regexp(`(?i)file exists|EEXIST|already exists`)

// guess is for a failure that no denial explains, and reports whether there was
// a guess left to make. A guess is only ever offered after it has been run.
func (v *verifier) guess(r runResult) (guessed bool) {
	name := r.failed()
	if name == "" || r.observed[name].Run.SecondStart != nil { // its first start worked as this UID
		return false
	}
	run, control := r.observed[name].Run, v.control[name]
	log := strings.Join(run.Log, "\n")
	v.updateObservation(name, func(known *facts.Observation) {
		known.Needs = slices.Clone(known.Needs)
		// The remedy made a directory that the program insists on making itself.
		for i, need := range known.Needs {
			if need.Directory && need.Step == (model.Step{}) && existsAlready.MatchString(log) && strings.Contains(log, need.Path) {
				known.Needs[i].Step, guessed = model.Step{Text: "mkdir " + need.Path}, true
			}
		}
		own := model.Need{Kind: model.FaultUserCheck, Actor: name, UID: control.uid, Action: fmt.Sprintf("start except as UID %d, for a reason that its log does not give", control.uid)}
		if !guessed && control.Outcome.Works() && !slices.ContainsFunc(known.Needs, func(n model.Need) bool { return n.Kind == own.Kind && n.UID == own.UID && n.Log == "" }) {
			known.Needs, guessed = append(known.Needs, own), true
		}
	})
	return guessed
}

// setProof says how far a run that did not fail bears a remedy out.
func (r runResult) setProof(chosen result.Remedy) result.Remedy {
	seen := true
	for _, run := range r.trial.Runs {
		if observed := r.observed[run.Container].Run; !observed.Conclusive() {
			why := observed.Inconclusive
			if seen = false; why == "" {
				why = observed.Detail
			}
			chosen.Caveats = append(chosen.Caveats, run.Container+" was not seen to work: "+why)
		} else if len(observed.Lost) > 0 {
			seen, chosen.Caveats = false, append(chosen.Caveats, run.Container+" works, but "+observed.Lost[0])
		}
	}
	if seen {
		chosen.Proof = result.Seen
	}
	return chosen
}
