package proc

import (
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Run is one pass through start-up, with one set of answers and of waivers.
type Run struct {
	Flipped map[uint64]bool      // the questions that get the less likely answer
	Waived  map[uint64][]*Denial // the denials that ended earlier runs

	Files      *tree.Tree
	Asked      []Question
	Met        []Met // in order
	BlindSpots []model.BlindSpot
	Steps      int

	Missed       []string  // the paths that a test did not find, in order
	Seeded       []string  // those of them that were then made as directories, and set up
	Ignored      []*Denial // what stopped commands that nothing looks at
	Handled      []*Denial // and those whose failure a script looked at
	LostWrites   []LostWrite
	StoppedEarly *Denial
	Ports        []int    // those that are listened on
	Unset        []string // the variables that a script looked for in vain, if more may be set than are known
	GaveUp       bool     // it failed, and no denial is to blame

	Applications int    // how many were started
	Program      string // the last application, or the one that serves
	Args         []string
	Env          map[string]string
	ProgramCreds kernel.Credentials
	Afterwards   func() // what is left to judge of that one

	machine               *Machine
	refused               map[string]*Denial // by the path that could not be written
	failedServers         []*Denial          // what stopped servers that nothing waits for
	handledServerFailures []*Denial          // and servers whose failure a script dealt with
	ifSetUp               []func()
	copies                map[string]string // where cp took each file from
	read                  []string          // the first of the files whose text was read
	tolerated             int               // how often a script went on from a denial
	guess                 uint64            // the last question that was answered
	guesses, pauses       int
	bytes                 int // of work that does not yet make a step
	lastMessage           string

	started, serving, outlived, unknownWrites, probing bool
}

// Met is a fault that a run came upon.
type Met struct {
	Fault model.Fault
	Key   uint64
	Asked int // how many questions came before it
}

// Run follows start-up once, and returns the denials that ended it and are not yet waived.
func (m *Machine) Run(flipped map[uint64]bool, waived map[uint64][]*Denial) (*Run, []*Denial) {
	r := m.newRun(flipped, waived)
	status := r.process().Spawn(m.Argv...)
	fresh := slices.DeleteFunc(slices.Clone(r.fatal(status)), func(d *Denial) bool { return waived[d.Key] != nil })
	r.GaveUp = status.Failed() && len(fresh) == 0 && len(r.failedServers) == 0
	return r, fresh
}

func (m *Machine) newRun(flipped map[uint64]bool, waived map[uint64][]*Denial) *Run {
	return &Run{machine: m, Files: m.Files.Fork(), Flipped: flipped, Waived: waived, ProgramCreds: m.creds, refused: map[string]*Denial{}}
}

// Commit leaves on the pod's volumes what the run wrote there.
func (r *Run) Commit() {
	if r.unknownWrites {
		r.machine.Keep(r.Files, filled)
	} else {
		r.machine.Keep(r.Files, nil)
	}
}

func (r *Run) process() *Process {
	m := r.machine
	log := &Stream{log: true, write: func(text string) {
		if lines := strings.Split(strings.TrimSpace(text), "\n"); KnownPrefix(lines[len(lines)-1]) != "" {
			r.lastMessage = lines[len(lines)-1]
		}
	}}
	return &Process{
		Exe: Executable{Name: RuntimeName}, Stdout: log, Stderr: log, Umask: 0o022,
		run: r, creds: m.creds, env: m.Env, dir: m.dir, status: new(Status), guessing: m.guessing,
		frame: (*frame)(nil).push(model.Step{Text: commandLine(m.Argv)}),
	}
}

func (r *Run) waives(denial *Denial) bool {
	earlier, ok := r.Waived[denial.Key]
	if ok && !slices.ContainsFunc(r.Met, func(m Met) bool { return m.Key == denial.Key }) {
		for _, d := range earlier {
			r.Met = append(r.Met, Met{d.Fault, d.Key, len(r.Asked)})
		}
	}
	return ok
}

// Risk records a fault that does not end the run.
func (r *Run) Risk(fault model.Fault, note Note) {
	if fault.Doubt == "" {
		fault.Doubt, fault.BlindSpot = note.Doubt, note.BlindSpot
	}
	if len(r.Met) < 4*MaxFaults {
		r.Met = append(r.Met, Met{Fault: fault, Asked: len(r.Asked)})
	}
}
