package remedy

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/assess/ownership"
	"github.com/sccfit/sccfit/internal/memo"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// sharedEdits identifies a plan's edits to what other workloads may use too. Many
// workloads of one image come to the same edits, whose effect is worked out once.
type sharedEdits struct {
	namespace       string // where a ConfigMap is edited
	images, scripts memo.Digest
}

// affectedWorkload is one that shared edits leave worse off.
type affectedWorkload struct {
	*workload.Workload
	why string
}

// neighbourHarms finds the other workloads that share an image, a script or a claim that the plan changes.
func (p *plan) neighbourHarms() (harms []result.Harm) {
	self, affected := p.before.Workload, p.affectedByEdits()
	if len(affected) == 1 && p.onlyItsOwn != nil { // it is a harm for all but that one
		*p.onlyItsOwn = true
	}
	for _, other := range affected {
		if other.Workload != self {
			// One is enough to refuse the plan, and an image may have hundreds of users.
			harms = harm(result.OthersChange, "%s in %s shares what is edited, and %s", other.Workload, other.Namespace, other.why)
			break
		}
	}
	for _, move := range ownership.Moves(p.before, p.after) {
		i := slices.IndexFunc(p.before.Spec().Volumes, func(v corev1.Volume) bool { return v.Name == move.Volume && claimOf(v) != "" })
		if i < 0 {
			continue
		}
		claim := claimOf(p.before.Spec().Volumes[i])
		for _, other := range p.planner.workloads {
			if other != self && other.Namespace == self.Namespace && slices.ContainsFunc(other.Template.Spec.Volumes, func(v corev1.Volume) bool { return claimOf(v) == claim }) {
				harms = append(harms, harm(result.OthersChange, "%s mounts claim %s too, whose data would move", other, claim)...)
			}
		}
	}
	return harms
}

// affectedByEdits judges, on plain Kubernetes, each workload that uses an image or a ConfigMap that the plan edits.
func (p *plan) affectedByEdits() []affectedWorkload {
	images, scripts := p.imageEdits(), configMapEdits(p.before, p.steps)
	if len(images)+len(scripts) == 0 || p.before.Bare() {
		return nil
	}
	key := sharedEdits{images: memo.DigestOf(&images), scripts: memo.DigestOf(&scripts)}
	if len(scripts) > 0 {
		key.namespace = p.before.Workload.Namespace
	}
	return p.planner.affected.Get(key, func() []affectedWorkload { return p.findAffected(images, len(scripts) > 0) })
}

// findAffected stops at two, of which one is not the workload that asks.
func (p *plan) findAffected(images []result.ImageEdit, editsScripts bool) (affected []affectedWorkload) {
	before := p.before.Inputs
	before.Observed = nil
	after := before
	after.Scope, after.Images = p.after.Inputs.Scope, func(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
		if isEdited(images, c) {
			return p.after.Inputs.Images(w, c)
		}
		return before.Images(w, c)
	}
	users := slices.DeleteFunc(slices.Clone(p.planner.workloads), func(w *workload.Workload) bool {
		usesImage := slices.ContainsFunc(facts.Containers(&w.Template.Spec), func(c *corev1.Container) bool { return isEdited(images, c) })
		return !usesImage && (!editsScripts || w.Namespace != p.before.Workload.Namespace)
	})
	// The searches for those users wait for this, so it takes every core.
	const atOnce = 32
	for some := range slices.Chunk(users, atOnce) {
		reasons := make([][]string, len(some))
		parallel.Each(len(some), func(i int) {
			reasons[i] = regressions(facts.OnKubernetes(some[i], before), facts.OnKubernetes(some[i], after))
		})
		for i, why := range reasons {
			if len(why) == 0 {
				continue
			}
			if affected = append(affected, affectedWorkload{some[i], why[0]}); len(affected) == 2 {
				return affected
			}
		}
	}
	return affected
}

func isEdited(images []result.ImageEdit, c *corev1.Container) bool {
	return slices.ContainsFunc(images, func(edit result.ImageEdit) bool { return edit.Image == c.Image })
}
