// Package testimage makes real OCI images for tests, from a literal or from a
// few lines of text (see Parse), and writes or serves them.
package testimage

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// ELF is the content of a file that stands for a compiled program.
const ELF = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// Image describes an image. Building it twice gives the same digest.
type Image struct {
	Platform        string // linux/amd64 if empty
	User            string
	Entrypoint, Cmd []string
	Env             []string
	WorkingDir      string
	Volumes, Ports  []string
	Layers          []Layer
	Verbatim        bool // its layers list just their Files, and are not completed as a builder would
}

// Layer describes a layer, and the step of the history that made it.
type Layer struct {
	CreatedBy   string
	Compression Compression
	Files       []File
}

// Compression is how a layer is stored.
type Compression int

// The compressions.
const (
	Gzip Compression = iota
	Zstd
	Plain
)

// Type is the kind of a File.
type Type int

// The kinds of File.
const (
	Regular Type = iota
	Dir
	Symlink
	HardLink
	Whiteout // deletes Path from the layers below
	Opaque   // empties the directory Path in the layers below
)

// File describes an entry of a layer. Parents need not be listed.
type File struct {
	Path     string
	Type     Type
	UID, GID int
	Mode     int64 // if zero, 0755 for a directory and 0644 for a file; NoAccess for 0000
	Link     string
	Caps     []string // permitted and effective, without "CAP_"
	Content  string
	Xattrs   map[string]string
}

// NoAccess is the Mode 0000.
const NoAccess = 0o10000

// Build makes the image in memory.
func (img Image) Build() (v1.Image, error) {
	platform, err := v1.ParsePlatform(cmp.Or(img.Platform, "linux/amd64"))
	if err != nil {
		return nil, err
	}
	built, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User: img.User, Entrypoint: img.Entrypoint, Cmd: img.Cmd, Env: img.Env, WorkingDir: img.WorkingDir,
			Volumes: set(img.Volumes), ExposedPorts: set(img.Ports),
		},
	})
	if err != nil {
		return nil, err
	}
	var steps []mutate.Addendum
	below := map[string]File{}
	for _, layer := range img.Layers {
		if !img.Verbatim {
			layer.Files = asBuilt(layer.Files, below)
		}
		blob, err := layer.build()
		if err != nil {
			return nil, err
		}
		steps = append(steps, mutate.Addendum{Layer: blob, History: v1.History{CreatedBy: layer.CreatedBy}})
	}
	for _, setting := range img.settings() {
		steps = append(steps, mutate.Addendum{History: v1.History{CreatedBy: setting, EmptyLayer: true}})
	}
	return mutate.Append(mutate.ConfigMediaType(mutate.MediaType(built, types.OCIManifestSchema1), types.OCIConfigJSON), steps...)
}

// settings are the steps that a builder would record for the configuration.
func (img Image) settings() []string {
	var steps []string
	add := func(keyword, value string) {
		if value != "" && value != "null" {
			steps = append(steps, keyword+" "+value)
		}
	}
	entrypoint, _ := json.Marshal(img.Entrypoint)
	cmd, _ := json.Marshal(img.Cmd)
	add("WORKDIR", img.WorkingDir)
	add("USER", img.User)
	add("ENTRYPOINT", string(entrypoint))
	add("CMD", string(cmd))
	return steps
}

func set(names []string) map[string]struct{} {
	members := map[string]struct{}{}
	for _, name := range names {
		members[name] = struct{}{}
	}
	return members
}

