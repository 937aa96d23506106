package remedy

import (
	"cmp"
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/scc"
)

// The ids of the plans, which `fix --remedy` takes. The two that need no grant go by their kind.
const (
	idUserNamespace = "user-namespace"
	idHeld          = "held-scc"
	idNonRoot       = "nonroot"
	idCustom        = "custom-scc"
	idCustomUID     = "custom-uid"
	idCustomRoot    = "custom-root"
	idAnyUID        = "anyuid"
)

// IDs lists what `fix --remedy` takes, least privileged first.
func IDs() []string {
	return []string{
		string(result.ManifestRemedy), string(result.ImageRemedy), idUserNamespace, idHeld,
		string(result.GrantRemedy), idNonRoot, idCustom, idCustomUID, idCustomRoot, idAnyUID,
	}
}

// rung is one kind of plan: who the pod runs as, and under which SCC.
type rung struct {
	id       string // empty for the plans that go by their kind
	label    string // "without a grant"
	identity identity
	prefer   place
	scc      string // the SCC that must admit the pod; empty for a generated one, or where none applies
	grants   bool
}

// identity is who a plan has the containers run as.
type identity int

const (
	assigned  identity = iota // whoever the project's range gives
	asWritten                 // whatever the manifest says now
	ownUser                   // the UID that the manifest or the image asks for, unless that is root
	ownOrRoot                 // the same, root included
)

// place is where a cure goes when either would do.
type place int

const (
	inManifest place = iota
	inImage
)

func (r *rung) grantFree() bool { return !r.grants }
func (r *rung) custom() bool    { return r.grants && r.scc == "" }

// ladder lists the kinds of plan for a pod, least privileged first.
func ladder(pod *facts.Pod) []*rung {
	first := preferredPlace(pod)
	if !blocked(pod) { // a mere doubt is worth no grant, and no change of SCC
		return []*rung{noGrant(pod, first, pod.Decision.SCC), noGrant(pod, 1-first, pod.Decision.SCC)}
	}
	target := lowestUsable(pod)
	rungs := []*rung{noGrant(pod, first, target)}
	if pod.World.Images != nil {
		rungs = append(rungs, noGrant(pod, 1-first, target))
	}
	if pod.Decision.Skipped != "" {
		return rungs
	}
	release := pod.World.Policy.Release()
	if release.AtLeast(4, 20) && !pod.InUserNamespace() {
		rungs = append(rungs, &rung{id: idUserNamespace, label: "in a user namespace", identity: ownUser, scc: "restricted-v3"})
	}
	if held := heldSCC(pod); held != "" && held != target {
		rungs = append(rungs, &rung{id: idHeld, label: "under " + held, identity: asWritten, prefer: first, scc: held})
	}
	nonRoot := release.NonRootSCC()
	return append(rungs,
		&rung{id: idNonRoot, label: "under " + nonRoot, identity: ownUser, scc: nonRoot, grants: true},
		&rung{id: idCustom, label: "under a custom SCC", identity: assigned, prefer: first, grants: true},
		&rung{id: idCustomUID, label: "under a custom SCC, as its own user", identity: ownUser, grants: true},
		&rung{id: idCustomRoot, label: "under a custom SCC, as root", identity: ownOrRoot, grants: true},
		&rung{id: idAnyUID, label: "under anyuid", identity: ownOrRoot, scc: "anyuid", grants: true},
	)
}

func noGrant(pod *facts.Pod, prefer place, target string) *rung {
	r := &rung{label: "without a grant", identity: asWritten, prefer: prefer, scc: target}
	c := pod.World.Policy.SCC(target)
	if target == defaultSCC(pod) || c != nil && c.RunAsUser.Type == "MustRunAsRange" && c.RunAsUser.UIDRangeMin == nil {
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
	return pod.World.Policy.Release().DefaultSCC()
}

// lowestUsable is the default SCC if edits can satisfy it, else a usable one
// that gives the pod an assigned UID, or has it already.
func lowestUsable(pod *facts.Pod) string {
	if pod.Decision.Skipped != "" {
		return ""
	}
	usual, other := defaultSCC(pod), pod.Decision.SCC
	for _, candidate := range slices.Backward(pod.Decision.Candidates) {
		if !candidate.Usable() || !allCurable(pod, candidate.Violations, true) {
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
	i := slices.IndexFunc(pod.Decision.Candidates, func(c scc.Candidate) bool { return c.Usable() && allCurable(pod, c.Violations, false) })
	if i < 0 {
		return ""
	}
	return pod.Decision.Candidates[i].SCC
}

// worthTrying reports whether the rung could add a real alternative to the plans found so far.
func (r *rung) worthTrying(pod *facts.Pod, found []*plan) bool {
	if len(found) == 0 || r.id == "" || r.id == idHeld {
		return true
	}
	last := found[len(found)-1]
	if r.identity == ownOrRoot {
		// Root is no alternative to a rebuild; only to a guess that it is not needed.
		return last.rung.identity == ownOrRoot || !slices.ContainsFunc(found, (*plan).settled) && asksForRoot(pod)
	}
	return r.identity != assigned && !slices.ContainsFunc(found, func(p *plan) bool { return p.settled() && !p.rebuilds() })
}
