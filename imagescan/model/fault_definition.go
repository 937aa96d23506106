package model

import "cmp"

// FaultDefinition is what rules, log readers and fixes know of one kind of fault.
type FaultDefinition struct {
	Kind FaultKind
	// Use, if set, gives the faults of that use a rule of their own. The rest is as for their Kind.
	Use   Use
	Errno Errno

	Rule                string // its id, which never changes once released
	Summary, Cause, Fix string // its page
	// Evidence says why a container meets the fault, beyond the file that refuses. It may be nil.
	Evidence func(Fault, Process, Identity) string

	// Logs are the ways in which programs report it. A line about a file that matches none is a read or a write.
	Logs []LogLine

	Edit      Edit     // the sort of edit that may clear it, with no grant
	Repairs   []Repair // changes that may clear any fault of the kind
	RootNeeds []string // the capabilities with which root gets past it

	OncePerTarget bool // all the steps that are denied one path or port are one fault
	OncePerStep   bool // all the paths that one step is denied are one fault
}

// LogLine recognises a fault in a line of a log.
type LogLine struct {
	Precedence int    // among lines that fit several kinds, the lowest wins
	Pattern    string // a regular expression that the line must match
	Unless     string // and one that it must not
	Errno      Errno  // that the line must report, in any language's words
	Pathless   bool   // it does not apply to a line that says that a path was refused

	// Action completes "the program cannot ...". In it, {path} or {port} is what the
	// line names, or else Unnamed. With no Unnamed, the line must name one.
	Action, Unnamed string
	Capabilities    []string

	Or    FaultKind // another kind that the line fits as well
	Doubt string    // what else, that is no denial, gives the same line
}

// Edit is a way to clear a fault that is worked out from the fault and the pod.
type Edit int

// The edits. The zero Edit means that there is none.
const (
	OpenForWriting Edit = iota + 1
	OpenForReading
	LowerPortFloor
	SettleFileCapability
)

// Errno is an error number of Linux.
type Errno int

// The errors of denied calls.
const (
	EPERM  Errno = 1
	ENOENT Errno = 2
	EACCES Errno = 13
	EROFS  Errno = 30
)

// Text gives the C library's words.
func (e Errno) Text() string {
	switch e {
	case ENOENT:
		return "No such file or directory"
	case EACCES:
		return "Permission denied"
	case EROFS:
		return "Read-only file system"
	}
	return "Operation not permitted"
}

// Definition returns that of the kind, or the zero one.
func (k FaultKind) Definition() FaultDefinition { return definitionOf(k, "") }

func definitionOf(kind FaultKind, use Use) FaultDefinition {
	for i := range FaultDefinitions {
		if d := &FaultDefinitions[i]; d.Kind == kind && d.Use == use {
			return *d
		}
	}
	return FaultDefinition{}
}

// FixableWithoutGrant reports whether an edit may clear any fault of the kind, whatever program meets it.
func (k FaultKind) FixableWithoutGrant() bool {
	d := k.Definition()
	return d.Edit != 0 || len(d.Repairs) > 0
}

// Rule is the id of the rule that reports the fault.
func (f Fault) Rule() string {
	return cmp.Or(definitionOf(f.Kind, f.Use).Rule, f.Kind.Definition().Rule)
}

// Same reports whether two faults deny the same thing in the same way.
func (f Fault) Same(other Fault) bool {
	return f.sameTarget(other) && (f.Path != "" || f.Port != 0 || f.Action == other.Action)
}

// SameFix reports whether the two are one fault to whoever has to fix them. A mode
// that refuses is fixed once, and most other faults at each step that meets them.
func (f Fault) SameFix(other Fault) bool {
	return f.sameTarget(other) && (f.Missing != 0 || f.Kind.Definition().OncePerTarget || f.LastStep() == other.LastStep())
}

func (f Fault) sameTarget(other Fault) bool {
	return f.Kind == other.Kind && f.Path == other.Path && f.Port == other.Port
}

// LastStep is the step that acts, or the zero Step.
func (f Fault) LastStep() Step {
	if len(f.Steps) == 0 {
		return Step{}
	}
	return f.Steps[len(f.Steps)-1]
}
