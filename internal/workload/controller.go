package workload

import (
	"fmt"
	"strings"

	"github.com/sccfit/sccfit/internal/result"
)

// Controller is what makes the pod that a custom resource describes. It is zero for Kubernetes' own kinds.
type Controller struct {
	Name string // "Tekton"
	Adds string // what it may put in the pod that the resource does not show
	// AdmissionOnly is true where it chooses the images or the commands, so that start-up cannot be followed.
	AdmissionOnly bool
	// Open is true where what it adds is not known, and may change the verdict.
	Open bool
	// NoGrant says why no SCC can be granted for the pod, if none can.
	NoGrant string
	// Closed names, with spaces between, the fields of the pod to which it refuses any addition unless it is configured otherwise.
	Closed string
	// RunAccount is the account that the scan's runs of a Task or a template give it, if none leaves it its own.
	RunAccount string
}

const (
	// Tekton is the name of the Controller of Tasks and Pipelines.
	Tekton = "Tekton"
	// PipelineAccount is the service account that OpenShift Pipelines gives a run that names none.
	PipelineAccount = "pipeline"
	// PipelineSCC is the SCC that it grants to that account.
	PipelineSCC = "pipelines-scc"
)

// Restricted is an Origin that has no place for some fields of a pod, as a Task has none for an account.
type Restricted interface {
	// Refuses says why an edit cannot be written, or returns nil.
	Refuses(edit result.FieldEdit) error
}

// Refuses says why one of the edits cannot be written to where the workload came from, or returns nil.
func (w *Workload) Refuses(edits ...result.FieldEdit) error {
	for _, edit := range edits {
		for field := range strings.FieldsSeq(w.Controller.Closed) {
			if edit.Op != result.RemoveField && strings.HasPrefix(edit.Path.String(), field) {
				return fmt.Errorf("%s refuses %s", w.Controller.Name, field)
			}
		}
	}
	origin, ok := w.Origin.(Restricted)
	for i := 0; ok && i < len(edits); i++ {
		if err := origin.Refuses(edits[i]); err != nil {
			return err
		}
	}
	return nil
}

// Late is an account, a role or a binding that is created only after a workload has had to run.
type Late struct {
	Kind, Name string
	Source     result.Source
	Why        string // "Helm runs pre-install hooks before it creates a chart's other objects"
}

// Invalid is a field for which the API server refuses a pod, whatever the SCCs allow.
type Invalid struct {
	Field   result.Path
	Message string
}
