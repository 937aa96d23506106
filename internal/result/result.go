// Package result holds what an assessment says, in the shape of its JSON.
// Once released, a field keeps its name and meaning.
package result

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan/model"
)

// The kinds of a result that is no Kubernetes object. Each is judged as a
// one-container pod with no security context.
const (
	KindImage      = "Image"
	KindDockerfile = "Dockerfile"
)

// KindComposeService is a service of a Compose file, which is judged as the pod that it would become.
const KindComposeService = "ComposeService"

// Result is the assessment of one workload.
type Result struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Source    Source `json:"source"`
	// AlsoAt has the places of the workload's other copies that are judged alike.
	AlsoAt []Source `json:"alsoAt,omitempty"`
	Terms  int      `json:"terms,omitempty"` // see Gate.TermsAt
	Provenance
	// Published is set for an image in a pre-flight check.
	Published *Published `json:"published,omitempty"`

	Verdict   Verdict   `json:"verdict"`
	Basis     Basis     `json:"basis"`
	Privilege Privilege `json:"privilege"`
	// PrivilegeReason names what raises the privilege above restricted.
	PrivilegeReason string `json:"privilegeReason,omitempty"`
	// Demands lists all that does.
	Demands []Demand `json:"demands,omitempty"`

	Admission  Admission   `json:"admission"`
	Containers []Container `json:"containers"` // init containers first
	Findings   []Finding   `json:"findings"`   // worst first
	// BlindSpots is what was not seen of the containers.
	BlindSpots []BlindSpot `json:"blindSpots,omitempty"`
	Remedies   []Remedy    `json:"remedies"` // best first
	// NoRemedy says why each kind of plan fails, where none was found.
	NoRemedy []string `json:"noRemedy,omitempty"`
	// Data is for the claims that another UID used last.
	Data []DataPlan `json:"data,omitempty"`
	// Trial is there if the workload was run.
	Trial *Trial `json:"trial,omitempty"`
}

// Title gives "Deployment/web", or "Image nginx:1.27".
func (r *Result) Title() string {
	if r.Kind == KindImage || r.Kind == KindDockerfile {
		return r.Kind + " " + r.Name
	}
	return r.Kind + "/" + r.Name
}

// Incomplete reports whether something could not be read, which a worse verdict may hide.
func (r *Result) Incomplete() bool {
	return r.Verdict == Unknown || slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Verdict == Unknown })
}

// Admission is what SCC admission does with the workload's pod.
type Admission struct {
	Admitted       bool   `json:"admitted"`
	SCC            string `json:"scc,omitempty"`
	Pin            string `json:"pin,omitempty"`     // the SCC that the pod requires
	Skipped        string `json:"skipped,omitempty"` // why no SCC applies
	ServiceAccount string `json:"serviceAccount"`
	// Allows is what the admitting SCC allows beyond restricted-v2.
	Allows []Demand `json:"allows,omitempty"`

	UIDRange        string `json:"uidRange,omitempty"` // the project's, as "start/size"
	UIDRangeAssumed bool   `json:"uidRangeAssumed,omitempty"`

	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`
	Candidates         []Candidate                `json:"candidates"` // every SCC, in admission order
}

// Candidate is how one SCC meets the pod.
type Candidate struct {
	SCC        string      `json:"scc"`
	Priority   int32       `json:"priority,omitempty"`
	Usable     bool        `json:"usable"`
	GrantedBy  []string    `json:"grantedBy,omitempty"`
	Fits       bool        `json:"fits"`
	Violations []Violation `json:"violations"`
}

// Violation is one reason why an SCC refuses the pod.
type Violation struct {
	Field   string `json:"field"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Container is who one container runs as; in a rejected pod, who it asks to be.
type Container struct {
	Name  string `json:"name"`
	Init  bool   `json:"init,omitempty"`
	Image string `json:"image"`

	Digest       string  `json:"digest,omitempty"`
	Dockerfile   string  `json:"dockerfile,omitempty"`
	Base         string  `json:"base,omitempty"` // the image that its Dockerfile builds on
	NeedsRebuild bool    `json:"needsRebuild,omitempty"`
	ImageUser    *string `json:"imageUser,omitempty"` // absent if the image was not read
	Program      string  `json:"program,omitempty"`

	UID          *int64   `json:"uid,omitempty"` // absent where an image that was not read decides
	GID          *int64   `json:"gid,omitempty"`
	Groups       []int64  `json:"groups,omitempty"`
	Home         string   `json:"home,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"` // the bounding set

	SecurityContext corev1.SecurityContext `json:"securityContext"`
}

// BlindSpot is something about one container that was not seen.
type BlindSpot struct {
	Container string `json:"container"`
	model.BlindSpot
}

// The blind spots in a cluster's account of a pod that is failing or missing.
const (
	BlindLog    model.BlindSpotKind = "unread-log"
	BlindEvents model.BlindSpotKind = "unread-events"
)

// Finding is one thing that a rule found.
type Finding struct {
	Rule      string   `json:"rule"`
	Severity  Severity `json:"severity"`
	Verdict   Verdict  `json:"verdict,omitempty"` // what it makes of the workload; absent for mere information
	Message   string   `json:"message"`
	Container string   `json:"container,omitempty"`

	Source Source `json:"source,omitzero"`
	Field  string `json:"field,omitempty"` // in the pod template
	Path   string `json:"path,omitempty"`  // in the container

	// SetBy is the layer or Dockerfile line that set the file that refuses, or else the one that acts.
	SetBy model.Origin `json:"setBy,omitzero"`

	Steps    []model.Step `json:"steps,omitempty"`    // how start-up gets there
	Evidence []string     `json:"evidence,omitempty"` // a sentence each
	Log      string       `json:"log,omitempty"`      // the error that the user would see
	Logged   bool         `json:"logged,omitempty"`   // a container has printed that line; otherwise it is a prediction
}

// The findings about a cluster's real pods. They matter even where they leave the verdict alone.
const (
	RulePodFailing     = "pod-failing"
	RulePodContradicts = "pod-contradicts"
)

// HasFailingPod reports whether a real pod of the workload is failing, for whatever cause.
func (r *Result) HasFailingPod() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == RulePodFailing })
}

// LogLabel tells a line that a container has printed from one that it is expected to.
func (f Finding) LogLabel() string {
	if f.Logged {
		return "log: "
	}
	return "expected log: "
}

// MayUse reports whether the workload's account held an SCC when it was judged.
func (a *Admission) MayUse(name string) bool {
	return slices.ContainsFunc(a.Candidates, func(c Candidate) bool { return c.SCC == name && c.Usable })
}

// Narrower returns the default remedy if it takes an admitted workload to another SCC, and start-up was judged there.
func (r *Result) Narrower() *Remedy {
	if best := Choose(r.Remedies, ""); best != nil && best.SCC != r.Admission.SCC && best.Proof != Unproven {
		return best
	}
	return nil
}
