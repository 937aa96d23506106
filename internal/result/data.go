package result

// DataAction is what the files on a claim need when the UID that uses them changes.
type DataAction string

// The actions, cheapest first.
const (
	FSGroupIsEnough   DataAction = "fsgroup"            // nothing: the kubelet opens them
	SupplementalGroup DataAction = "supplemental-group" // the pod joins the files' group
	KeepRange         DataAction = "keep-range"         // the project gets its old UID range back
	OneTimeJob        DataAction = "job"                // a Job changes the files
)

// DataPlan says what follows for one claim when the UID that uses it changes.
type DataPlan struct {
	Claim   string     `json:"claim"`
	Action  DataAction `json:"action"`
	Summary string     `json:"summary"`
	Details []string   `json:"details"` // the reasons, the other ways, and what is unknown
	// Required is true where the new pod is known not to start on the old files until the action is taken.
	Required bool `json:"required,omitempty"`
	// NewClaim is true where a claim that is new, or is a copy with other owners, needs the Job too.
	NewClaim bool `json:"newClaim,omitempty"`
	// Job hands the files over. It is for review, and is absent where fsGroup is enough.
	Job *Object `json:"job,omitempty"`
}
