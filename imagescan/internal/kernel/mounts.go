package kernel

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Namespace is a container's view of files: its image, with all that is mounted on it.
type Namespace struct {
	Files        *tree.Tree
	Mounts       []Mount
	ReadOnlyRoot bool
	// Refused holds the mounts that stop the runtime. They are made all the same, so that start-up can be followed.
	Refused []model.Fault
	volumes Volumes
}

// Mount is a part of the tree that is not the image's.
type Mount struct {
	Path     string // resolved
	Volume   string // empty for what the runtime provides
	source   string // the path within the volume
	written  string // Path, as the pod spells it
	ReadOnly bool
	Foreign  bool
	Claim    bool
}

// MountAt returns the innermost mount that holds a resolved path, or nil.
func (m *Namespace) MountAt(resolved string) *Mount {
	var inner *Mount
	for i := range m.Mounts {
		if at := &m.Mounts[i]; model.Within(resolved, at.Path) && (inner == nil || len(at.Path) >= len(inner.Path)) {
			inner = at
		}
	}
	return inner
}

// ReadOnly reports whether nobody may write to a resolved path.
func (m *Namespace) ReadOnly(resolved string) bool {
	if at := m.MountAt(resolved); at != nil {
		return at.ReadOnly
	}
	return m.ReadOnlyRoot
}

// Resolve follows a path as far as it leads.
func (m *Namespace) Resolve(name string) tree.Found {
	found, _ := m.Files.Resolve(name, tree.Lookup{})
	return found
}

// system holds /dev, /proc and /sys, whose content beyond the usual is unknown.
var system = sync.OnceValue(func() *tree.Tree {
	files := tree.New()
	dir := func(at string, mode model.Mode, unlisted *model.Origin) {
		files.Put(at, tree.Meta{Type: model.Directory, Mode: mode, Unlisted: unlisted})
	}
	link := func(at, target string) { files.Put(at, tree.Meta{Type: model.Symlink, Mode: 0o777, Link: target}) }
	kernel := &model.Origin{Instruction: "the kernel"}
	dir("/dev", 0o755, nil)
	dir("/dev/shm", 0o1777, nil)
	for _, at := range []string{"/sys", "/proc", "/proc/sys", "/proc/1"} {
		dir(at, 0o555, kernel)
	}
	for name := range strings.FieldsSeq("null zero full random urandom tty ptmx stdin stdout stderr termination-log") {
		files.Put("/dev/"+name, tree.Meta{Type: model.Special, Mode: 0o666})
	}
	for fd, name := range map[string]string{"0": "stdin", "1": "stdout", "2": "stderr"} {
		link("/proc/1/fd/"+fd, "/dev/"+name)
	}
	files.Put("/proc/1/status", tree.Meta{Type: model.Regular, Mode: 0o444})
	link("/proc/self", "1")
	link("/dev/fd", "/proc/self/fd")
	return files
})

// MountSystem mounts the SystemDirs for a first process.
func (m *Namespace) MountSystem(first Credentials, privileged bool) {
	for _, at := range SystemDirs {
		m.Files.Graft(at, system(), at)
	}
	m.Files.Update("/proc/1", func(self *tree.Meta) { self.UID, self.GID = first.UID, first.GID })
	m.Mounts = append(m.Mounts, Mount{Path: "/dev"}, Mount{Path: "/proc"}, Mount{Path: "/proc/sys", ReadOnly: !privileged}, Mount{Path: "/sys", ReadOnly: !privileged})
}

// SystemDirs are the kernel's own.
var SystemDirs = []string{"/dev", "/proc", "/sys"}

// MakeDir creates a directory as the runtime does, unless it is there.
func (m *Namespace) MakeDir(name string, uid, gid uint32) {
	found := m.Resolve(name)
	if found.Node != nil {
		return
	}
	meta := tree.Meta{Type: model.Directory, Mode: 0o755, UID: uid, GID: gid}
	unknown := found.Dir.MayHold(found.FirstMissing())
	for at := found.Path; at != found.DirPath && model.Within(at, found.DirPath); at = path.Dir(at) {
		made := meta
		if unknown {
			made = found.OrUnseen(at, meta)
		}
		if unknown && uid > tree.HighestPackagedID { // an owner that is not known is taken for a packaged one
			made.Forget()
		}
		m.Files.Put(at, made)
	}
}

// Unnamed stands for a file that a look-up could not find in a ConfigMap or a Secret that
// was not read. Whatever its name, its owner and mode are known. It is nil for any other look-up.
func (m *Namespace) Unnamed(found tree.Found) *tree.Node {
	at := m.MountAt(found.Path)
	if at == nil || at.Volume == "" || found.Node != nil || found.Dir == nil || found.Dir.Unlisted == nil {
		return nil
	}
	return m.volumes.get(at.Volume).unnamed
}

// Keep copies what a process left on the writable mounts back to the volumes.
// unlisted, if it is not nil, says that it may have left more.
func (m *Namespace) Keep(files *tree.Tree, unlisted *model.Origin) {
	left := files.Fork()
	for _, at := range slices.Backward(m.Mounts) {
		if at.Volume != "" && !at.ReadOnly {
			if unlisted != nil {
				left.Update(at.Path, func(meta *tree.Meta) { meta.Unlisted = cmp.Or(meta.Unlisted, unlisted) })
			}
			v := m.volumes.get(at.Volume)
			v.files.Graft(at.source, left, at.Path)
			v.used = true
		}
		left.Remove(at.Path)
	}
}
