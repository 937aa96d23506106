package verify

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
)

// layer is what CRI-O and the kubelet put into a container, as one more layer of
// its image. It is copied from the model's view, so both follow the same rules.
type layer struct {
	view    *imagescan.View
	headers []*tar.Header
	content map[string][]byte // has a key for every entry
}

// maxLayer bounds what is carried from one container to the next.
const maxLayer = 512 << 20

func newLayer(view *imagescan.View) *layer { return &layer{view: view, content: map[string][]byte{}} }

// add copies one entry of the view, after the directories above it.
func (l *layer) add(file model.File) {
	if _, added := l.content[file.Path]; added || file.Path == "/" {
		return
	}
	header := &tar.Header{Typeflag: tar.TypeDir, Mode: int64(file.Mode), Uid: int(file.UID), Gid: int(file.GID)}
	var content []byte
	if file.Type != model.Directory {
		var err error
		if content, err = l.view.ReadFile(file.Path); err != nil {
			content = []byte(placeholder)
		}
		header.Typeflag = tar.TypeReg
	}
	l.put(file.Path, header, content)
}

func (l *layer) put(name string, header *tar.Header, content []byte) {
	if parent, err := l.view.Stat(path.Dir(name)); err == nil {
		l.add(parent)
	}
	l.append(name, header, content)
}

func (l *layer) append(name string, header *tar.Header, content []byte) {
	header.Name, header.Size = strings.TrimPrefix(name, "/"), int64(len(content))
	l.headers, l.content[name] = append(l.headers, header), content
}

// addMount copies a mounted tree, and hides what the image has there.
func (l *layer) addMount(root model.File) {
	if l.add(root); root.Type == model.Directory {
		l.hideBelow(root.Path)
		l.addBelow(root.Path)
	}
}

func (l *layer) hideBelow(dir string) {
	marker := path.Join(dir, ".wh..wh..opq")
	if _, added := l.content[marker]; !added {
		l.put(marker, &tar.Header{Typeflag: tar.TypeReg}, nil)
	}
}

func (l *layer) addBelow(dir string) {
	files, _ := l.view.ReadDir(dir) // a file has nothing below it
	for _, file := range files {
		l.add(file)
		l.addBelow(file.Path)
	}
}

// addArchive puts an archive of one file or directory at root, and reports whether it is a directory.
func (l *layer) addArchive(root model.File, archive *tar.Reader) (isDir bool, err error) {
	remaining := int64(maxLayer)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return isDir, nil
		} else if err != nil {
			return false, err
		}
		if remaining -= header.Size; remaining < 0 {
			return false, errors.New("it is too large")
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return false, err
		}
		below := func(name string) string {
			_, rest, _ := strings.Cut(path.Clean("/" + name)[1:], "/")
			return path.Join(root.Path, rest)
		}
		name := below(header.Name)
		if name == root.Path && header.Typeflag == tar.TypeDir {
			root.Type, isDir = model.Directory, true
			l.addMount(root)
			continue
		}
		copied := &tar.Header{Typeflag: header.Typeflag, Linkname: header.Linkname, Mode: header.Mode, Uid: header.Uid, Gid: header.Gid}
		if header.Typeflag == tar.TypeLink {
			copied.Linkname = below(header.Linkname)[1:]
		}
		l.put(name, copied, content)
	}
}

func (l *layer) imageLayer() (v1.Layer, error) {
	var buffer bytes.Buffer
	out := tar.NewWriter(&buffer)
	for _, header := range l.headers {
		if err := out.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := out.Write(l.content["/"+header.Name]); err != nil {
			return nil, err
		}
	}
	if err := out.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(buffer.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
