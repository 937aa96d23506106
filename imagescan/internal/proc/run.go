package proc

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/redact/secret"
)

// The bounds on reading one container.
const (
	maxSteps      = 200_000   // statements and commands in one run
	maxTotalSteps = 1_500_000 // and in all runs together
	maxDepth      = 200       // nested functions, scripts and programs
	maxPaths      = 256       // sets of answers that are tried
	maxFaults     = 48
	bytesPerStep  = 512
)

// run is one pass through start-up, with one set of answers and of waivers.
type run struct {
	machine *Machine
	files   *tree.Tree
	flipped map[uint64]bool      // the questions that get the less likely answer
	waived  map[uint64][]*Denial // the denials that ended earlier runs

	asked   []question
	guesses int                // answers given, repeats included
	guess   uint64             // the last question that was answered
	met     []met              // in order
	refused map[string]*Denial // by the path that could not be written
	missed  []string           // the paths that a test did not find, in order
	seeded  []string           // those of them that were then made as directories, and set up
	lost    []*Denial          // what stopped servers that nothing waits for
	spurned []*Denial          // and servers whose failure a script dealt with
	ignored []*Denial          // what stopped other commands that nothing looks at
	handled []*Denial          // and those whose failure a script looked at
	steps   int
	pauses  int
	bytes   int // of work that does not yet make a step

	blindSpots   []model.BlindSpot
	lostWrites   []lostWrite
	harmless     []model.Fault // the unchecked ones among them that nothing misses
	stoppedEarly *Denial
	asOthers     []*run

	applications int         // how many have been started
	programCreds credentials // of the last one

	started, serving, outlived, unknownWrites, probing, gaveUp bool
	afterwards                                                 func() // for the last application alone
	program, lastMessage                                       string
}

// question is a branch that reading cannot decide.
type question struct {
	key  uint64
	step model.Step
}

// met is a fault that a run came upon.
type met struct {
	fault model.Fault
	key   uint64
	asked int // how many questions came before it
}

func (m *Machine) newRun(flipped map[uint64]bool, waived map[uint64][]*Denial) *run {
	return &run{machine: m, files: m.files.Fork(), flipped: flipped, waived: waived, programCreds: m.creds, refused: map[string]*Denial{}}
}

func (r *run) process() *Process {
	m := r.machine
	log := &Stream{write: func(text string) {
		if lines := strings.Split(strings.TrimSpace(text), "\n"); KnownPrefix(lines[len(lines)-1]) != "" {
			r.lastMessage = lines[len(lines)-1]
		}
	}}
	return &Process{
		Exe: Executable{Name: runtimeName}, Stdout: log, Stderr: log, Umask: 0o022,
		run: r, creds: m.creds, env: m.env, dir: m.dir, status: new(Status), guessing: m.guessing,
		frame: (*frame)(nil).push(model.Step{Text: commandLine(m.argv)}),
	}
}

// commandLine spells the container's command on one short line.
func commandLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \n;") {
			words[i] = "'" + strings.Join(strings.Fields(word), " ") + "'"
		}
	}
	return secret.Shorten(strings.Join(words, " "), 120)
}

func (r *run) waives(denial *Denial) bool {
	earlier, ok := r.waived[denial.key]
	if ok && !slices.ContainsFunc(r.met, func(m met) bool { return m.key == denial.key }) {
		for _, d := range earlier {
			r.met = append(r.met, met{d.Fault, d.key, len(r.asked)})
		}
	}
	return ok
}

// risk records a fault that does not end the run.
func (r *run) risk(fault model.Fault, note Note) {
	if fault.Doubt == "" {
		fault.Doubt, fault.BlindSpot = note.Doubt, note.BlindSpot
	}
	if len(r.met) < 4*maxFaults {
		r.met = append(r.met, met{fault: fault, asked: len(r.asked)})
	}
}

func (r *run) spend(steps int) bool {
	r.steps += steps
	if r.steps > maxSteps && !r.hasBlindSpot(model.BlindLimit) {
		r.blind(model.BlindLimit, fmt.Sprintf("start-up takes more than %d steps, and was not followed to its end", maxSteps))
	}
	return r.steps <= maxSteps
}

// Spend counts one step, and reports whether the bounds allow it. Once it has
// returned false, a Program should return.
func (p *Process) Spend() bool {
	if p.frame.depth > maxDepth {
		p.Blind(model.BlindLimit, "start-up nests too deeply, and was not followed to its end")
		p.run.steps = maxSteps
	}
	return p.run.spend(1)
}

// Either answers a question that reading cannot. It gives the likely answer, and
// in another run the other one. Questions with the same subject get the same
// answer; one with no subject is told apart by the step that asks it.
func (p *Process) Either(subject string, likely bool) bool {
	r := p.run
	key := p.frame.site
	if subject != "" {
		key = maphash.String(seed, subject)
	}
	r.guesses, r.guess = r.guesses+1, key
	if !slices.ContainsFunc(r.asked, func(q question) bool { return q.key == key }) {
		steps := p.frame.steps()
		q := question{key: key}
		if len(steps) > 0 {
			q.step = steps[len(steps)-1]
		}
		r.asked = append(r.asked, q)
	}
	return likely != r.flipped[key]
}

// Guesses counts the calls of Either so far, so that a loop can tell whether it rests on one.
func (p *Process) Guesses() int { return p.run.guesses }

// Pause says that the process waits for time to pass.
func (p *Process) Pause() { p.run.pauses++ }

// Pauses counts the calls of Pause so far, so that a loop can tell whether it is waiting.
func (p *Process) Pauses() int { return p.run.pauses }

// SpendOn is Spend for work on that many bytes.
func (p *Process) SpendOn(size int) bool {
	r := p.run
	steps := (r.bytes + size) / bytesPerStep
	r.bytes = (r.bytes + size) % bytesPerStep
	return r.spend(steps)
}
