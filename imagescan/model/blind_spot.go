package model

import "slices"

// BlindSpot is something about a container that was not seen.
type BlindSpot struct {
	Kind   BlindSpotKind `json:"kind"`
	Reason string        `json:"reason"`
	Step   Step          `json:"step,omitzero"` // where start-up meets it, if at one place
}

// BlindSpotKind is the sort of thing that was not seen. Later releases may add kinds.
type BlindSpotKind string

// With one of these, all that was seen still counts.
const (
	BlindProgram   BlindSpotKind = "opaque-program"    // a program, or a part of its work, was not followed
	BlindValue     BlindSpotKind = "unknown-value"     // a path, a port or a setting depends on what no scan can know
	BlindVariables BlindSpotKind = "outside-variables" // variables come from a ConfigMap or Secret that is not in the scan
	BlindExit      BlindSpotKind = "early-exit"        // start-up fails of its own accord
	BlindBranch    BlindSpotKind = "undecided-branch"  // a fault lies on only some of the paths through a script
)

// With one of these, nothing can be promised.
const (
	BlindImage   BlindSpotKind = "unread-image"    // the image, or its base, was not read
	BlindStale   BlindSpotKind = "stale-image"     // the image was not built from its Dockerfile
	BlindBuilder BlindSpotKind = "builder"         // the image depends on which builder makes it, or its own cannot
	BlindFile    BlindSpotKind = "unread-file"     // start-up needs a file, a script or an account that was not read
	BlindStep    BlindSpotKind = "unfollowed-step" // a step that was not followed may write where this identity cannot
	BlindSyntax  BlindSpotKind = "unparsed"        // a script or a configuration file did not parse
	BlindLimit   BlindSpotKind = "limit"           // the analysis reached one of its bounds
)

// PreventsVerdict reports whether a container with such a blind spot cannot be called ready.
func (k BlindSpotKind) PreventsVerdict() bool {
	return !slices.Contains([]BlindSpotKind{BlindProgram, BlindValue, BlindVariables, BlindExit, BlindBranch}, k)
}

// AddBlindSpot puts a blind spot before those that the trace has, and keeps
// Understood and Unread true to the list.
func (t *Trace) AddBlindSpot(spot BlindSpot) {
	same := func(other BlindSpot) bool { return other.Kind == spot.Kind && other.Reason == spot.Reason }
	t.BlindSpots, t.Understood = append([]BlindSpot{spot}, slices.DeleteFunc(slices.Clone(t.BlindSpots), same)...), false
	if spot.Kind.PreventsVerdict() {
		t.Unread = spot.Reason
	}
}
