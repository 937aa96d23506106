package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
)

func (p *plan) kind() result.RemedyKind {
	switch {
	case p.grant != nil:
		return result.GrantRemedy
	case p.rebuilds():
		return result.ImageRemedy
	}
	return result.ManifestRemedy
}

func (p *plan) id() string { return cmp.Or(p.strategy.id, string(p.kind())) }

// describe turns a plan into what is reported, and what the writers take.
func (p *plan) describe() result.Remedy {
	remedy := result.Remedy{ID: p.id(), Kind: p.kind(), SCC: p.after.Decision.SCC, Steps: []string{}, Images: p.imageEdits()}
	remedy.ConfigMaps = configMapEdits(p.before, p.steps)
	remedy.Because, remedy.Harms, remedy.OpenShiftOnly = p.because, p.outcome.harms, p.outcome.openShiftOnly
	remedy.Privilege, _ = p.after.Privilege()
	var fields []result.FieldEdit
	for _, s := range p.steps {
		fields, remedy.Caveats = append(fields, s.fields...), distinct.Append(remedy.Caveats, s.caveats...)
		remedy.Objects = distinct.Append(remedy.Objects, s.objects...)
		if s.words != "" {
			remedy.Steps = distinct.Append(remedy.Steps, s.words)
		}
	}
	remedy.Summary = p.summary()
	if p.grant != nil {
		fields = append(fields, p.grant.fields...)
		p.describeGrant(&remedy)
	}
	for _, field := range fields {
		// Of two values for one field, the later counts.
		remedy.Fields = slices.DeleteFunc(remedy.Fields, func(old result.FieldEdit) bool {
			return field.Op == result.SetField && old.Op == result.SetField && slices.Equal(old.Path, field.Path)
		})
		remedy.Fields = append(remedy.Fields, field)
	}
	visible := obstacles(p.before)
	for _, o := range p.cleared {
		if o.definite() && !slices.ContainsFunc(visible, func(v obstacle) bool {
			return v.container == o.container && v.kubelet == o.kubelet && v.fault.Same(o.fault)
		}) {
			remedy.Uncovers = distinct.Append(remedy.Uncovers, o.message)
			remedy.Hidden = distinct.Append(remedy.Hidden, result.HiddenFault{Container: o.container, Kind: string(o.fault.Kind), Path: o.fault.Path})
		}
	}
	remedy.Data = ownership.AfterEdit(p.before, p.after)
	remedy.Proof, remedy.Caveats = p.proof(), distinct.Append(remedy.Caveats, p.doubts()...)
	p.addActions(&remedy)
	p.describeRevocations(&remedy)
	return remedy
}

func (p *plan) imageEdits() []result.ImageEdit {
	var edits []result.ImageEdit
	changes := imageChanges(p.steps)
	for _, c := range p.before.Containers {
		if len(changes[c.Image]) > 0 {
			edits = append(edits, p.imageEdit(c, changes[c.Image]))
			delete(changes, c.Image)
		}
	}
	return edits
}

func (p *plan) imageEdit(c *facts.Container, changes []model.Change) result.ImageEdit {
	edit := result.ImageEdit{Image: c.Image, Dockerfile: c.Model.Dockerfile(), Changes: changes}
	ref, base := c.Model.Base()
	if edit.Base = ref; base != nil {
		edit.BaseDockerfile = base.Dockerfile()
	}
	for _, s := range p.steps {
		if s.image == c.Image && len(s.changes) > 0 && s.words != "" {
			edit.Steps = distinct.Append(edit.Steps, s.words)
		}
	}
	return edit
}

func (p *plan) summary() string {
	switch {
	case p.grant != nil && p.grant.base != "":
		return fmt.Sprintf("grant a custom SCC: %s plus %s", p.grant.base, p.grant.allowed())
	case p.grant != nil:
		return fmt.Sprintf("grant %s, and run as %s", p.target(), StandingOf(p.after.Decision).UIDs)
	case p.after.InUserNamespace() && !p.before.InUserNamespace():
		return "run as " + StandingOf(p.after.Decision).UIDs + " in a user namespace, under restricted-v3"
	}
	var parts []string
	for _, s := range p.steps {
		if s.summary.format != "" {
			parts = distinct.Append(parts, p.summarize(s.summary))
		} else if s.words != "" && !s.notInSummary {
			parts = distinct.Append(parts, s.words)
		}
	}
	return strings.Join(parts, "; ")
}

// summarize words all the steps of one template together.
func (p *plan) summarize(of summaryTemplate) string {
	var objects []string
	for _, s := range p.steps {
		if s.summary.format == of.format {
			objects = distinct.Append(objects, s.summary.object)
		}
	}
	if len(objects) > 2 {
		return fmt.Sprintf(of.format, fmt.Sprintf("%d %s", len(objects), of.plural))
	}
	return fmt.Sprintf(of.format, list(objects))
}

// proof says how far judging again has borne the plan out.
func (p *plan) proof() result.Proof {
	switch {
	case len(p.notFollowed()) > 0 || !p.needsNoGuess() || len(p.after.AssumedCNI()) > 0:
		return result.Unproven
	case len(obstacles(p.after)) > 0:
		return result.Doubtful
	}
	return result.Judged
}

// doubts are what judging again has left open.
func (p *plan) doubts() []string {
	var doubts []string
	for _, o := range obstacles(p.after) {
		doubts = append(doubts, o.message+": "+o.fault.Doubt)
	}
	for _, mesh := range p.after.AssumedCNI() {
		doubts = append(doubts, mesh+" must have its CNI plugin")
	}
	switch images := p.notFollowed(); {
	case slices.ContainsFunc(p.after.Containers, unread):
		doubts = append(doubts, "unproven: only admission was judged for "+list(images))
	case len(images) > 0:
		doubts = append(doubts, "unproven: start-up could not be followed to its end for "+list(images))
	}
	return doubts
}

// notFollowed names the images whose start-up was not followed to its end.
func (p *plan) notFollowed() []string {
	var images []string
	for _, c := range p.after.Containers {
		if unread(c) || c.Trace.Unread != "" {
			images = distinct.Append(images, cmp.Or(c.Image, c.Name))
		}
	}
	return images
}
