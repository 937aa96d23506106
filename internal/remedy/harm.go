package remedy

import (
	"fmt"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/distinct"
	"github.com/sccfit/sccfit/internal/result"
)

// outcome is what the check for harm finds.
type outcome struct {
	harms         []result.Harm
	openShiftOnly []string // why the edits to the pod must not reach plain Kubernetes
}

// harmChecks are the clauses of the check that every plan passes before it is
// offered. Each compares the workload before the plan with the workload after it.
var harmChecks = []func(*plan) []result.Harm{
	(*plan).unreadImageHarms,
	(*plan).unseenSCCHarms,
	(*plan).dataHarms,
	(*plan).homeHarms,
	(*plan).secondStartHarms,
	(*plan).protectionHarms,
	(*plan).rootHarms,
	(*plan).workingPodHarms,
	(*plan).accountHarms,
	(*plan).sideEffectHarms,
	(*plan).neighbourHarms,
	(*plan).controllerHarms,
}

// check judges what a plan gives up. It is the only place that does.
func (p *plan) check() outcome {
	var found outcome
	for _, clause := range harmChecks {
		found.harms = distinct.Append(found.harms, clause(p)...)
	}
	onKubernetes := p.outcomeOnKubernetes()
	found.harms, found.openShiftOnly = distinct.Append(found.harms, onKubernetes.harms...), slices.Clone(onKubernetes.openShiftOnly)
	for _, s := range p.steps {
		if found.harms = distinct.Append(found.harms, s.harms...); s.openShiftOnly != "" {
			found.openShiftOnly = distinct.Append(found.openShiftOnly, s.openShiftOnly)
		}
	}
	return found
}

func (p *plan) outcomeOnKubernetes() *outcome {
	if p.onKubernetes == nil {
		p.onKubernetes = new(p.checkOnKubernetes())
	}
	return p.onKubernetes
}

func (o outcome) noWorseThan(other outcome) bool {
	return len(o.harms) <= len(other.harms) && (len(o.openShiftOnly) == 0 || len(other.openShiftOnly) > 0)
}

func (p *plan) harmless() bool { return len(p.outcome.harms) == 0 }

func harm(kind result.HarmKind, format string, arguments ...any) []result.Harm {
	return []result.Harm{{Kind: kind, Message: fmt.Sprintf(format, arguments...)}}
}

// unreadImageHarms refuses to choose an identity for an image that could not be
// read. Leaving images out altogether is how a user asks for such a guess.
func (p *plan) unreadImageHarms() (harms []result.Harm) {
	sameStanding := p.grant == nil && StandingOf(p.before.Decision) == StandingOf(p.after.Decision)
	if p.before.Inputs.Images == nil || sameStanding {
		return nil
	}
	if controller := p.before.Workload.Controller; controller.AdmissionOnly {
		return harm(result.ImageNotRead, "%s chooses what runs, so this is a guess at who that can run as; ask for the guess with --no-images", controller.Name)
	}
	for _, c := range p.before.Containers {
		if unread(c) {
			harms = distinct.Append(harms, harm(result.ImageNotRead,
				"image %s was not read, so this is a guess at who it can run as; supply the image, or ask for the guess with --no-images", c.Image)...)
		}
	}
	return harms
}

func (p *plan) unseenSCCHarms() []result.Harm {
	if p.grant == nil || !p.before.Provisional() {
		return nil
	}
	return harm(result.MayBeNeedless, "an SCC that could not be read may take the pod already, so nothing shows that this grant is needed")
}

func (p *plan) controllerHarms() []result.Harm {
	owner := p.before.Workload.Observed.Owner
	if owner == "" || !p.editsPod() {
		return nil
	}
	return harm(result.UndoneByController, "%s controls this workload and will undo a patch: make the change through that resource", owner)
}

func (p *plan) editsPod() bool {
	return p.grant != nil && len(p.grant.fields) > 0 || slices.ContainsFunc(p.steps, func(s step) bool { return len(s.fields) > 0 })
}

// followed reports whether all of a container's start-up was read.
func followed(c *facts.Container) bool { return c.Trace != nil && c.Trace.Understood }
