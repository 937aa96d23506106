package imagescan

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Stat describes the entry that a path leads to, following links, whether or not
// the container could reach it. For a missing entry, the File still has its Path.
func (v *View) Stat(name string) (model.File, error) {
	found, err := v.process.Files().Resolve(v.process.Abs(name), tree.Lookup{})
	if err != nil {
		return model.File{Path: found.Path}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return v.process.Describe(proc.Entry{Path: found.Path, Node: found.Node}), nil
}

// ReadFile returns a text file's content, or ErrNoContent if that is not known.
func (v *View) ReadFile(name string) ([]byte, error) {
	found, err := v.process.Files().Resolve(v.process.Abs(name), tree.Lookup{})
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	content, err := found.Node.Read()
	return slices.Clone(content), err
}

// LookPath describes the file that a command's name leads to.
func (v *View) LookPath(name string) (model.File, error) {
	found, err := v.process.LookPath(name)
	if err != nil {
		return model.File{}, &fs.PathError{Op: "exec", Path: name, Err: err}
	}
	return v.Stat(found)
}

// Check returns the fault that the container meets if it tries what a run
// showed it to need. It leaves the view as it is.
func (v *View) Check(need model.Need) (model.Fault, bool) {
	name := need.Path
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = path.Join(v.process.Getenv("HOME"), rest)
	}
	denial := proc.Cause(v.attempt(need, name))
	if denial == nil {
		return model.Fault{}, false
	}
	fault := denial.Fault
	fault.Actor, fault.Log, fault.Doubt, fault.Directory = need.Actor, need.Log, need.Doubt, need.Directory
	fault.Logged = need.Log != ""
	if fault.Steps = nil; need.Step != (model.Step{}) {
		fault.Steps = []model.Step{need.Step}
	}
	return fault, true
}

func (v *View) attempt(need model.Need, name string) error {
	p := v.process
	lacking := func(capability string) bool { return !p.Can(capability) }
	refusal := model.Fault{Kind: need.Kind, Action: need.Action, Path: name, Capabilities: need.Capabilities}
	switch need.Kind {
	case model.FaultWrite:
		return v.write(name, need.Directory)
	case model.FaultRead:
		return p.Access(name, model.Read)
	case model.FaultExecute, model.FaultWorkingDir:
		return p.Access(name, model.Execute)
	case model.FaultBind:
		return p.Bind(need.Port)
	case model.FaultNoAccount:
		_, err := p.LookupSelf()
		return err
	case model.FaultFileCapability:
		file, _ := v.Stat(name) // a missing file has no capability
		if refusal.Capabilities = file.Capabilities; slices.ContainsFunc(file.Capabilities, v.outOfBounds) {
			return p.Deny(refusal)
		}
	case model.FaultNotOwner:
		if file, err := v.Stat(name); err == nil && file.UID != int64(p.UID()) && lacking("FOWNER") {
			return p.Deny(refusal)
		}
	case model.FaultUserCheck, model.FaultAccounts:
		if int64(p.UID()) != need.UID {
			return p.Deny(refusal)
		}
	default:
		if slices.ContainsFunc(need.Capabilities, lacking) {
			return p.Deny(refusal)
		}
	}
	return nil
}

func (v *View) outOfBounds(capability string) bool { return !slices.Contains(v.bounding, capability) }

// write is the check on making or changing an entry, and any missing parent.
func (v *View) write(name string, directory bool) error {
	switch file, err := v.Stat(name); {
	case err != nil:
		return v.process.CouldCreate(name)
	case file.Type == model.Directory:
		return v.process.CreateIn(name)
	case directory:
		return nil
	}
	return v.process.Access(name, model.Write)
}
