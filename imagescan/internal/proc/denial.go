package proc

import (
	"cmp"
	"errors"
	"hash/maphash"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// The errors of a call that is not denied. Test for them with errors.Is.
var (
	ErrUnknown  = tree.ErrUnknown
	ErrNotExist = tree.ErrNotExist
	ErrNotDir   = tree.ErrNotDir
	ErrExist    = errors.New("file exists")
	ErrIsDir    = errors.New("is a directory")
	ErrNotEmpty = errors.New("directory not empty")
	ErrBusy     = errors.New("device or resource busy")
)

// Denial is a call that this identity may not make.
type Denial struct {
	Fault model.Fault
	Key   uint64 // the same in every run, and what is waived in the next
	// Indirect marks a denial that was tolerated, and made a later step fail.
	Indirect bool
	// Guess is the question whose answer made the program give up, if one did.
	Guess uint64
	Exit  OwnExit // for a Fault with no Kind
}

// Indirectly returns the denial as the cause of a later failure.
func (d *Denial) Indirectly() *Denial {
	indirect := *d
	indirect.Indirect = true
	return &indirect
}

// Error gives the C library's words for the denial.
func (d *Denial) Error() string { return d.Fault.Kind.Definition().Errno.Text() }

// Denied reports whether err is a denial.
func Denied(err error) bool {
	_, ok := errors.AsType[*Denial](err)
	return ok
}

// pathError is any other failure of a call.
type pathError struct {
	path  string
	err   error
	cause *Denial // the denial that explains it, if any
	why   string  // for ErrUnknown: what was not read, if that is the reason
}

func (e *pathError) Error() string { return e.err.Error() }
func (e *pathError) Unwrap() error { return e.err }

// Cause returns the denial that err is or follows from, or nil.
func Cause(err error) *Denial {
	if e, ok := errors.AsType[*pathError](err); ok {
		return e.cause
	}
	denial, _ := errors.AsType[*Denial](err)
	return denial
}

// Deny is a refusal that no call here stands for, such as a program's own check
// of who owns its data. It fills in Actor and Steps, and from Path also Blocker
// and Volume. It returns nil if the refusal is waived in this run.
func (p *Process) Deny(fault model.Fault) error {
	if fault.Blocker == nil && fault.Path != "" {
		if found, err := p.run.Files.Resolve(p.Abs(fault.Path), tree.Lookup{}); err == nil {
			fault.Path, fault.Blocker = found.Path, p.describe(found.Path, found.Node)
		}
	}
	denial := p.denial(fault)
	if p.run.waives(denial) {
		return nil
	}
	return denial
}

func (p *Process) denial(fault model.Fault) *Denial {
	fault.Actor = cmp.Or(fault.Actor, p.Name())
	fault.Steps = p.frame.steps()
	subject := fault.Action
	if fault.Blocker != nil {
		fault.Volume, subject = p.VolumeAt(fault.Blocker.Path), fault.Blocker.Path
	}
	if fault.Kind.Definition().OncePerStep {
		subject = fault.Volume
	}
	type key struct {
		site    uint64
		kind    model.FaultKind
		subject string
	}
	return &Denial{Fault: fault, Key: maphash.Comparable(seed, key{p.frame.site, fault.Kind, subject})}
}

func (p *Process) describe(at string, node *tree.Node) *model.File {
	file := node.File(at)
	file.Owner = p.run.machine.accounts.Owner(node.UID, node.GID)
	if file.UnknownOwner && node.Doubt == tree.BuildersDiffer {
		file.Owner += " (with BuildKit)"
	} else if node.Unsettled && !node.OwnerSet {
		file.Owner = "an installed account's"
	}
	return &file
}
