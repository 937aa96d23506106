package result

import (
	"fmt"
	"path"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

// Trial is what came of really running a workload's pod.
type Trial struct {
	Engine string `json:"engine"` // "podman 4.3.1, rootless"
	Runs   []Run  `json:"runs"`   // in the order of the containers
	// BlindSpots is what the runs did not show.
	BlindSpots []BlindSpot `json:"blindSpots,omitempty"`
	// Differences says what could not be imitated, and what was done instead.
	Differences []string `json:"differences,omitempty"`
}

// Run is one container, run as the identity that admission gave it.
type Run struct {
	Container string `json:"container"`
	Ending
	// Control is the same container as its own user, with the engine's defaults.
	Control *Ending `json:"control,omitempty"`
	// SecondStart is the container as admitted again, on the volumes that the first start filled.
	SecondStart *Ending `json:"secondStart,omitempty"`
}

// Ending is how far a container got.
type Ending struct {
	Outcome Outcome  `json:"outcome"`
	Detail  string   `json:"detail"`         // "listens on port 8080"
	User    string   `json:"user,omitempty"` // as whom it really ran: "1000190000:0"
	Log     []string `json:"log,omitempty"`  // the telling lines

	Answers []Answer `json:"answers,omitempty"`
	Denials []Denial `json:"denials,omitempty"` // from the trace, without those that its own user meets too
}

// Answer is what came of a request or a command.
type Answer struct {
	To     string `json:"to"`     // "PUT /avatars/7"
	Detail string `json:"detail"` // "status 500"
	Served bool   `json:"served"`
}

// Denial is a system call that the kernel refused.
type Denial struct {
	Program string `json:"program,omitempty"`
	Call    string `json:"call"`
	Path    string `json:"path,omitempty"`
	Port    int    `json:"port,omitempty"`
	Error   string `json:"error"`            // "EACCES"
	During  string `json:"during,omitempty"` // the request or command; empty for start-up
	// Effect is empty where the run does not show it.
	Effect Effect `json:"effect,omitempty"`
}

// Effect is what came of a Denial.
type Effect string

// The effects.
const (
	Fatal    Effect = "fatal"    // the container, or a request, failed for it
	Lost     Effect = "lost"     // it went on, without work that its own user does
	Harmless Effect = "harmless" // it was a probe, or had a fallback, or nothing missed it
)

// String gives "node: openat /app/7.svg: EACCES, during PUT /avatars/7".
func (d Denial) String() string {
	text := strings.TrimSpace(d.Call + " " + d.Path)
	if d.Port != 0 {
		text = fmt.Sprint(d.Call, " port ", d.Port)
	}
	if text += ": " + d.Error; d.Program != "" {
		text = path.Base(d.Program) + ": " + text
	}
	if d.During != "" {
		text += ", during " + d.During
	}
	return text
}

// Notes are the lines that a report shows under an ending: each answer, and each denial that is not known to be harmless.
func (e Ending) Notes() []string {
	var notes []string
	for _, answer := range e.Answers {
		notes = append(notes, answer.To+": "+answer.Detail)
	}
	for _, denial := range e.Denials {
		if denial.Effect != Harmless {
			notes = append(notes, "denied: "+denial.String())
		}
	}
	return notes
}

// The blind spots of a Trial.
const (
	BlindNoTraffic   model.BlindSpotKind = "no-traffic"      // only start-up was seen, or a request did not get through
	BlindNotTraced   model.BlindSpotKind = "not-traced"      // denials were read from the log, or the trace has a gap
	BlindSecondStart model.BlindSpotKind = "no-second-start" // it was not seen to start on volumes that it had filled
)

// Outcome is the kind of an Ending.
type Outcome string

// The outcomes.
const (
	Started Outcome = "started" // it passed its probe, or listens, and went on running
	Running Outcome = "running" // it went on running, and has no probe or port to say more
	Exited  Outcome = "exited"  // it ended with status 0
	Crashed Outcome = "crashed" // it ended in failure, or could not be started
	Stalled Outcome = "stalled" // time ran out before it was ready
	NotRun  Outcome = "not-run"
)

// Works reports whether the container did all that could be seen of its job.
func (o Outcome) Works() bool { return o == Started || o == Running || o == Exited }
