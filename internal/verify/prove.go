package verify

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// maxRounds bounds the remedies that are built and run for one subject.
const maxRounds = 8

// Prove is Verify, and then builds and runs the subject's remedy. Each new denial
// goes back into the search, until a remedy is seen to work. The result has that
// remedy alone, and none that was seen to fail. Its Trial is the last run.
func Prove(ctx context.Context, s *scan.Scan, subject scan.Subject, options Options) (Verified, error) {
	return withBench(ctx, s, subject, options, func(b *bench) (result.Result, error) {
		b.fetchImages(ctx)
		var trial *result.Trial
		if pod := b.subject.Facts(); pod.Decision.Admitted {
			learned := b.try(ctx, pod, nil)
			if trial = learned.keep(); learned.failed() != "" && !hasFaults(b.subject.Facts()) {
				b.guess(learned)
			}
		}
		return b.prove(ctx, trial), nil
	})
}

func hasFaults(pod *facts.Pod) bool {
	return slices.ContainsFunc(pod.Containers, func(c *facts.Container) bool { return len(c.Faults()) > 0 })
}

func (b *bench) prove(ctx context.Context, trial *result.Trial) result.Result {
	for round := 1; ; round++ {
		judged := b.subject.Judge()
		judged.Trial = trial
		chosen := result.Choose(judged.Remedies, b.scan.Config.Remedies.Want)
		if chosen == nil || ctx.Err() != nil {
			return judged
		}
		b.Progress(fmt.Sprintf("trying a remedy: %s", chosen.Summary))
		learned := b.try(ctx, b.subject.After(*chosen), chosen.Images)
		trial, judged.Trial = learned.trial, learned.trial
		failed := learned.failed()
		if failed == "" && !learned.isNews() {
			judged.Remedies = []result.Remedy{learned.vouchFor(*chosen)}
			return judged
		}
		if round == maxRounds || !learned.adopt() && !b.guess(learned) {
			if failed == "" {
				judged.Remedies = []result.Remedy{learned.vouchFor(*chosen)}
				return judged
			}
			judged.Remedies = []result.Remedy{}
			judged.NoRemedy = []string{fmt.Sprintf("%s: it was tried in %d forms, and %s still fails", chosen.Summary, round, failed)}
			return judged
		}
	}
}

// failed names a container that fails for who it is, if there is one.
func (l lesson) failed() string {
	for _, run := range l.trial.Runs {
		if l.observed[run.Container].Run.Failed {
			return run.Container
		}
	}
	return ""
}

// isNews reports whether the lesson has a need that the subject's world lacks.
func (l lesson) isNews() bool {
	for name, observed := range l.observed {
		if len(observed.Needs) > len(l.bench.subject.World.Observed[name].Needs) {
			return true
		}
	}
	return false
}

// adopt takes what a remedy's run has shown into the subject's world, and
// reports whether any of it is new. What the run refutes holds only for the remedy.
func (l lesson) adopt() (news bool) {
	for name, observed := range l.observed {
		l.bench.amend(name, func(known *facts.Observation) {
			for _, fault := range observed.Confirmed {
				if !slices.ContainsFunc(known.Confirmed, func(f model.Fault) bool { return facts.SameFault(f, fault) }) {
					known.Confirmed, news = append(slices.Clip(known.Confirmed), fault), true
				}
			}
			known.Needs, news = observed.Needs, news || len(observed.Needs) > len(known.Needs)
		})
	}
	return news
}

func (b *bench) amend(container string, change func(*facts.Observation)) {
	all := map[string]facts.Observation{}
	maps.Copy(all, b.subject.World.Observed)
	known := all[container]
	change(&known)
	all[container], b.subject.World.Observed = known, all
}

var existsAlready = regexp.MustCompile(`(?i)file exists|EEXIST|already exists`)

// guess is for a failure that no denial explains, and reports whether there was
// a guess left to make. A guess is only ever offered after it has been run.
func (b *bench) guess(l lesson) (guessed bool) {
	name := l.failed()
	if name == "" {
		return false
	}
	run, control := l.observed[name].Run, b.control[name]
	log := strings.Join(run.Log, "\n")
	b.amend(name, func(known *facts.Observation) {
		known.Needs = slices.Clone(known.Needs)
		// The remedy made a directory that the program insists on making itself.
		for i, need := range known.Needs {
			if need.Directory && need.Step == (model.Step{}) && existsAlready.MatchString(log) && strings.Contains(log, need.Path) {
				known.Needs[i].Step, guessed = model.Step{Text: "mkdir " + need.Path}, true
			}
		}
		own := model.Need{Kind: model.FaultUserCheck, Actor: name, UID: control.uid, Action: fmt.Sprintf("start except as UID %d, for a reason that its log does not give", control.uid)}
		if !guessed && control.Outcome.Works() && !slices.ContainsFunc(known.Needs, func(n model.Need) bool { return n.Action == own.Action }) {
			known.Needs, guessed = append(known.Needs, own), true
		}
	})
	return guessed
}

// vouchFor says how far a run that did not fail bears a remedy out.
func (l lesson) vouchFor(chosen result.Remedy) result.Remedy {
	seen := true
	for _, run := range l.trial.Runs {
		if observed := l.observed[run.Container].Run; !observed.Conclusive() {
			why := observed.Inconclusive
			if seen = false; why == "" {
				why = observed.Detail
			}
			chosen.Caveats = append(chosen.Caveats, run.Container+" was not seen to work: "+why)
		}
	}
	if seen {
		chosen.Proof = result.Seen
	}
	return chosen
}
