package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// RemedyKind is the most privileged part of a remedy.
type RemedyKind string

// The kinds of remedy, least privileged first.
const (
	ManifestRemedy RemedyKind = "manifest"
	ImageRemedy    RemedyKind = "image"
	GrantRemedy    RemedyKind = "grant"
)

// Proof is how far a remedy has been checked.
type Proof string

// The degrees of proof, weakest first.
const (
	Unproven Proof = "unproven" // admitted when judged again, but an image was not read
	Doubtful Proof = "doubtful" // nothing blocks when judged again, but a risk remains
	Judged   Proof = "judged"   // ready when judged again
	Seen     Proof = "observed" // built, run and seen to work
)

// Remedy is a whole plan that clears every blocker of one workload.
type Remedy struct {
	ID        string     `json:"id"` // what `fix --remedy` takes
	Kind      RemedyKind `json:"kind"`
	SCC       string     `json:"scc"`
	Privilege Privilege  `json:"privilege"`
	Summary   string     `json:"summary"`
	Proof     Proof      `json:"proof"`

	Steps    []string `json:"steps"`              // the edits in words
	Uncovers []string `json:"uncovers,omitempty"` // blockers that were hidden behind others, and that the plan clears too
	Because  []string `json:"because,omitempty"`  // why each less privileged plan fails
	Caveats  []string `json:"caveats,omitempty"`  // what it rests on and could not check

	// Hidden has the blockers of Uncovers in a form that two runs can compare.
	Hidden []HiddenFault `json:"hidden,omitempty"`

	// Harms are what the remedy gives up. One that has any is applied only when it is chosen by name.
	Harms []Harm `json:"harms,omitempty"`
	// OpenShiftOnly says why Fields, ConfigMaps and Objects would harm the workload on
	// plain Kubernetes. If it is not empty, they go only where OpenShift alone reads them.
	OpenShiftOnly []string `json:"openShiftOnly,omitempty"`
	// Actions are what people have to do, in order.
	Actions []Action `json:"actions,omitempty"`

	Data []DataPlan `json:"data,omitempty"` // for the claims whose user the plan changes

	Fields     []FieldEdit     `json:"fields,omitempty"`
	ConfigMaps []ConfigMapEdit `json:"configMaps,omitempty"`
	Images     []ImageEdit     `json:"images,omitempty"`
	Objects    []Object        `json:"objects,omitempty"` // other than a grant's, such as a claim
	Grant      *Grant          `json:"grant,omitempty"`

	// Partial marks a part of a remedy, after which the workload still waits for the rest.
	Partial bool `json:"-"`
}

// HiddenFault is a failure of start-up that shows only once an earlier blocker is cleared.
type HiddenFault struct {
	Container string `json:"container"`
	Kind      string `json:"kind,omitempty"` // absent where the kubelet refuses the container
	Path      string `json:"path,omitempty"`
}

// Choose returns the remedy that a name asks for, or the default if the name is empty.
// The default is the first that does no harm. A kind's name, where no remedy has it as
// its id, asks for the default among that kind. It is nil if there is no such remedy.
func Choose(remedies []Remedy, name string) *Remedy {
	i := slices.IndexFunc(remedies, func(r Remedy) bool { return name != "" && r.ID == name })
	if i < 0 {
		i = slices.IndexFunc(remedies, func(r Remedy) bool { return len(r.Harms) == 0 && (name == "" || string(r.Kind) == name) })
	}
	if i < 0 {
		return nil
	}
	return &remedies[i]
}

// HarmKind is a stable name for what a remedy gives up.
type HarmKind string

// The kinds of harm.
const (
	DataNotFound       HarmKind = "data-not-found"       // what is stored already would not be found, or what is stored next would not last
	SecondStartFails   HarmKind = "second-start-fails"   // on the volumes that the first start filled
	BreaksKubernetes   HarmKind = "breaks-kubernetes"    // an edit to an image, which both clusters run
	BehaviourChanges   HarmKind = "behaviour-changes"    // the application may no longer do all that it did
	ProtectionLost     HarmKind = "protection-lost"      // of the pod, or of its namespace
	IdentityChanges    HarmKind = "identity-changes"     // its account loses or gains a role, or an outside identity
	OthersChange       HarmKind = "others-change"        // another workload does
	ImageNotRead       HarmKind = "image-not-read"       // it is a guess about an image that could not be read
	MayBeNeedless      HarmKind = "may-be-needless"      // a grant, where the search for less gave up or an SCC was not read
	UndoneByController HarmKind = "undone-by-controller" // the workload's owner would revert it
)

// Harm is one thing that a remedy gives up.
type Harm struct {
	Kind    HarmKind `json:"kind"`
	Message string   `json:"message"`
}

// Actor is who has the right to take an action.
type Actor string

// The actors, least privileged first.
const (
	Developer    Actor = "developer"
	ImageOwner   Actor = "image-owner"
	ProjectAdmin Actor = "project-admin"
	ClusterAdmin Actor = "cluster-admin"
)

