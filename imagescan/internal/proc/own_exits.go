package proc

import "github.com/sccfit/sccfit/imagescan/model"

// Ending says how a script came to end itself.
type Ending int

// The ways in which a script ends itself.
const (
	Deliberate Ending = iota // it ran exit, after tests of known values
	Incidental               // a command failed, or a variable was missing
	Guessed                  // the last answer of Either led to it, and so was the wrong one
)

// GiveUp is Deny for a failure of the script's own accord. That is no finding,
// unless it turns out to depend on who the process is.
func (p *Process) GiveUp(how Ending) error {
	err := p.Deny(model.Fault{Log: p.LastMessage()})
	if denial := Cause(err); denial != nil {
		denial.Exit = OwnExit{How: how, After: p.run.Program}
		if how == Guessed {
			denial.Guess = p.run.guess
		}
	}
	return err
}

// StopEarly says that a script ends with success because of who the process is.
func (p *Process) StopEarly() {
	p.run.StoppedEarly = p.denial(model.Fault{Log: p.LastMessage()})
}

// OwnExit is an exit that no denial explains.
type OwnExit struct {
	How   Ending
	After string // the application that had run by then, if any
}
