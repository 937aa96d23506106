package rules

import (
	"testing"

	"github.com/sccfit/sccfit/internal/assess/facts"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/inject"
)

// having judges the pod again, as a workload that a scan has told more about.
func having(change func(*workload.Workload)) func(*facts.Pod) {
	return func(pod *facts.Pod) {
		change(pod.Workload)
		*pod = *facts.Explain(pod.Workload, pod.Inputs)
	}
}

func TestInjectedSidecar(t *testing.T) {
	injecting := func(name string, cni inject.Answer) func(*facts.Pod) {
		return having(func(w *workload.Workload) {
			w.Injectors = []inject.Injector{{Name: name, Installation: inject.Installation{CNI: cni}}}
		})
	}
	testRule(t, &injectedSidecar,
		example{name: "no injector"},
		example{name: "with CNI", then: injecting(inject.Istio, inject.Yes), says: "istio-validation, istio-proxy"},
		example{name: "without CNI", then: injecting(inject.Istio, inject.No), verdict: result.Rejected, says: "istio-init, in which runAsUser 0"},
		example{name: "not shown", then: injecting(inject.Istio, inject.NotShown), verdict: result.Unknown, says: "only if Istio has its CNI plugin"},
		example{name: "both", then: injecting(inject.Istio, inject.Both), verdict: result.Unknown, says: "only if Istio has its CNI plugin"},
		example{name: "Linkerd", then: injecting(inject.Linkerd, inject.Yes), verdict: result.Rejected, says: "linkerd-proxy, in which runAsUser 2102"},
		example{name: "Vault", then: injecting(inject.Vault, inject.NotShown), verdict: result.Rejected, says: "vault-agent, in which runAsUser 100"},
	)
}

func TestControllerPod(t *testing.T) {
	testRule(t, &controllerPod,
		example{name: "a Deployment"},
		example{name: "a resource", says: "Knative may still add a proxy", then: having(func(w *workload.Workload) {
			w.Controller = workload.Controller{Name: "Knative", Adds: "a proxy"}
		})},
	)
}

func TestInvalidPod(t *testing.T) {
	testRule(t, &invalidPod,
		example{name: "valid"},
		example{name: "invalid", verdict: result.Unknown, says: "refuses it: no such volume", then: having(func(w *workload.Workload) {
			w.Invalid = []workload.Invalid{{Message: "no such volume"}}
		})},
	)
}

func TestLateGrant(t *testing.T) {
	late := func(kind string) func(*facts.Pod) {
		return having(func(w *workload.Workload) {
			w.Template.Spec.ServiceAccountName, w.Late = "job", []workload.Late{{Kind: kind, Name: "job", Why: "it is a hook"}}
		})
	}
	testRule(t, &lateGrant,
		example{name: "nothing is late"},
		example{name: "the account", then: late("ServiceAccount"), verdict: result.Rejected, says: "before ServiceAccount/job exists: it is a hook"},
		example{name: "a grant that admission can do without", then: late("RoleBinding"), says: "before RoleBinding/job exists"},
	)
}
