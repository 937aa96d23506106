// Package workload describes an object that makes pods, and what is deployed with
// it, wherever they were read from.
package workload

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload/inject"
)

// Workload is an object that makes pods.
type Workload struct {
	APIVersion, Kind string
	Namespace, Name  string
	// NamespaceAssumed is true where the object names no namespace itself.
	NamespaceAssumed bool

	Template       corev1.PodTemplateSpec         // as the author wrote it
	ClaimTemplates []corev1.PersistentVolumeClaim // a StatefulSet's
	Replicas       int32                          // how many pods may run at once; 0 if that is not known

	// Placeholders are the fields of the template that bear on admission and
	// whose values are filled in only at deployment. Template has at most their
	// text, so a workload that has any must not pass.
	Placeholders []Placeholder

	// Invalid are the fields for which the API server refuses the pod.
	Invalid []Invalid

	Controller Controller
	Injectors  []inject.Injector // that add containers to its pods
	Late       []Late            // what it needs, and runs before

	Observed Observed // zero unless it comes from a cluster, or from a dump of one

	Origin Origin
	Terms  int // which config file governs it; see result.Gate.TermsAt
}

// Placeholder is a field whose value is not known yet.
type Placeholder struct {
	Field  string // "spec.securityContext.runAsUser"
	Text   string // "<path:secret/data/web#uid>"
	Source result.Source
}

// TemplateKeys returns the keys that lead from the object to its pod template.
// A Pod has none: it is its own template. Nor has a pod that a controller puts together.
func (w *Workload) TemplateKeys() []string {
	if w.Controller.Name != "" {
		return nil
	}
	return KindNamed(w.Kind).Template
}

const (
	// DefaultNamespace is where a workload is judged if nothing says where it is deployed.
	DefaultNamespace = "project"
	// NamespacePlaceholder stands for it in a command. No namespace can have this name.
	NamespacePlaceholder = "NAMESPACE"
)

// NamespaceUnknown reports whether Namespace is made up. A chart may have copied it into the object.
func (w *Workload) NamespaceUnknown() bool {
	return w.Namespace == DefaultNamespace && (w.NamespaceAssumed || w.Origin.Locate(nil).Via != "")
}

// CommandNamespace is the namespace as a printed command gives it.
func (w *Workload) CommandNamespace() string {
	if w.NamespaceUnknown() {
		return NamespacePlaceholder
	}
	return w.Namespace
}

// String gives "Deployment/web".
func (w *Workload) String() string { return w.Kind + "/" + w.Name }

// Origin is where a workload came from, and so where its edits go.
type Origin interface {
	// Locate returns the place of a field of the pod template, or of the nearest
	// thing above it that was written. An empty path locates the object.
	Locate(field result.Path) result.Source
}
