package scan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
	"github.com/sccfit/sccfit/internal/workload/inject"
	"github.com/sccfit/sccfit/scc"
)

// injection works out which webhooks add containers to each workload's pods.
type injection struct {
	installed  inject.Installations
	namespaces map[string][]*source.Definition // each definition of a namespace, by its name
	unjudged   []result.NotJudged
}

func (s *Scan) newInjection() *injection {
	in := &injection{installed: s.Inventory.Injectors, namespaces: map[string][]*source.Definition{}}
	for _, scope := range source.EachLayer(s.scopes) {
		for _, d := range scope.Definitions {
			if len(d.Policy().Namespaces) > 0 && !slices.Contains(in.namespaces[d.Name], d) {
				in.namespaces[d.Name] = append(in.namespaces[d.Name], d)
			}
		}
	}
	return in
}

// addTo gives a workload the injectors whose containers are known, and records the others.
func (in *injection) addTo(w *workload.Workload, policy *scc.Policy, meshCNI bool) {
	if _, live := w.Origin.(workload.Live); live && w.Kind == "Pod" { // a running pod has its sidecars already
		return
	}
	var projects []metav1.ObjectMeta
	if namespace := policy.Namespace(w.Namespace); namespace != nil {
		projects = append(projects, namespace.ObjectMeta)
	}
	for _, d := range in.namespaces[w.Namespace] {
		if !workload.OtherEnvironments(d.Source().Place(), w.Origin.Locate(nil).Place()) {
			projects = append(projects, d.Policy().Namespaces[0].ObjectMeta)
		}
	}
	known, others := inject.Into(&w.Template, projects, in.installed)
	for i := range known {
		if meshCNI {
			known[i].CNI = inject.Yes
		}
		for _, pod := range w.Observed.Pods {
			known[i].Observe(pod.UIDs)
		}
	}
	// Injectors act otherwise on OpenShift, so on the cluster being left only those that are not known are taken as they are.
	if seen := w.Observed.Status.Sidecars; len(seen) > 0 {
		if live, _ := w.Origin.(workload.Live); live.Cluster.Leaving {
			seen = slices.DeleteFunc(slices.Clone(seen), func(c corev1.Container) bool {
				return slices.ContainsFunc(known, func(i inject.Injector) bool { return i.Name == inject.Of(c.Name) })
			})
		}
		known, others = inject.WithSeen(known, seen), nil
	}
	if w.Injectors = known; len(others) > 0 {
		in.unjudged = append(in.unjudged, result.NotJudged{
			Check: result.CheckSidecar, Subject: w.String(), Namespace: w.Namespace, Source: w.Origin.Locate(nil), Terms: w.Terms,
			Reason: strings.Join(others, " and ") + " will add containers to its pods, which may need more than its own",
			Settle: "scan the manifest with them injected, as `oc create --dry-run=server` prints it",
		})
	}
}
