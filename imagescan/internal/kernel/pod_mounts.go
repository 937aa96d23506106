package kernel

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

const tokenDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// MountPod mounts a container's volumes, and the files that CRI-O and the kubelet give every
// container, each with that content. Outer paths come first, as in the runtime.
func (m *Namespace) MountPod(process model.Process, volumes Volumes, content string) {
	given := tree.Meta{Type: model.Regular, Mode: 0o644, Size: 1, Content: tree.Text(content)}
	m.MakeDir("/etc", 0, 0)
	m.mountFile("/etc/hosts", given, false) // the kubelet's own, unlike the others
	m.mountFile("/etc/hostname", given, m.ReadOnlyRoot)
	m.mountFile("/etc/resolv.conf", given, m.ReadOnlyRoot)
	m.mountFile("/run/.containerenv", tree.Meta{Type: model.Regular, Mode: 0o644}, m.ReadOnlyRoot)

	mounts := slices.Clone(process.Mounts)
	if !process.NoToken && !slices.ContainsFunc(mounts, func(own model.Mount) bool { return path.Clean(own.Path) == tokenDir }) {
		mounts = append(mounts, model.Mount{Path: tokenDir})
	}
	slices.SortStableFunc(mounts, func(a, b model.Mount) int {
		return cmp.Compare(strings.Count(path.Join("/", a.Path), "/"), strings.Count(path.Join("/", b.Path), "/"))
	})
	m.volumes = volumes
	for _, want := range mounts {
		if want.Path = path.Join("/", want.Path); want.Volume == "" {
			m.mountToken(given)
		} else {
			m.mountVolume(want)
		}
	}
}

// mountFile leaves a file unknown if its directory is.
func (m *Namespace) mountFile(name string, file tree.Meta, readOnly bool) {
	if dir := m.Resolve(path.Dir(name)); dir.Node != nil && dir.Node.IsDir() || dir.Node == nil && dir.Dir.Unlisted == nil {
		at := path.Join(dir.Path, path.Base(name))
		m.Files.Put(at, file)
		m.Mounts = append(m.Mounts, Mount{Path: at, ReadOnly: readOnly})
	}
}

func (m *Namespace) mountToken(file tree.Meta) {
	target := m.Resolve(tokenDir)
	if target.Node == nil && target.Dir.Unlisted != nil && m.MountAt(target.Path) == nil {
		return // an unread base decides where /var/run leads
	}
	m.checkMountPoint("the service account's token", tokenDir, target)
	m.Files.Remove(target.Path)
	for _, name := range []string{"token", "ca.crt", "namespace", "service-ca.crt"} {
		m.Files.Put(target.Path+"/"+name, file)
	}
	m.Mounts = append(m.Mounts, Mount{Path: target.Path, written: tokenDir, ReadOnly: true})
}

func (m *Namespace) mountVolume(want model.Mount) {
	v, target := m.volumes.get(want.Volume), m.Resolve(want.Path)
	onFile := isKnown(target.Node) && !target.Node.IsDir()
	source, missing := v.subPath(want.SubPath, onFile)
	what, entry := "volume "+want.Volume, v.files.At(source)
	madeByKubelet := m.checkMountPoint(what, want.Path, target)
	switch {
	case entry == nil || v.kind == model.Foreign: // a host path may be a file or a socket
	case onFile && missing:
		m.refuse(what+" on the file "+want.Path+", since it has no "+want.SubPath+", which the kubelet then makes as a directory", want.Path, v.mayHoldMore())
	case onFile && entry.IsDir() && (want.SubPath == "" || v.kind == model.Projected):
		m.refuse(what+", a directory, on the file "+want.Path, want.Path, "")
	case entry.IsDir() || entry.Unsettled:
	case madeByKubelet:
		m.refuse("a file of "+what+" on "+want.Path+", which the kubelet has made as a directory, as it does inside any ConfigMap or Secret", want.Path, "")
	case isKnown(target.Node) && target.Node.IsDir():
		m.refuse("a file of "+what+" on the directory "+want.Path, want.Path, "")
	}
	m.MakeDir(path.Dir(target.Path), 0, 0)
	m.Files.Graft(target.Path, v.files, source)
	m.Mounts = append(m.Mounts, Mount{
		Path: target.Path, Volume: want.Volume, source: source, written: want.Path,
		ReadOnly: want.ReadOnly || v.kind == model.Projected, Foreign: v.kind == model.Foreign, Claim: v.kind == model.Persistent,
	})
}

func isKnown(node *tree.Node) bool { return node != nil && !node.Unsettled }

// mayHoldMore says why a volume may hold what is not seen there, if it may.
func (v *volume) mayHoldMore() string {
	switch {
	case v.kind == model.Persistent:
		return "a claim that is not new may hold that file"
	case v.used:
		return "an earlier container may make that file"
	}
	return ""
}

// checkMountPoint refuses a mount point that has to be made inside a read-only volume. It reports whether the
// kubelet makes it instead, which it does inside a Projected volume, going by the paths as the pod spells them.
func (m *Namespace) checkMountPoint(what, written string, target tree.Found) (madeByKubelet bool) {
	outer := m.MountAt(target.Path)
	if outer == nil || outer.Volume == "" || !outer.ReadOnly || outer.Path == target.Path {
		return false
	}
	v := m.volumes.get(outer.Volume)
	if v.kind == model.Projected && outer.source == "/" && model.Within(written, outer.written) {
		return true
	}
	// No key has a slash in its name, so a Projected volume that was not read holds no directory.
	if target.Node == nil && (target.Dir.Unlisted == nil || v.kind == model.Projected) && v.mayHoldMore() == "" {
		m.Refused = append(m.Refused, model.Fault{
			Kind: model.FaultNotCreated, Actor: "the runtime", Path: written, Volume: outer.Volume, Missing: model.Write,
			Action: "mount " + what + " on " + written + ", inside the read-only volume " + outer.Volume,
		})
	}
	return false
}

func (m *Namespace) refuse(what, at, doubt string) {
	m.Refused = append(m.Refused, model.Fault{Kind: model.FaultNotCreated, Actor: "the runtime", Action: "mount " + what, Path: at, Doubt: doubt})
}
