package kernel

import (
	"errors"
	"path"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Volumes holds the content of a pod's volumes from one container to the next.
type Volumes map[string]*volume

type volume struct {
	kind  model.VolumeType
	files *tree.Tree
	// unnamed stands for each file of a Projected volume whose name is not known.
	unnamed *tree.Node
	used    bool // a container has had it for writing
}

// NewVolumes sets volumes up as the kubelet does. A claim is taken to be empty,
// as it is at the first start.
func NewVolumes(specs []model.Volume) Volumes {
	volumes := Volumes{}
	for _, spec := range specs {
		volumes[spec.Name] = newVolume(spec)
	}
	return volumes
}

func newVolume(spec model.Volume) *volume {
	files := tree.New()
	origin := &model.Origin{Instruction: "volume " + spec.Name}
	root := tree.Meta{Type: model.Directory, Mode: 0o755, Origin: origin}
	switch spec.Type {
	case model.Scratch:
		root.Mode = 0o777
	case model.Projected, model.Persistent:
		if spec.MoreFiles {
			root.Unlisted = origin
		}
	default:
		root.Unsettled, root.Unlisted = true, origin
	}
	files.Put("/", root)
	for _, file := range spec.Files {
		meta := tree.Meta{Type: model.Regular, Mode: file.Mode, UID: uint32(file.UID), Size: 1, Origin: origin}
		if !file.Unknown {
			meta.Content, meta.Size = tree.Text(file.Content), int64(len(file.Content))
		}
		files.Put(path.Join("/", file.Path), meta)
	}
	v := &volume{kind: spec.Type, files: files}
	v.giveTo(spec.Group)
	if spec.Type == model.Projected && spec.MoreFiles && spec.Mode != 0 {
		v.unnamed = &tree.Node{Meta: tree.Meta{Type: model.Regular, Mode: spec.Mode, Size: 1, Origin: origin}}
		if spec.Group != nil {
			v.unnamed.GID, v.unnamed.Mode = uint32(*spec.Group), v.unnamed.Mode|0o440
		}
	}
	return v
}

// giveTo applies a pod's fsGroup, if it has one.
func (v *volume) giveTo(group *int64) {
	if group == nil {
		return
	}
	bits := model.Mode(0o660)
	if v.kind == model.Projected {
		bits = 0o440
	}
	_ = v.files.Walk("/", func(at string, _ *tree.Node) error {
		v.files.Update(at, func(meta *tree.Meta) {
			meta.GID, meta.Mode = uint32(*group), meta.Mode|bits
			if meta.Type == model.Directory {
				meta.Mode |= model.Setgid | 0o110
			}
		})
		return nil
	})
}

// Fork returns an independent copy.
func (vs Volumes) Fork() Volumes {
	forked := make(Volumes, len(vs))
	for name, v := range vs {
		forked[name] = new(*v)
		forked[name].files = v.files.Fork()
	}
	return forked
}

// Next returns the volumes of the pod that takes this one's place.
func (vs Volumes) Next(specs []model.Volume) Volumes {
	next := NewVolumes(specs)
	for _, spec := range specs {
		if old := vs[spec.Name]; old != nil && old.kind == spec.Type && (old.kind == model.Persistent || old.kind == model.Foreign) {
			next[spec.Name].files = old.files.Fork()
			next[spec.Name].giveTo(spec.Group)
		}
	}
	return next
}

// Files lists the entries of a volume whose owners are known, parents first.
func (vs Volumes) Files(name string) (files []model.File) {
	_ = vs.get(name).files.Walk("/", func(at string, node *tree.Node) error {
		if !node.Unsettled || node.OwnerSet {
			files = append(files, node.File(at))
		}
		return nil
	})
	return files
}

func (vs Volumes) get(name string) *volume {
	if vs[name] == nil {
		vs[name] = newVolume(model.Volume{Name: name, Type: model.Foreign})
	}
	return vs[name]
}

// subPath returns where a subPath is, and whether it is known to be missing. The kubelet then creates
// a directory with the mode of the volume's root. onFile says that it is to be mounted on a file.
func (v *volume) subPath(name string, onFile bool) (at string, missing bool) {
	found, err := v.files.Resolve(path.Join("/", name), tree.Lookup{})
	if err == nil {
		return found.Path, false
	}
	meta, unknown := v.files.Root().Meta, errors.Is(err, tree.ErrUnknown)
	meta.UID = 0
	switch {
	case unknown && v.unnamed != nil:
		meta = v.unnamed.Meta
		meta.Unsettled, meta.OwnerSet, meta.GroupSet, meta.ModeSet = true, true, true, true
	case unknown && (onFile || v.kind == model.Projected || path.Ext(name) != ""):
		meta.Type, meta.Mode, meta.Unlisted, meta.Unsettled = model.Regular, 0o644, nil, true
	}
	v.files.Put(found.Path, meta)
	return found.Path, !unknown
}

// Forget says that a container which was not read may have written to its mounts.
func (vs Volumes) Forget(mounts []model.Mount) {
	for _, m := range mounts {
		v := vs.get(m.Volume)
		if m.ReadOnly || v.kind == model.Projected {
			continue
		}
		origin := &model.Origin{Instruction: "a container that was not read"}
		top, _ := v.subPath(m.SubPath, false)
		_ = v.files.Walk(top, func(at string, node *tree.Node) error {
			if node.IsDir() {
				v.files.Update(at, func(meta *tree.Meta) { meta.Unlisted = origin })
			}
			return nil
		})
	}
}
