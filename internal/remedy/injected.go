package remedy

import (
	"slices"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload/inject"
	"github.com/sccfit/sccfit/scc"
)

// fitInjected returns the steps that have an SCC accept the containers that webhooks add. Those
// are in no file, so all that can change is what the pod asks of the injector.
func fitInjected(target scc.Candidate) (steps []step) {
	if facts.RefusedInjector(target, inject.Vault) {
		steps = append(steps, step{
			words:         "have Vault leave its agent's IDs to OpenShift",
			fields:        []result.FieldEdit{fieldAt[string](nil, "metadata", "annotations", inject.VaultSetsContext).set("false")},
			caveats:       []string{"Vault's agent then has the SCC's defaults, in which its root file system is not read-only"},
			openShiftOnly: "on plain Kubernetes, Vault's agent would have no security context",
		})
	}
	return steps
}

// forLinkerd is the grant for a proxy with a fixed UID. With no pin, the default SCC assigns the pod's own
// containers their UID before the proxy is added, and the granted one then accepts them all.
func forLinkerd(pod *facts.Pod) []*strategy {
	if !slices.ContainsFunc(pod.Workload.Injectors, func(i inject.Injector) bool { return i.Name == inject.Linkerd }) {
		return nil
	}
	name := pod.Inputs.Policy.Release().NonRootSCC()
	return []*strategy{{id: idNonRoot, label: "under " + name + ", as an assigned UID", identity: assigned, scc: name, grants: true, simplifies: true, unpinned: true}}
}
