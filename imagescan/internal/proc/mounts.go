package proc

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

const tokenDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// mount is a part of the tree that is not the image's.
type mount struct {
	path     string // resolved
	volume   string // empty for what the runtime provides
	source   string // the path within the volume
	readOnly bool
	foreign  bool
	claim    bool
}

// mountAt returns the innermost mount that holds a resolved path, or nil.
func (m *Machine) mountAt(resolved string) *mount {
	var inner *mount
	for i := range m.mounts {
		if at := &m.mounts[i]; model.Within(resolved, at.path) && (inner == nil || len(at.path) >= len(inner.path)) {
			inner = at
		}
	}
	return inner
}

func (m *Machine) readOnly(resolved string) bool {
	if at := m.mountAt(resolved); at != nil {
		return at.readOnly
	}
	return m.readOnlyRoot
}

func (m *Machine) resolve(name string) tree.Found {
	found, _ := m.files.Resolve(name, tree.Lookup{})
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
	link("/proc/self", "1")
	link("/dev/fd", "/proc/self/fd")
	return files
})

func (m *Machine) mountSystem(privileged bool) {
	for _, at := range systemDirs {
		m.files.Graft(at, system(), at)
	}
	m.files.Update("/proc/1", func(self *tree.Meta) { self.UID, self.GID = m.creds.uid, m.creds.gid })
	m.mounts = append(m.mounts, mount{path: "/dev"}, mount{path: "/proc"}, mount{path: "/proc/sys", readOnly: !privileged}, mount{path: "/sys", readOnly: !privileged})
}

var systemDirs = []string{"/dev", "/proc", "/sys"}

// mountPodFiles adds what the kubelet gives every container.
func (m *Machine) mountPodFiles() {
	unknown := tree.Meta{Type: model.Regular, Mode: 0o644, Size: 1, Content: tree.Text(Unknown + "\n")}
	for _, name := range []string{"/etc/hosts", "/etc/hostname", "/etc/resolv.conf"} {
		if etc := m.resolve("/etc"); etc.Node == nil && etc.Dir.Unlisted != nil {
			m.files.Put(etc.Path, tree.Meta{Type: model.Directory, Mode: 0o755, Unsettled: true, Unlisted: etc.Dir.Unlisted})
		}
		at := path.Join(m.resolve("/etc").Path, path.Base(name))
		m.files.Put(at, unknown)
		m.mounts = append(m.mounts, mount{path: at, readOnly: m.readOnlyRoot})
	}
	if found := m.resolve(tokenDir); found.Node == nil && found.Dir.Unlisted == nil && m.mountAt(found.Path) == nil {
		for _, name := range []string{"token", "ca.crt", "namespace", "service-ca.crt"} {
			m.files.Put(found.Path+"/"+name, unknown)
		}
		m.mounts = append(m.mounts, mount{path: found.Path, readOnly: true})
	}
}

// makeDir creates a directory as the runtime does, unless it is there.
func (m *Machine) makeDir(name string, uid, gid uint32) {
	found := m.resolve(name)
	if found.Node != nil {
		return
	}
	meta := tree.Meta{Type: model.Directory, Mode: 0o755, UID: uid, GID: gid}
	if found.Dir.Unlisted != nil {
		meta.Unsettled, meta.Unlisted = true, found.Dir.Unlisted
	}
	for at := found.Path; at != found.DirPath && model.Within(at, found.DirPath); at = path.Dir(at) {
		m.files.Put(at, meta)
	}
}

// mountVolumes mounts outer paths first, as the runtime does.
func (m *Machine) mountVolumes(mounts []model.Mount, volumes Volumes) {
	mounts = slices.Clone(mounts)
	slices.SortStableFunc(mounts, func(a, b model.Mount) int {
		return cmp.Compare(strings.Count(path.Clean(a.Path), "/"), strings.Count(path.Clean(b.Path), "/"))
	})
	for _, want := range mounts {
		v := volumes.get(want.Volume)
		at, source := m.resolve(path.Join("/", want.Path)).Path, v.subPath(want.SubPath)
		m.makeDir(path.Dir(at), 0, 0)
		m.files.Graft(at, v.files, source)
		m.mounts = append(m.mounts, mount{
			path: at, volume: want.Volume, source: source,
			readOnly: want.ReadOnly || v.kind == model.Projected, foreign: v.kind == model.Foreign, claim: v.kind == model.Persistent,
		})
	}
}

// keep copies what a run left on its writable mounts back to the volumes.
func (m *Machine) keep(r *run) {
	left := r.files.Fork()
	for _, at := range slices.Backward(m.mounts) {
		if at.volume == "" {
			continue
		}
		if !at.readOnly {
			if r.unknownWrites {
				left.Update(at.path, func(meta *tree.Meta) { meta.Unlisted = cmp.Or(meta.Unlisted, filled) })
			}
			m.volumes.get(at.volume).files.Graft(at.source, left, at.path)
		}
		left.Remove(at.path)
	}
}
