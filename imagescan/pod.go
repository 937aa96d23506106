package imagescan

import (
	"io/fs"
	"path"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/internal/kernel"
	"github.com/sccfit/sccfit/imagescan/internal/proc"
	"github.com/sccfit/sccfit/imagescan/internal/startup"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Pod holds the state of a pod's volumes from one container to the next. It is
// not safe for concurrent use.
type Pod struct {
	volumes kernel.Volumes
	past    past
	owed    []func() // what has yet to be done to volumes, which may never be needed
}

// NewPod returns a pod whose volumes are as the kubelet first sets them up.
func NewPod(volumes []model.Volume) *Pod {
	volumes = slices.Clone(volumes)
	p := &Pod{past: past{}.then(event{Volumes: volumes})}
	p.owed = []func(){func() { p.volumes = kernel.NewVolumes(volumes) }}
	return p
}

// Start predicts what a container is denied when it starts. What it writes to
// volumes stays there for the containers that are started after it.
func (p *Pod) Start(img *Image, process model.Process) model.Trace {
	trace := p.follow(img, process)
	if img.gap != "" { // the base may have the command, or an entrypoint that takes it as an argument
		trace.Faults = slices.DeleteFunc(trace.Faults, func(f model.Fault) bool { return f.Kind == model.FaultNoProgram })
		trace.AddBlindSpot(model.BlindSpot{Kind: model.BlindImage, Reason: img.gap})
	}
	img.addBuildDoubts(&trace, process)
	if trace.Unread != "" {
		p.Skip(process)
	}
	return trace
}

// follow starts a container, unless one that differs in nothing that start-up reads has been started before.
func (p *Pod) follow(img *Image, process model.Process) model.Trace {
	variables, rest := proc.PodVariables(process.Env), process
	rest.Env = nil
	key := p.past.then(event{Image: img.traces.id, Changed: img.changed, Process: &rest})
	known := img.traces.recall(key, variables)
	if known != nil {
		p.owed = []func(){func() { p.volumes = known.volumes.Fork() }}
	} else {
		known = &start{variables: variables, past: key.then(event{Variables: variables})}
		known.trace, known.reads = startup.Follow(img.files, img.config, process, p.settled(), img.profiles)
		known.volumes = p.volumes.Fork()
		img.traces.keep(key, known)
	}
	trace := known.trace
	p.past, trace.Faults = known.past, slices.Clone(trace.Faults)
	return trace
}

// Skip stands for a container whose image was not read: what its writable
// mounts hold is unknown from now on.
func (p *Pod) Skip(process model.Process) {
	p.past = p.past.then(event{Skipped: process.Mounts})
	p.owed = append(p.owed, func() { p.volumes.Forget(process.Mounts) })
}

// Replace stands for the next pod of the same workload. Its claims and foreign
// volumes hold what this one left on those of their names, with its own fsGroup
// applied. Its other volumes are new.
func (p *Pod) Replace(volumes []model.Volume) {
	p.past = p.past.then(event{Volumes: volumes, Replaced: true})
	p.owed = append(p.owed, func() { p.volumes = p.volumes.Next(volumes) })
}

// Files lists what is known to be on a volume now, parents first. The volume's root is "/".
func (p *Pod) Files(volume string) []model.File {
	files := p.settled().Files(volume)
	for i := range files {
		files[i].Path = proc.Show(files[i].Path)
	}
	return files
}

// settled returns the volumes as the containers so far have left them.
func (p *Pod) settled() kernel.Volumes {
	for _, do := range p.owed {
		do()
	}
	p.owed = nil
	return p.volumes
}

// View is a container's file tree, mounts included, before start-up. It is not
// safe for concurrent use.
type View struct {
	process  *proc.Process
	bounding []string
}

// View returns the tree that a container would start with. Its error is one of Identify.
func (p *Pod) View(img *Image, process model.Process) (*View, error) {
	machine, err := proc.NewMachine(img.files, img.config, process, p.settled().Fork(), nil)
	if err != nil {
		return nil, err
	}
	return &View{process: machine.Process(), bounding: process.Capabilities}, nil
}

// ReadDir lists a directory in name order, whether or not the container could.
func (v *View) ReadDir(name string) ([]model.File, error) {
	found, err := v.process.Files().Resolve(path.Join("/", name), tree.Lookup{})
	if err == nil && !found.Node.IsDir() {
		err = tree.ErrNotDir
	}
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	var files []model.File
	for _, child := range found.Node.Names() {
		files = append(files, v.process.Describe(proc.Entry{Path: path.Join(found.Path, child), Node: found.Node.Child(child)}))
	}
	return files, nil
}

// Allowed is what the container may do to a file: nothing, if it is missing or out of reach.
func (v *View) Allowed(name string) model.Access { return v.process.Allowed(path.Join("/", name)) }
