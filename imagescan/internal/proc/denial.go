package proc

import (
	"cmp"
	"errors"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"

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
	key   uint64 // what is waived in the next run
	// remote marks a denial that was tolerated, and made a later step fail.
	remote bool
	// guess is the question whose answer made the program give up, if one did.
	guess uint64
	exit  ownExit
}

// Error gives the C library's words for the denial.
func (d *Denial) Error() string { return d.Fault.Kind.Definition().Errno.Text() }

// Remote returns the denial as the cause of a later failure.
func (d *Denial) Remote() *Denial {
	remote := *d
	remote.remote = true
	return &remote
}

// IsRemote reports whether the denial was tolerated where it happened.
func (d *Denial) IsRemote() bool { return d.remote }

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
		if found, err := p.run.files.Resolve(p.Abs(fault.Path), tree.Lookup{}); err == nil {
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
	return &Denial{Fault: fault, key: maphash.Comparable(seed, key{p.frame.site, fault.Kind, subject})}
}

func (p *Process) describe(at string, node *tree.Node) *model.File {
	file := node.File(at)
	file.Owner = p.run.machine.accounts.Owner(node.UID, node.GID)
	if node.Unsettled && !node.OwnerSet {
		file.Owner = "an installed account's"
	}
	return &file
}

// Note is what a program knows of a call that it needs. Every field is optional.
type Note struct {
	Step   model.Step // the directive that asks for the call
	Action string     // replaces the call's own words
	Use    model.Use
	// Log is the program's error message, in which {path} stands for the path and
	// {error} for the C library's words, such as "Permission denied".
	Log string
	// Doubt makes a denial a risk, and lets the program go on.
	Doubt     string
	BlindSpot model.BlindSpotKind // as in model.Fault
	Repairs   []model.Repair
	Variable  string // as in model.Fault
}

// Need says that the program fails unless the call that returned err was done,
// and reports whether it was. After false, the program may return or go on; the
// next run gets further either way.
func (p *Process) Need(err error, notes ...Note) bool {
	if err == nil {
		return true
	}
	var note Note
	if len(notes) > 0 {
		note = notes[0]
	}
	if errors.Is(err, ErrUnknown) {
		p.unknown(err)
		return false
	}
	cause := Cause(err)
	if cause != nil && !cause.remote {
		cause = p.annotate(cause, note)
	}
	switch {
	case note.Doubt == "":
		p.Exit(1)
		p.blame(cause)
	case cause != nil:
		p.run.risk(cause.Fault, note)
	}
	return false
}

func (p *Process) annotate(cause *Denial, note Note) *Denial {
	denial := *cause
	fault := &denial.Fault
	if note.Step != (model.Step{}) {
		fault.Steps = append(slices.Clip(fault.Steps), note.Step)
	}
	fault.Action = cmp.Or(note.Action, fault.Action)
	fault.Use, fault.Variable = cmp.Or(note.Use, fault.Use), note.Variable
	if p.Exe.Assumed && fault.Use == model.UseData && note.Step == (model.Step{}) && !p.wasTold(fault.Path) {
		fault.Doubt = cmp.Or(fault.Doubt, "the package that "+p.Name()+" comes from may have another place compiled in")
	}
	fault.Repairs = append(slices.Clip(fault.Repairs), note.Repairs...)
	if note.Log != "" {
		fault.Log = strings.ReplaceAll(strings.ReplaceAll(note.Log, "{error}", denial.Error()), "{path}", fault.Path)
	}
	// A directive that the script was not allowed to change is not to blame.
	if n := len(fault.Steps); n > 0 && fault.Steps[n-1].File != "" && note.Doubt == "" {
		if edit := p.run.refused[fault.Steps[n-1].File]; edit != nil && edit.key != denial.key {
			return edit
		}
	}
	return &denial
}

// wasTold reports whether an argument or a variable names a path, or a directory above it.
func (p *Process) wasTold(resolved string) bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(p.Args), maps.Values(p.env)), func(text string) bool {
		name := text[strings.IndexByte(text, '=')+1:]
		return len(name) > 1 && model.Within(resolved, path.Clean(p.Abs(name)))
	})
}

func (p *Process) blame(cause *Denial) {
	if cause != nil && len(p.status.Causes) < maxFaults {
		p.status.Causes = append(p.status.Causes, cause)
	}
}

// Consider says that the program's answer rests on err, as that of test -w does,
// though the program itself does not fail of it.
func (p *Process) Consider(err error) { p.blame(Cause(err)) }

// Adopt makes a child's failure the program's own, and reports whether the child succeeded.
func (p *Process) Adopt(child Status) bool {
	p.status.Server = p.status.Server || child.Server
	p.status.Personal = p.status.Personal || child.Personal
	if !child.Failed() {
		return true
	}
	p.Exit(child.Code)
	for _, cause := range child.Causes {
		p.blame(cause)
	}
	return false
}

// Risk reports what made a child fail as a risk, for a program that outlives it.
func (p *Process) Risk(child Status, note Note) {
	if child.Failed() {
		for _, cause := range child.Causes {
			p.run.risk(cause.Fault, note)
		}
	}
}

// Ignore says that nothing looks at a child's status. If the child is a server
// that failed, that is a fault all the same: definite if no other server runs.
func (p *Process) Ignore(child Status) {
	switch {
	case !child.Failed():
	case child.Server:
		p.run.lost = append(p.run.lost, child.Causes...)
	default:
		p.run.ignored = addOnce(p.run.ignored, child.Causes)
	}
}

// addOnce adds the denials that a list does not hold yet, so that a loop does not fill it.
func addOnce(list, denials []*Denial) []*Denial {
	for _, denial := range denials {
		if !slices.ContainsFunc(list, func(d *Denial) bool { return d.key == denial.key }) {
			list = append(list, denial)
		}
	}
	return list
}

// Handle says that a script looks at a child's status. If the child is a server
// that failed, that is a fault all the same, unless another server runs.
func (p *Process) Handle(child Status) {
	switch {
	case !child.Failed():
	case child.Server && len(p.run.spurned) < maxFaults:
		p.run.spurned = append(p.run.spurned, child.Causes...)
	case !child.Server:
		p.run.handled = addOnce(p.run.handled, child.Causes)
	}
}

// useOf guesses what a path is for from how it was spelled and where it is.
func (p *Process) useOf(name, resolved string) model.Use {
	home := p.Getenv("HOME")
	if home != "" && strings.HasPrefix(name, home+"/") || home == "/" && strings.HasPrefix(name, "/.") {
		return model.UseHome
	}
	if model.IsScratch(resolved) {
		return model.UseScratch
	}
	return ""
}
