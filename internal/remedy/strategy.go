package remedy

import (
	"cmp"
	"fmt"
	"slices"

	securityv1 "github.com/openshift/api/security/v1"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/scc"
)

// The ids of the plans, which `fix --remedy` takes. The two that need no grant go by their kind.
const (
	idUserNamespace = "user-namespace"
	idHeld          = "held-scc"
	idNonRoot       = "nonroot"
	idNarrow        = "narrow-scc"
	idCustom        = "custom-scc"
	idNarrowUID     = "narrow-uid"
	idCustomUID     = "custom-uid"
	idNarrowRoot    = "narrow-root"
	idCustomRoot    = "custom-root"
	idMinimalRoot   = "custom-root-minimal"
	idAnyUID        = "anyuid"
)

// IDs lists what `fix --remedy` takes, least privileged first.
func IDs() []string {
	return []string{
		string(result.ManifestRemedy), string(result.ImageRemedy), idUserNamespace, idHeld, string(result.GrantRemedy),
		idNonRoot, idNarrow, idCustom, idNarrowUID, idCustomUID, idNarrowRoot, idCustomRoot, idMinimalRoot, idAnyUID,
	}
}

// strategy is one kind of plan: who the pod runs as, and under which SCC.
type strategy struct {
	id       string // empty for the plans that go by their kind
	label    string // "without a grant"
	identity identity
	prefer   place
	scc      string // the SCC that must admit the pod; empty for a generated one, or where none applies
	grants   bool

	// prepare returns the steps that only this kind of plan has, or why the pod cannot take them.
	prepare func(*facts.Pod) ([]step, string)

	basic               bool // it is always tried, and any SCC that the pod holds and that gives no more may admit it
	simplifies          bool // it first takes away what needs no privilege on OpenShift
	lowers              bool // it is for a pod that works, so it counts only if it lowers the privilege
	onRequest           bool // it is searched only when it is asked for by name
	unpinned            bool // its grant comes with no pin
	leavesData          bool // it takes no step that moves data
	minimalCapabilities bool // root gets only the capabilities that its start-up needs
}

// identity is who a plan has the containers run as.
type identity int

const (
	assigned  identity = iota // whoever the project's range gives
	asWritten                 // whatever the manifest says now
	ownUser                   // the UID that the manifest or the image asks for, unless that is root
	ownOrRoot                 // the same, root included
)

// place is where a fix goes when either would do.
type place int

const (
	inManifest place = iota
	inImage
)

func (r *strategy) grantFree() bool { return !r.grants }
func (r *strategy) custom() bool    { return r.grants && r.scc == "" }

// strategies lists the kinds of plan for a pod, least privileged first.
func (p *Planner) strategies(pod *facts.Pod) []*strategy {
	now, usual := pod.Decision.SCC, defaultSCC(pod)
	switch {
	case pod.Decision.Skipped != "":
		return editsUnder(pod, "")
	case p.options.SCC != "" && !blocked(pod):
		return requested(pod, p.options.SCC)
	case p.options.SCC != "":
		return slices.Concat(requested(pod, p.options.SCC), ownNamespace(pod), grants(pod))
	case blocked(pod):
		target := lowestUsable(pod)
		strategies := slices.Concat(underPipelineSCC(pod), editsUnder(pod, target), ownNamespace(pod), held(pod, target), grants(pod))
		if target != usual && p.OverLimit(pod) {
			return append(editsUnder(pod, usual), strategies...)
		}
		return strategies
	case !p.OverLimit(pod):
		return editsUnder(pod, now) // a mere doubt is worth no grant, and no change of SCC
	}
	strategies := slices.Concat(editsUnder(pod, usual), ownNamespace(pod), grants(pod))
	for _, r := range strategies {
		r.lowers = true
	}
	if len(obstacles(pod)) > 0 {
		strategies = append(strategies, editsUnder(pod, now)...)
	}
	return strategies
}

// editsUnder are the plans that need no grant, the preferred place for edits first.
func editsUnder(pod *facts.Pod, target string) []*strategy {
	first := preferredPlace(pod)
	if pod.Inputs.Images == nil {
		return []*strategy{noGrant(pod, first, target)}
	}
	return []*strategy{noGrant(pod, first, target), noGrant(pod, 1-first, target)}
}

// requested are the plans under the SCC that the user named, with its grant if the pod lacks that.
func requested(pod *facts.Pod, name string) []*strategy {
	strategies := editsUnder(pod, name)
	if !pod.Candidate(name).Usable() {
		strategies[0].grants, strategies[0].label = true, "under "+name
		return strategies[:1]
	}
	return strategies
}

func ownNamespace(pod *facts.Pod) []*strategy {
	if !pod.Inputs.Policy.Release().AtLeast(4, 20) || pod.InUserNamespace() {
		return nil
	}
	return []*strategy{{id: idUserNamespace, label: "in a user namespace", identity: ownUser, scc: "restricted-v3", prepare: enterUserNamespace, simplifies: true}}
}

func held(pod *facts.Pod, target string) []*strategy {
	name := heldSCC(pod)
	if name == "" || name == target || name == workload.PipelineSCC && len(underPipelineSCC(pod)) > 0 {
		return nil
	}
	return []*strategy{{id: idHeld, label: "under " + name, identity: asWritten, prefer: preferredPlace(pod), scc: name}}
}

