package model

// Trace is what reading predicts for the start of one container.
type Trace struct {
	Identity Identity
	Argv     []string
	Program  string // the program that start-up ends in, such as "nginx"
	// Launches lists the programs that any path through start-up runs, in the order met.
	Launches []Launch
	// ProgramUID and ProgramGID are who that program ends up as, after any switch
	// of user, and so who owns the files that it makes.
	ProgramUID, ProgramGID int64
	// Writes lists, sorted, the paths that start-up is seen to make or change.
	Writes []string

	// BlindSpots is all that was not seen on any path through start-up.
	BlindSpots []BlindSpot
	// Understood is true when start-up was followed to its end, with no blind spot.
	Understood bool
	// Unread is the reason of the first blind spot that prevents a verdict, if any does.
	Unread string

	// Unset lists the variables that a script looked for and did not find, if the process has MoreEnv.
	Unset []string

	// OwnExits counts the errors that would end start-up and that no denial
	// explains, such as a missing password. The trace goes on after each.
	OwnExits int

	// Faults holds every denial that matters, in the order met. The trace goes on
	// after each as though the step had worked. A denial that the script or the
	// program tolerates is left out.
	Faults []Fault

	// Unchecked holds the denied writes that a script does not check, and that are
	// shown to be harmless: a log line, say. Any other such write is a fault.
	Unchecked []Fault
}

// Fault is one thing that a process is denied.
type Fault struct {
	Kind   FaultKind
	Actor  string // who acts: "nginx", "entrypoint.sh"
	Action string // completes "ACTOR cannot ...": "create /run/nginx.pid"

	// Doubt says why reading cannot settle that the denial happens and is fatal.
	// It is empty for a definite failure.
	Doubt string
	// BlindSpot is set when the doubt is only whether start-up makes the call at all.
	BlindSpot BlindSpotKind
	// Consequence is set for a denial that start-up goes on from, and says what is
	// then amiss. That the container starts does not refute such a fault.
	Consequence string

	// NextStart is true for a fault of the next pod, on the claims that the first one has filled.
	NextStart bool

	Steps []Step // how start-up gets here, outermost first; the last step is the one that acts
	Log   string // the error that the container's log would show, where its wording is known
	// Logged is true if Log is no prediction: a container has printed that line.
	Logged bool

	Path    string // what is acted on, with links resolved as far as they exist
	Blocker *File  // the entry that refuses: Path itself, or a directory above it
	Missing Access // what this identity lacks on Blocker
	Volume  string // the volume that Blocker is on; empty for the image's own files
	Use     Use    // what a written Path is for

	// Variable names one that, if it were set, would give another Path or Port.
	Variable string

	// Directory is true when a written Path is, or is to be created as, a directory.
	Directory bool
	// Marker is true when start-up tested for a written Path and did not find it.
	// Making it beforehand would change what start-up does.
	Marker bool

	Port         int
	Capabilities []string // those that would allow it, without "CAP_"

	// Repairs are fixes that only knowledge of the script or program can offer,
	// best first. Those that follow from the fields above are not listed.
	Repairs []Repair
}

// EndsStartUp reports whether a container that meets the fault does not start,
// so that a run which starts refutes it.
func (f Fault) EndsStartUp() bool { return f.Consequence == "" && (f.Doubt == "" || f.BlindSpot != "") }

// Use says what a written path is for, which decides the fitting fix.
type Use string

// The uses of a path. The zero Use means that it is not known.
const (
	UseScratch Use = "scratch" // caches, PID files, sockets, logs: nothing is lost with the pod
	UseData    Use = "data"    // meant to last
	UseHome    Use = "home"    // found through HOME, so another HOME moves it
)

// Step is a line of a script or of a configuration file, or the command itself.
type Step struct {
	File string `json:"file,omitempty"` // a path in the container
	Line int    `json:"line,omitempty"`
	Text string `json:"text"` // as written, never with a variable's value
}

// Repair is a set of changes that clears a fault and leaves the application
// doing all that it did.
type Repair struct {
	Summary string // imperative: "run chown only as root"
	Changes []Change
}
