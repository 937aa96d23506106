package result

// Gate is whether a run passes, and why.
type Gate struct {
	Status Status `json:"status"`
	Terms
	MoreTerms []Terms  `json:"moreTerms,omitempty"` // of folders with a config file of their own, and of merged runs
	Reasons   []string `json:"reasons,omitempty"`   // the objections that decide the status, in brief

	Objections []Objection `json:"objections,omitempty"` // the excused ones too
	Waivers    []Waiver    `json:"waivers,omitempty"`
	Baseline   *Baseline   `json:"baseline,omitempty"`
}

// Terms are what the gate asks of one part of a report.
type Terms struct {
	FailOn       Verdict   `json:"failOn,omitempty"` // absent if no verdict fails the gate
	MaxPrivilege Privilege `json:"maxPrivilege"`
	Config       *Config   `json:"config,omitempty"`
	Settings     []Setting `json:"settings,omitempty"`
	WaiversOf    int       `json:"waiversOf,omitempty"` // the terms whose waivers hold here
	Run          string    `json:"run,omitempty"`       // the saved report that they come from, in a merger
}

// Setting is a flag that bears on what is judged, for a later run to compare with.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"` // a digest, for a list; absent for a switch
	Typed bool   `json:"typed,omitempty"` // it was on the command line, and not in a config file
}

// TermsAt returns the terms that a "terms" field refers to: the gate's own for 0, and for 1 the first of MoreTerms.
func (g *Gate) TermsAt(index int) *Terms {
	if index < 1 || index > len(g.MoreTerms) {
		return &g.Terms
	}
	return &g.MoreTerms[index-1]
}

// Status is the outcome of the gate.
type Status string

// The outcomes of the gate.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Incomplete Status = "incomplete" // nothing failed, but something was not judged, is at risk, or has a mistake
)

// The gate's own checks. Every other objection is a finding, and goes by its rule.
const (
	CheckVerdict   = "verdict"        // a verdict that no finding accounts for
	CheckPrivilege = "max-privilege"  // a workload is above the limit
	CheckGrant     = "shipped-grant"  // the files let a service account go above the limit
	CheckUnread    = "not-read"       // a Problem
	CheckMistake   = "mistake"        // a Problem that is a Mistake
	CheckEmpty     = "nothing-judged" // there is no result at all
	CheckLoosened  = "loosened-gate"  // the config file asks less than the baseline's run did

	CheckUnrendered   = "not-rendered"     // something deploys manifests that were not seen
	CheckOperatorPods = "operator-pods"    // an operator makes its pods, or may
	CheckSidecar      = "injected-sidecar" // a webhook adds containers
	CheckUnknownGrant = "unknown-grant"    // a ShippedGrant with a Doubt
	CheckDefinedTwice = "defined-twice"    // two objects of one name grant differently
	CheckNoTagChosen  = "no-tag-chosen"    // a pre-flight check judged nothing of a repository
)

// RuleDerivedImage has no verdict, and yet leaves the gate incomplete: what was judged is not what would be deployed.
const RuleDerivedImage = "derived-image"

// RuleImageUnread is the finding for an image that was not read whole.
const RuleImageUnread = "image-unread"

// RuleInvalidPod is the finding for a Problem that is a Mistake, and that the gate objects to as that.
const RuleInvalidPod = "invalid-pod"

// Objection is one thing that keeps the gate from passing, unless it is excused.
type Objection struct {
	Check   string `json:"check"`             // a rule's id, or one of the gate's own checks
	Subject string `json:"subject,omitempty"` // a workload, a grant or a file
	Message string `json:"message"`
	Source  Source `json:"source,omitzero"`
	Effect  Status `json:"effect"`           // what it makes of the gate, unless it is excused
	Settle  string `json:"settle,omitempty"` // what to do about it
	Waive   string `json:"waive,omitempty"`  // an item for a config file's waivers that would excuse it
	Terms   int    `json:"terms,omitempty"`  // see Gate.TermsAt
	Provenance

	Result  *int `json:"result,omitempty"`  // an index into the report's results
	Finding *int `json:"finding,omitempty"` // an index into that result's findings
	// Fingerprint stays the same while lines move.
	Fingerprint string `json:"fingerprint"`

	Waiver     *int `json:"waiver,omitempty"`     // an index into the gate's waivers, if one excuses it
	InBaseline bool `json:"inBaseline,omitempty"` // it is excused as no worse than before
}

// Stands reports whether nothing excuses the objection.
func (o *Objection) Stands() bool { return o.Waiver == nil && !o.InBaseline }

// Waiver excuses some objections until a date. In what it names, * stands for any text.
type Waiver struct {
	Workload  string `json:"workload,omitempty"` // KIND/NAME
	Image     string `json:"image,omitempty"`
	Grant     string `json:"grant,omitempty"` // KIND/NAME of a binding or an SCC
	File      string `json:"file,omitempty"`  // one that is not judged, or has a mistake
	Namespace string `json:"namespace,omitempty"`

	Rules     []string  `json:"rules,omitempty"`
	Privilege Privilege `json:"privilege,omitempty"` // the highest that it allows

	Reason   string `json:"reason"`
	Approver string `json:"approver,omitempty"`
	Ticket   string `json:"ticket,omitempty"`
	Expires  string `json:"expires"` // its last day in UTC, as YYYY-MM-DD
	Source   Source `json:"source,omitzero"`

	Terms int         `json:"terms,omitempty"` // see Gate.TermsAt
	State WaiverState `json:"state"`
	New   bool        `json:"new,omitempty"` // the baseline's run did not have it
}

// WaiverState is what came of a waiver in one run.
type WaiverState string

// The states of a waiver.
const (
	Applied WaiverState = "applied"
	Expired WaiverState = "expired"
	Unused  WaiverState = "unused" // it is in force, and had nothing to excuse
)

// Baseline is the earlier run that the gate compared with.
type Baseline struct {
	File   string   `json:"file"`
	Gone   []string `json:"gone,omitempty"`   // workloads that it judged, and this run did not
	Mended []string `json:"mended,omitempty"` // workloads that now run, or have less privilege
	New    []string `json:"new,omitempty"`    // workloads that no longer run, are new and do not, or have more privilege
}

// Config is what a config file did to a run.
type Config struct {
	File  string   `json:"file"`
	Flags []string `json:"flags,omitempty"` // those that it set; lists are named without their values
}