// grants are the plans that need one. A generated SCC comes in two forms: for the
// pod without what it does not need, and for the pod as it is written.
func grants(pod *facts.Pod) []*strategy {
	nonRoot := pod.Inputs.Policy.Release().NonRootSCC()
	strategies := append(forLinkerd(pod), &strategy{id: idNonRoot, label: "under " + nonRoot, identity: ownUser, scc: nonRoot, grants: true, simplifies: true})
	custom := func(narrowID string, r strategy) strategy {
		r.grants, r.prepare = true, allowEscalationWhereImplied
		narrow := r
		narrow.id, narrow.simplifies = narrowID, true
		strategies = append(strategies, &narrow, new(r))
		return r
	}
	custom(idNarrow, strategy{id: idCustom, label: "under a custom SCC", identity: assigned, prefer: preferredPlace(pod)})
	custom(idNarrowUID, strategy{id: idCustomUID, label: "under a custom SCC, as its own user", identity: ownUser})
	minimal := custom(idNarrowRoot, strategy{id: idCustomRoot, label: "under a custom SCC, as root", identity: ownOrRoot})
	minimal.id, minimal.minimalCapabilities, minimal.onRequest = idMinimalRoot, true, true
	return append(strategies, &minimal, &strategy{id: idAnyUID, label: "under anyuid", identity: ownOrRoot, scc: "anyuid", grants: true, simplifies: true})
}

func noGrant(pod *facts.Pod, prefer place, target string) *strategy {
	r := &strategy{label: "without a grant", basic: true, identity: asWritten, prefer: prefer, scc: target, simplifies: target == defaultSCC(pod)}
	c := pod.Inputs.Policy.SCC(target)
	if r.simplifies || c != nil && c.RunAsUser.Type == securityv1.RunAsUserStrategyMustRunAsRange && c.RunAsUser.UIDRangeMin == nil {
		r.identity = assigned
	}
	return r
}

// preferredPlace is the image where its Dockerfile is at hand, and the manifest for a vendor's image.
func preferredPlace(pod *facts.Pod) place {
	if pod.Bare() || slices.ContainsFunc(pod.Containers, hasDockerfile) {
		return inImage
	}
	return inManifest
}

func hasDockerfile(c *facts.Container) bool { return c.Model != nil && c.Model.Dockerfile() != "" }

// defaultSCC is the one, of those that every user holds, that suits the pod.
func defaultSCC(pod *facts.Pod) string {
	if pod.InUserNamespace() {
		return "restricted-v3"
	}
	return pod.Inputs.Policy.Release().DefaultSCC()
}

// lowestUsable is the default SCC if edits can satisfy it, else a usable one
// that gives the pod an assigned UID, or has it already.
func lowestUsable(pod *facts.Pod) string {
	if pod.Decision.Skipped != "" {
		return ""
	}
	usual, other := defaultSCC(pod), pod.Decision.SCC
	for _, candidate := range slices.Backward(pod.Decision.Candidates) {
		if !candidate.Usable() || !allFixable(pod, candidate.Violations, true) {
			continue
		}
		if candidate.SCC == usual {
			return usual
		}
		if !pod.InUserNamespace() && noGrant(pod, inManifest, candidate.SCC).identity == assigned {
			other = candidate.SCC
		}
	}
	return cmp.Or(other, usual)
}

// heldSCC is the SCC that admits the pod now, or one that it holds and that
// would admit it with its IDs as they are.
func heldSCC(pod *facts.Pod) string {
	if pod.Decision.Admitted {
		return pod.Decision.SCC
	}
	i := slices.IndexFunc(pod.Decision.Candidates, func(c scc.Candidate) bool { return c.Usable() && allFixable(pod, c.Violations, false) })
	if i < 0 {
		return ""
	}
	return pod.Decision.Candidates[i].SCC
}

// worthTrying reports whether the strategy could add a real alternative to the plans found so far.
func (r *strategy) worthTrying(pod *facts.Pod, found []*plan) bool {
	switch {
	case r.onRequest:
		return false
	case len(found) == 0 || r.basic || r.identity == asWritten:
		return true
	case r.custom() && !r.simplifies && !slices.ContainsFunc(found, (*plan).keepsAll):
		return true // what the others take away, one plan keeps
	case r.identity == ownOrRoot:
		// Root is no alternative to a rebuild; only to a guess that it is not needed.
		return found[len(found)-1].strategy.identity == ownOrRoot || !slices.ContainsFunc(found, (*plan).needsNoGuess) && asksForRoot(pod)
	}
	return r.identity != assigned && !slices.ContainsFunc(found, func(p *plan) bool { return p.needsNoGuess() && !p.rebuilds() })
}

// worthOffering reports whether a finished plan is of use. The reason is empty where another plan says the same.
func (p *plan) worthOffering() (ok bool, why string) {
	_, reason := p.after.Privilege()
	noLower := p.strategy.lowers && !p.lowers()
	switch r := p.strategy; {
	case r.custom() && (p.grant.addsNothing() || r.simplifies && p.keepsAll()):
		return false, ""
	case noLower && r.grantFree():
		if !p.after.Inputs.Policy.Release().HonoursPin() {
			reason += fmt.Sprintf("; this release has no pin, so %s takes the pod until its grant is revoked", p.after.Decision.SCC)
		}
		return false, reason
	case noLower:
		return false, ""
	case len(p.steps) == 0 && r.grantFree():
		return false, "no edit settles the doubt"
	}
	return true, ""
}
