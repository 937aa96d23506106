package facts

import (
	"reflect"
	"slices"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
)

// Observation is what real runs, here or in a cluster, have shown of one container. All but Run still
// holds after an edit, so remedies are judged against it too.
type Observation struct {
	Needs     []model.Need  // what reading had not found
	Confirmed []model.Fault // what it had, with the real log line
	Refuted   []model.Fault // what it had found, and did not happen
	Doubted   []model.Fault // what it had found, and did not stop a real pod; each has that as its Doubt

	Run *Run
}

// Run is how a container fared as exactly this process, in exactly this image.
type Run struct {
	result.Run
	Process model.Process
	Image   *imagescan.Image

	Failed       bool     // OpenShift's doing
	Failure      string   // how, if it did start
	Lost         []string // work that it went on without, and that no fault stands for
	Inconclusive string   // why the run says nothing of the rest of start-up
	Tolerated    []string // denials that it got past
}

// observe lays what was seen over what reading found. view is from before start-up.
func (o Observation) observe(c *Container, trace *model.Trace, view *imagescan.View) {
	trace.Faults = slices.DeleteFunc(trace.Faults, func(fault model.Fault) bool {
		// An engine stands in for the kubelet, so it refutes none of the kubelet's refusals.
		return fault.Consequence == "" && fault.Kind != model.FaultNotCreated && slices.ContainsFunc(o.Refuted, fault.Same)
	})
	for i := range trace.Faults {
		fault := &trace.Faults[i]
		if at := slices.IndexFunc(o.Doubted, fault.Same); at >= 0 {
			fault.Doubt = o.Doubted[at].Doubt
		}
		if at := slices.IndexFunc(o.Confirmed, fault.Same); at >= 0 {
			if fault.Doubt = ""; o.Confirmed[at].Log != "" {
				fault.Log, fault.Logged = o.Confirmed[at].Log, true
			}
		}
	}
	for _, need := range o.Needs {
		if view == nil {
			break
		}
		fault, denied := view.Check(need)
		switch at := slices.IndexFunc(trace.Faults, fault.Same); {
		case denied && at < 0:
			trace.Faults = append(trace.Faults, fault)
		case denied && fault.Logged && fault.Doubt == "":
			known := &trace.Faults[at]
			known.Doubt, known.Log, known.Logged = "", fault.Log, true
		}
	}
	if o.Run != nil && o.Run.Image == c.Model && reflect.DeepEqual(o.Run.Process, c.Process) {
		if c.Run = o.Run; o.Run.Conclusive() {
			trace.Unread, trace.BlindSpots = "", slices.DeleteFunc(slices.Clone(trace.BlindSpots), func(spot model.BlindSpot) bool {
				return spot.Kind.PreventsVerdict() && spot.Kind != model.BlindImage
			})
		}
	}
}

// Conclusive reports whether there was a run, and it showed whether the container works.
func (r *Run) Conclusive() bool {
	return r != nil && r.Outcome != result.NotRun && r.Inconclusive == ""
}
