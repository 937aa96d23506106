package facts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/assess/diagnose"
)

// Unexplained is a denial in a log that is no fault of the pod as it was scanned.
type Unexplained struct {
	diagnose.Denial
	Why string
}

// WithDenials returns the pod's inputs with what a container's log says that it was denied.
// Each denial becomes a need, or confirms a fault, so remedies are judged against it too.
func (p *Pod) WithDenials(c *Container, denials []diagnose.Denial) (Inputs, []Unexplained) {
	r := logReader{c: c, Observation: p.Inputs.Observed[c.Name]}
	r.Needs, r.Confirmed = slices.Clone(r.Needs), slices.Clone(r.Confirmed)
	if c.Model != nil {
		r.view, _ = imagescan.NewPod(p.Volumes()).View(c.Model, c.Process) // a finding has the error
	}
	var unexplained []Unexplained
	for _, denial := range denials {
		if why := r.take(denial); why != "" {
			unexplained = append(unexplained, Unexplained{denial, why})
		}
	}
	inputs := p.Inputs
	inputs.Observed = map[string]Observation{}
	maps.Copy(inputs.Observed, p.Inputs.Observed)
	inputs.Observed[c.Name] = r.Observation
	return inputs, unexplained
}

// Predicts returns the fault that a denial in the container's log is, going by the words alone.
func (c *Container) Predicts(denial diagnose.Denial) (model.Fault, bool) {
	i := slices.IndexFunc(c.Faults(), func(fault model.Fault) bool {
		switch {
		case fault.Kind != denial.Kind && fault.Kind != denial.Or && (!denial.ReadOrWrite || fault.Missing == 0 || denial.Path == ""):
			return false
		case fault.Kind == model.FaultBind:
			return denial.Port == 0 || denial.Port == fault.Port
		case denial.Path == "":
			return fault.Doubt == "" || !fault.Kind.FixableWithoutGrant() || !denial.ReadOrWrite && isDatabase(fault.Path)
		}
		return fault.Path == path.Clean(denial.Path) || !path.IsAbs(denial.Path) && strings.HasSuffix(fault.Path, path.Join("/", denial.Path))
	})
	if i < 0 {
		return model.Fault{}, false
	}
	return c.Faults()[i], true
}

func isDatabase(name string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, path.Ext(name))
}

type logReader struct {
	Observation
	c    *Container
	view *imagescan.View
}

// take adds one denial, or says why it is no fault.
func (r *logReader) take(denial diagnose.Denial) (why string) {
	doubt := doubtOf(denial)
	if fault, found := r.c.Predicts(denial); found {
		if fault.Log = denial.Log; doubt == "" || fault.Doubt == "" {
			r.Confirmed = append(r.Confirmed, fault)
		}
		return ""
	}
	if r.view == nil {
		return "its image could not be examined"
	}
	need, why := r.needOf(denial)
	if why != "" {
		return why
	}
	need.Doubt = doubt
	fault, denied := r.view.Check(need)
	if denied && r.c.Trace != nil && slices.ContainsFunc(r.c.Trace.Unchecked, fault.Same) {
		return "its script goes on, and nothing is seen to miss that"
	}
	// The need stands even if it is met now, since a remedy may change the user.
	if r.Needs = append(r.Needs, need); denied || r.c.Trace == nil {
		return ""
	}
	return "nothing that was scanned denies that; the log may be of an earlier build, or a volume's own permissions or SELinux may be the cause"
}

// doubtOf says why a denial may not be what stops a container. One that only a grant can cure has to be the last thing that it says.
func doubtOf(denial diagnose.Denial) string {
	const lastWords = 3
	switch {
	case denial.Doubt != "":
		return denial.Doubt
	case denial.Warning:
		return "it logs this only as a warning"
	case denial.LinesAfter > lastWords && !denial.Kind.FixableWithoutGrant():
		return "it logs this, and goes on"
	}
	return ""
}

func (r *logReader) needOf(denial diagnose.Denial) (need model.Need, why string) {
	need = model.Need{
		Kind: denial.Kind, Actor: denial.Actor, Path: denial.Path, Directory: denial.Directory,
		Port: denial.Port, Capabilities: denial.Capabilities, Log: denial.Log,
	}
	if need.Actor == "" {
		need.Actor = "its program"
		if r.c.Trace != nil {
			need.Actor = cmp.Or(r.c.Trace.Program, need.Actor)
		}
	}
	switch {
	case need.Kind == model.FaultUserCheck || need.Kind == model.FaultAccounts:
		own, _ := r.c.Model.Identify(model.Process{}) // root, if its USER names nobody
		need.Action, need.UID = denial.Action, own.UID
	case need.Kind == model.FaultBind && need.Port == 0:
		if need.Port = r.onlyLowPort(); need.Port == 0 {
			return need, "the line names no port"
		}
	case need.Kind == model.FaultBind, need.Kind == model.FaultNoAccount:
	case need.Path == "" && (need.Kind.FixableWithoutGrant() || need.Kind == model.FaultNotOwner):
		return need, "the line names no path; `fix --verify` traces the call"
	case need.Kind.IsWrite() || need.Kind == model.FaultRead:
		return r.fileNeed(need, denial.ReadOrWrite)
	case need.Kind != model.FaultExecute && need.Kind != model.FaultWorkingDir:
		need.Action = denial.Action
	}
	return need, ""
}

// onlyLowPort returns the port below the floor that the container declares, if there is just one.
func (r *logReader) onlyLowPort() (port int) {
	for _, declared := range r.c.Ports {
		if number := int(declared.ContainerPort); number < r.c.Process.PortFloor && number != port {
			if port != 0 {
				return 0
			}
			port = number
		}
	}
	return port
}

// fileNeed settles whether a path was read or written, by what the identity may do to it.
func (r *logReader) fileNeed(need model.Need, readOrWrite bool) (_ model.Need, why string) {
	file, err := r.view.Stat(need.Path)
	if err == nil && (readOrWrite || need.Kind == model.FaultRead) {
		need.Kind = model.FaultRead
		if _, denied := r.view.Check(need); denied || !readOrWrite {
			return need, ""
		}
	}
	switch {
	case err != nil && need.Kind == model.FaultRead && (!readOrWrite || r.view.Allowed(path.Dir(file.Path)) == 0):
		return need, ""
	case err == nil && file.Type == model.Regular && (model.IsCode(file.Path) || file.Mode&0o111 != 0 && !model.IsScratch(file.Path) && !isDatabase(file.Path)):
		return need, "that file is code, which an error may name for another reason, so a log alone does not open it for writing"
	case err != nil:
		// What is made under another name each time needs the directory that it is made in.
		if dir := model.WithoutRunSpecificNames(file.Path, func(name string) bool { _, err := r.view.Stat(name); return err == nil }); dir != file.Path {
			need.Path, need.Directory = dir, true
		}
		// Where no call is named, a name with no extension is more likely a directory's.
		need.Directory = need.Directory || readOrWrite && path.Ext(file.Path) == ""
	}
	if need.Kind = model.FaultWrite; r.c.Identity != nil {
		if rest, hidden := strings.CutPrefix(path.Clean(need.Path), strings.TrimSuffix(r.c.Identity.Home, "/")+"/."); hidden {
			need.Path = "~/." + rest
		}
	}
	return need, ""
}
