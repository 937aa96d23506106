package model

// Need is something that a program was seen to do, or to be denied, in a real
// run. Unlike a Fault it holds for any identity, so it can be checked again
// against another one, or against a changed image.
type Need struct {
	Kind  FaultKind // FaultWrite stands for FaultReadOnly too
	Actor string
	// Action completes "ACTOR cannot ...", for a need that has no Path or Port.
	Action string

	// Path is absolute, relative to the working directory, or starts with "~/" for HOME.
	Path      string
	Directory bool

	Port         int
	Capabilities []string // those that allow it, without "CAP_"
	UID          int64    // for FaultUserCheck, the user as whom it is known to work

	// These are passed on to the fault. Log is a line that the container has printed.
	Step       Step
	Log, Doubt string
}