// Stage is the part of a remedy that an action belongs to.
type Stage string

// The stages of a remedy.
const (
	GrantStage    Stage = "grant"    // what must be allowed before the new pod is made
	ImageStage    Stage = "image"    // building and pushing
	DataStage     Stage = "data"     // preparing volumes, and handing their files over
	WorkloadStage Stage = "workload" // applying the edits and the pin
	RevokeStage   Stage = "revoke"   // what is no longer needed once the new pod runs
)

var stages = []Stage{GrantStage, ImageStage, DataStage, WorkloadStage, RevokeStage}

// Action is one thing that a person does to apply a remedy.
type Action struct {
	Stage Stage  `json:"stage"`
	Who   Actor  `json:"who"`
	Do    string `json:"do"`
	Undo  string `json:"undo"`
	// Command is the one that Do ends with, if the remedy's objects and edits do not bring the action about.
	Command string `json:"-"`
}

// AddAction puts an action after those of its own stage and of earlier ones.
func (r *Remedy) AddAction(action Action) {
	r.Actions = append(slices.Clip(r.Actions), action)
	slices.SortStableFunc(r.Actions, func(a, b Action) int { return slices.Index(stages, a.Stage) - slices.Index(stages, b.Stage) })
}

// ConfigMapEdit changes lines of a script that the workload mounts from a ConfigMap.
type ConfigMapEdit struct {
	Name    string         `json:"name"`
	Key     string         `json:"key"`
	Source  Source         `json:"source,omitzero"`
	Changes []model.Change `json:"changes"` // each to the script as the one before leaves it
	Script  string         `json:"-"`       // as it was read
}

// Apply makes the changes that a text does not have yet, and reports whether it then has them all.
func (e ConfigMapEdit) Apply(text string) (string, bool) {
	text += "\n"
	for _, change := range e.Changes {
		if model.HasLines(text, change.Line, change.New) {
			continue
		}
		var ok bool
		if text, ok = change.ReplaceLines(text); !ok {
			return "", false
		}
	}
	return strings.TrimSuffix(text, "\n"), true
}

// ImageEdit is the changes that one image needs.
type ImageEdit struct {
	Image      string         `json:"image"`                // as the workload names it
	Dockerfile string         `json:"dockerfile,omitempty"` // empty for a vendor's image
	Changes    []model.Change `json:"changes"`
	Steps      []string       `json:"steps,omitempty"` // those of the remedy's that these changes make; a new USER comes last
	// Base is the image that the Dockerfile builds on, and BaseDockerfile what builds that, if it is in the scan.
	Base           string `json:"base,omitempty"`
	BaseDockerfile string `json:"baseDockerfile,omitempty"`
}

// Grant lets one service account use one SCC. The pin and the account's name
// in the pod template are among the remedy's Fields.
type Grant struct {
	SCC            string   `json:"scc"`
	ServiceAccount string   `json:"serviceAccount"`
	Allows         []Demand `json:"allows,omitempty"` // beyond restricted-v2

	// Objects go beside the workload: its account, a Role where one is needed, and the RoleBinding.
	Objects []Object `json:"objects"`
	// Custom is a generated SCC. It goes in a file of its own, because someone else applies it.
	Custom *Object `json:"custom,omitempty"`

	Justification []string     `json:"justification"` // for a security reviewer, a sentence each
	Commands      []string     `json:"commands"`
	SideEffects   []SideEffect `json:"sideEffects"`
}

// SideEffect is another workload whose SCC or UID a change of policy alters.
type SideEffect struct {
	Kind      string   `json:"kind"`
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Before    Standing `json:"before"`
	After     Standing `json:"after"`
}

// Standing is how a pod fares at admission, in brief.
type Standing struct {
	SCC  string `json:"scc"`  // empty if it is rejected
	UIDs string `json:"uids"` // of its containers, or "image" where the image decides
}

func (s Standing) String() string {
	if s.SCC == "" {
		return "rejected"
	}
	return s.SCC + " as " + strings.ReplaceAll(s.UIDs, "image", "the image's user")
}

func (e SideEffect) String() string {
	return fmt.Sprintf("%s/%s in %s goes from %s to %s", e.Kind, e.Name, e.Namespace, e.Before, e.After)
}

// Object is a generated Kubernetes object.
type Object struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	YAML string `json:"yaml"`
	// ClusterScoped marks one that a cluster admin applies, so it goes in a file of its own.
	ClusterScoped bool `json:"clusterScoped,omitempty"`
}

// SCCFileName is the name of the file that a generated SCC is written to.
func SCCFileName(scc string) string { return "scc-" + scc + ".yaml" }

// NeedsPod reports whether the remedy changes a pod, or adds an object for one, beyond its images and scripts.
func (r *Remedy) NeedsPod() bool { return len(r.Fields)+len(r.Objects) > 0 || r.Grant != nil }
