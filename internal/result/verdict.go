package result

import "slices"

// Verdict is the answer to "will it run?".
type Verdict string

// The verdicts.
const (
	Rejected Verdict = "rejected" // no usable SCC, or Pod Security, admits the pod
	Fails    Verdict = "fails"    // admitted, with definite evidence that it will not work
	AtRisk   Verdict = "at-risk"  // admitted, with a concrete doubt that reading cannot settle
	Unknown  Verdict = "unknown"  // admitted, but something could not be read
	Admitted Verdict = "admitted" // admitted; images were left out
	Ready    Verdict = "ready"    // admitted, and nothing that it is known or likely to do is denied
)

// Verdicts lists them worst first.
var Verdicts = []Verdict{Rejected, Fails, AtRisk, Unknown, Admitted, Ready}

// Rank is the verdict's place in Verdicts: lower is worse.
func (v Verdict) Rank() int { return slices.Index(Verdicts, v) }

// Blocks reports whether the verdict says that the workload will not run.
func (v Verdict) Blocks() bool { return v == Rejected || v == Fails }

// Basis says how far a verdict can be trusted.
type Basis string

// The bases, weakest first.
const (
	OnAdmission   Basis = "admission"   // no image was looked at
	OnPermissions Basis = "permissions" // there is a blind spot, such as an opaque program
	Traced        Basis = "traced"      // start-up was followed to its end, with no blind spot
	Observed      Basis = "observed"    // it was run
)

// Privilege is what a pod gets, or asks for.
type Privilege string

// The levels of privilege.
const (
	Restricted Privilege = "restricted"
	NonRoot    Privilege = "nonroot"
	Root       Privilege = "root"
	Host       Privilege = "host"
	Privileged Privilege = "privileged"
)

// Privileges lists them lowest first.
var Privileges = []Privilege{Restricted, NonRoot, Root, Host, Privileged}

// Rank is the level's place in Privileges: higher allows more.
func (p Privilege) Rank() int { return slices.Index(Privileges, p) }

// Severity is the weight of a finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the workload is rejected, or fails
	Warning Severity = "warning" // it is at risk, or unknown
	Info    Severity = "info"    // worth knowing, and no bar to running
)

// Severity is the weight of a finding that leads to the verdict.
func (v Verdict) Severity() Severity {
	switch v {
	case Rejected, Fails:
		return Error
	case AtRisk, Unknown:
		return Warning
	}
	return Info
}