// asBuilt lists a layer's files as a builder does: each once, after the directories of lower layers that lead
// to it, and a hard link with its target's owner and mode. It adds them to below.
func asBuilt(files []File, below map[string]File) (all []File) {
	listed := map[string]int{}
	var list func(file File)
	list = func(file File) {
		name := path.Join("/", file.Path)
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if _, ok := listed[dir]; !ok && below[dir].Type == Dir {
				list(below[dir])
			}
		}
		if target := below[path.Join("/", file.Link)]; file.Type == HardLink {
			file.UID, file.GID, file.Mode = target.UID, target.GID, target.Mode
		}
		if file.Type == Whiteout || file.Type == Opaque {
			all = append(all, file)
			return
		}
		if _, ok := listed[name]; !ok {
			listed[name], all = len(all), append(all, file)
		}
		all[listed[name]], below[name] = file, file
	}
	for _, file := range files {
		list(file)
	}
	return all
}

// Tar returns the layer's archive, not compressed.
func (l Layer) Tar() ([]byte, error) {
	var archive bytes.Buffer
	out := tar.NewWriter(&archive)
	for _, file := range l.Files {
		header, err := file.header()
		if err == nil {
			err = out.WriteHeader(header)
		}
		if err == nil {
			_, err = io.WriteString(out, file.Content)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	err := out.Close()
	return archive.Bytes(), err
}

// blob is a layer whose compression the library leaves alone.
type blob struct {
	v1.Layer
	plain v1.Layer
}

func (b blob) DiffID() (v1.Hash, error)             { return b.plain.DiffID() }
func (b blob) Uncompressed() (io.ReadCloser, error) { return b.plain.Uncompressed() }

func (l Layer) build() (v1.Layer, error) {
	archive, err := l.Tar()
	if err != nil {
		return nil, err
	}
	plain := static.NewLayer(archive, types.OCIUncompressedLayer)
	switch l.Compression {
	case Plain:
		return plain, nil
	case Zstd:
		return blob{static.NewLayer(zstd.EncodeTo(nil, archive), types.OCILayerZStd), plain}, nil
	}
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	if _, err := out.Write(archive); err != nil {
		return nil, err
	}
	err = out.Close()
	return blob{static.NewLayer(packed.Bytes(), types.OCILayer), plain}, err
}

func (f File) header() (*tar.Header, error) {
	name := strings.TrimPrefix(f.Path, "/")
	header := &tar.Header{
		Typeflag: tar.TypeReg, Name: name, Uid: f.UID, Gid: f.GID, Mode: cmp.Or(f.Mode, 0o644) &^ NoAccess, Size: int64(len(f.Content)),
	}
	switch f.Type {
	case Dir:
		header.Typeflag, header.Name, header.Mode = tar.TypeDir, path.Clean(name)+"/", cmp.Or(f.Mode, 0o755)&^NoAccess
	case Symlink:
		header.Typeflag, header.Linkname, header.Mode = tar.TypeSymlink, f.Link, 0o777
	case HardLink:
		header.Typeflag, header.Linkname = tar.TypeLink, strings.TrimPrefix(f.Link, "/")
	case Whiteout:
		header.Name = path.Join(path.Dir(name), ".wh."+path.Base(name))
	case Opaque:
		header.Name = path.Join(name, ".wh..wh..opq")
	}
	header.PAXRecords = map[string]string{}
	for name, value := range f.Xattrs {
		header.PAXRecords["SCHILY.xattr."+name] = value
	}
	if len(f.Caps) == 0 {
		return header, nil
	}
	attribute, err := capabilityAttribute(f.Caps)
	header.PAXRecords["SCHILY.xattr.security.capability"] = attribute
	return header, err
}

var capabilities = strings.Fields(`chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable
	net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot sys_ptrace sys_pacct
	sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write audit_control setfcap
	mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore`)

// capabilityAttribute is what setcap NAMES=+ep stores.
func capabilityAttribute(names []string) (string, error) {
	words := [5]uint32{0x02000001}
	for _, name := range names {
		bit := slices.Index(capabilities, strings.ToLower(name))
		if bit < 0 {
			return "", fmt.Errorf("%s is not a capability", name)
		}
		words[1+bit/32*2] |= 1 << (bit % 32)
	}
	raw, err := binary.Append(nil, binary.LittleEndian, words)
	return string(raw), err
}
