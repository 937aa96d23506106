package remedy

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// step is one edit, or a few that belong together.
type step struct {
	words   string          // imperative
	summary summaryTemplate // for the plan's summary; if zero, the words serve
	fields  []result.FieldEdit
	scripts []result.ConfigMapEdit
	image   string // the image that changes are for, as the workload names it
	changes []model.Change
	objects []result.Object // to be deployed with the workload
	storage *workload.Scope // the claims and volumes among them, as the model takes them
	actions []result.Action // beyond applying the edits
	caveats []string        // what could not be checked

	// What comparing the pods cannot show: what it gives up, and why it suits only OpenShift.
	harms         []result.Harm
	openShiftOnly string

	guards *ownership.Move // the move of data that it makes safe

	guess        bool // it changes who a container runs as, and reading cannot show that to be harmless
	essential    bool // the plan is not what it says without it, even if the model sees no need
	lastResort   bool // it is tried only where no other step will do
	simplifies   bool // it takes away what asks for privilege and needs none
	notInSummary bool // it is left out of the summary
}

// summaryTemplate is a step in brief. Steps that differ only in their object are summed up together.
type summaryTemplate struct {
	format string // "give group 0 %s"
	object string
	plural string // "paths"
}

// plan is a list of steps, with what comes of them.
type plan struct {
	planner  *Planner
	before   *facts.Pod
	strategy *strategy
	steps    []step
	images   changedImages

	after   *facts.Pod // it may be that of a workload which is alike
	grant   *grant     // nil where the strategy needs none
	cleared []obstacle

	because []string // why each less privileged plan was not taken
	gaveUp  string   // the limit that ended the search, if one did
	outcome outcome  // of the check for harm, once the plan is whole

	onKubernetes *outcome // its part of that, once it has been asked for
	onlyItsOwn   *bool    // is set, unless it is nil, if the search would not go the same way for a workload that is alike
}

// with returns the plan with other steps, judged, or nil if they cannot be applied.
func (p *plan) with(steps []step) *plan {
	images, ok := changeImages(p.before, imageChanges(steps))
	if !ok {
		return nil
	}
	return p.judge(steps, images)
}

// judge is with, for steps whose changes to images have been made.
func (p *plan) judge(steps []step, images changedImages) *plan {
	next := &plan{planner: p.planner, before: p.before, strategy: p.strategy, steps: steps, images: images, cleared: p.cleared, gaveUp: p.gaveUp, onlyItsOwn: p.onlyItsOwn}
	edited := *p.before.Workload
	edited.Template = *edited.Template.DeepCopy()
	for _, s := range steps {
		if edited.Refuses(s.fields...) != nil || result.ApplyEdits(&edited.Template, s.fields) != nil {
			return nil
		}
	}
	inputs, ok := p.before.Inputs, false
	if inputs.Scope, ok = changedScope(p.before, steps); !ok {
		return nil
	}
	if inputs.Images != nil {
		inputs.Images = images.over(p.before)
	}
	if p.strategy.grants {
		next.grant = p.planner.grantFor(p.before, &edited, p.strategy)
		inputs.Policy = next.grant.policy
	}
	next.after = facts.Gather(&edited, inputs)
	return next
}

// plus returns the plan with more steps, judged, or nil if they cannot be applied.
func (p *plan) plus(more ...step) *plan { return p.with(slices.Concat(p.steps, more)) }

// changedImages are by the name that a pod gives each.
type changedImages map[string]*imagescan.Image

func changeImages(pod *facts.Pod, changes map[string][]model.Change) (changedImages, bool) {
	changed := changedImages{}
	for _, c := range pod.Containers {
		if len(changes[c.Image]) == 0 || changed[c.Image] != nil {
			continue
		}
		image, err := c.Model.With(changes[c.Image])
		if err != nil {
			return nil, false
		}
		changed[c.Image] = image
	}
	return changed, true
}

// over returns the pod's images, with these in place of their originals.
func (changed changedImages) over(pod *facts.Pod) facts.Images {
	return func(_ *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
		if image := changed[c.Image]; image != nil {
			return image, nil
		}
		return pod.Inputs.Images(pod.Workload, c)
	}
}

func (p *plan) rebuilds() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return len(s.changes) > 0 })
}

// needsNoGuess reports whether the plan rests on no guess about who a container needs to be.
func (p *plan) needsNoGuess() bool {
	return !slices.ContainsFunc(p.steps, func(s step) bool { return s.guess })
}

// target is the SCC that must admit the pod.
func (p *plan) target() string {
	if p.grant != nil {
		return p.grant.scc.Name
	}
	return p.strategy.scc
}

// containerPairs yields each container that both pods have, as it is in each.
func containerPairs(before, after *facts.Pod) iter.Seq2[*facts.Container, *facts.Container] {
	return func(yield func(was, now *facts.Container) bool) {
		for _, was := range before.Containers {
			if now := after.Container(was.Name); now != nil && !yield(was, now) {
				return
			}
		}
	}
}
