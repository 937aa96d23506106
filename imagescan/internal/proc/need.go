package proc

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/model"
)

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
	if cause != nil && !cause.Indirect {
		cause = p.annotate(cause, note)
	}
	switch {
	case note.Doubt == "":
		p.Exit(1)
		p.blame(cause)
	case cause != nil:
		p.run.Risk(cause.Fault, note)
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
	if p.Exe.Assumed && (fault.Use == model.UseData || p.amongUnseen(fault.Blocker)) && note.Step == (model.Step{}) && !p.wasTold(fault.Path) {
		fault.Doubt = cmp.Or(fault.Doubt, "the package that "+p.Name()+" comes from may have another place compiled in")
	}
	fault.Repairs = append(slices.Clip(fault.Repairs), note.Repairs...)
	if note.Log != "" {
		fault.Log = strings.ReplaceAll(strings.ReplaceAll(note.Log, "{error}", denial.Error()), "{path}", fault.Path)
	}
	// A directive that the script was not allowed to change is not to blame.
	if n := len(fault.Steps); n > 0 && fault.Steps[n-1].File != "" && note.Doubt == "" {
		if edit := p.run.refused[fault.Steps[n-1].File]; edit != nil && edit.Key != denial.Key {
			return edit
		}
	}
	return &denial
}

// wasTold reports whether an argument or a variable names a path, or a directory above it.
func (p *Process) wasTold(resolved string) bool {
	dir := p.dir
	names := func(text string) bool {
		name := text[strings.IndexByte(text, '=')+1:]
		return len(name) > 1 && model.Within(resolved, path.Clean(absoluteIn(dir, name)))
	}
	return slices.ContainsFunc(p.Args, names) ||
		len(p.Variables("above "+strconv.Quote(resolved)+" from "+dir, func(_, value string) bool { return names(value) })) > 0
}

func (p *Process) blame(cause *Denial) {
	if cause != nil && len(p.status.Causes) < MaxFaults {
		p.status.Causes = append(p.status.Causes, cause)
	}
}

// Consider says that the program's answer rests on err, as that of test -w does,
// though the program itself does not fail of it.
func (p *Process) Consider(err error) { p.blame(Cause(err)) }
