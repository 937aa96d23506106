package result

import "cmp"

// Plan is a migration as an ordered list of changes.
type Plan struct {
	SchemaVersion int    `json:"schemaVersion"`
	Policy        Policy `json:"policy"`
	Total         int    `json:"total"` // how many workloads there are
	Ready         int    `json:"ready"` // how many of them need no change to run
	// OverLimit is how many are admitted now through a grant, or with a privilege, that fails the gate.
	OverLimit int `json:"overLimit,omitempty"`
	// Goal is the verdict that counts as ready: "admitted" where images were left out.
	Goal Verdict `json:"goal"`
	// Judged is true if the totals come from making the changes and judging again. In a plan
	// from saved results, which has no files to change, they come from each remedy's own proof.
	Judged bool `json:"judged"`

	Changes   []Change    `json:"changes"`
	NotJudged []NotJudged `json:"notJudged"` // what may make pods, and so may add to the plan
}

// ChangeKind says what a person changes.
type ChangeKind string

// The kinds of change.
const (
	BaseImageChange   ChangeKind = "base-image"   // several images inherit the same fault
	DockerfileChange  ChangeKind = "dockerfile"   // of an image that is built here
	VendorImageChange ChangeKind = "vendor-image" // a new Dockerfile builds on it
	RebuildChange     ChangeKind = "rebuild"      // an image is built from a Dockerfile that is edited already
	ManifestChange    ChangeKind = "manifest"
	ChartChange       ChangeKind = "chart"
	DataChange        ChangeKind = "data" // files on claims are handed to the new UID
	GrantChange       ChangeKind = "grant"
	RevokeChange      ChangeKind = "revoke"  // a grant that the gate objects to is taken away
	ByHandChange      ChangeKind = "by-hand" // no command can make it, or someone must choose
	VerifyChange      ChangeKind = "verify"  // it is not known yet whether anything must change
)

// Change is one step of a plan.
type Change struct {
	ID      string     `json:"id,omitempty"` // what `fix --change` takes; absent where fix writes nothing
	Kind    ChangeKind `json:"kind"`
	Summary string     `json:"summary"`
	Details []string   `json:"details,omitempty"`

	Owners       []string `json:"owners,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	Who          []Actor  `json:"who,omitempty"` // the roles that it takes, in the order in which they act
	Files        []string `json:"files,omitempty"`
	Command      string   `json:"command,omitempty"`
	After        []int    `json:"after,omitempty"` // the changes that must come first, counted from 1

	Workloads []PlannedWorkload `json:"workloads"`
	Ready     int               `json:"ready"` // how many of all workloads are ready after this change and those before it
}

// PlannedWorkload names a workload that a change is for.
type PlannedWorkload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Source    Source `json:"source,omitzero"`
	Provenance
	// Label tells it from others of its name, as Report.Titles does.
	Label string `json:"-"`
}

// Title gives "Deployment/web", or its Label.
func (w PlannedWorkload) Title() string {
	return cmp.Or(w.Label, (&Result{Kind: w.Kind, Name: w.Name}).Title())
}
