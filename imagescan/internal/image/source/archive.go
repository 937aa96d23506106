package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/layer"
	"github.com/sccfit/sccfit/internal/input"
)

const (
	maxMembers     = 100_000
	maxSmallMember = 256 << 10
	smallBudget    = 32 << 20
)

// archive is a tar file, which is never unpacked. A plain one is read by seeking.
// A compressed one has to be inflated again up to each member, so the small
// members are remembered from the first pass.
type archive struct {
	path    string
	members map[string]member
}

type member struct {
	position int
	size     int64
	link     string
	content  []byte // if it is small
}

func openArchive(file string) (*archive, error) {
	a := &archive{path: file, members: map[string]member{}}
	in, err := a.start()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure.New(failure.ErrNotFound, "there is no file %s", file)
	} else if err != nil {
		return nil, err
	}
	defer in.Close()
	for position, budget := 0, int64(smallBudget); position < maxMembers; position++ {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return a, nil
		} else if err != nil {
			return nil, a.broken(err)
		}
		name, m := path.Join("/", header.Name), member{position: position, size: header.Size}
		switch {
		case header.Typeflag == tar.TypeSymlink: // docker save links a layer that repeats
			m.link = path.Join(path.Dir(name), header.Linkname)
		case header.Typeflag == tar.TypeLink:
			m.link = path.Join("/", header.Linkname)
		case header.Size <= min(maxSmallMember, budget):
			budget -= header.Size
			if m.content, err = io.ReadAll(in); err != nil {
				return nil, a.broken(err)
			}
		}
		a.members[name] = m
	}
	return nil, failure.New(failure.ErrTooLarge, "%s has more than %d members", file, maxMembers)
}

func (a *archive) broken(err error) error {
	return failure.New(failure.ErrCorrupt, "%s is not a whole tar archive (%v)", a.path, err)
}

func (a *archive) find(name string) (member, bool) {
	m, ok := a.members[path.Join("/", name)]
	for hops := 0; ok && m.link != "" && hops < 8; hops++ {
		m, ok = a.members[m.link]
	}
	return m, ok && m.link == ""
}

func (a *archive) has(name string) bool {
	_, ok := a.find(name)
	return ok
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	m, ok := a.find(name)
	if !ok {
		return nil, fmt.Errorf("%s in %s: %w", name, a.path, fs.ErrNotExist)
	}
	if m.content != nil {
		return io.NopCloser(bytes.NewReader(m.content)), nil
	}
	in, err := a.start()
	if err != nil {
		return nil, err
	}
	for range m.position + 1 {
		if _, err := in.Next(); err != nil {
			in.Close()
			return nil, a.broken(err)
		}
	}
	return in, nil
}

// pass is one reading of an archive.
type pass struct {
	*tar.Reader
	closers
}

func (a *archive) start() (*pass, error) {
	file, err := input.Open(a.path)
	if err != nil {
		return nil, err
	}
	head := make([]byte, 4)
	if _, err := file.ReadAt(head, 0); err != nil || !layer.Compressed(head) {
		return &pass{tar.NewReader(file), closers{file}}, nil //nolint:nilerr // tar says what is wrong with it
	}
	stream, err := layer.Inflate(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &pass{tar.NewReader(stream), closers{stream, file}}, nil
}

type closers []io.Closer

func (all closers) Close() (err error) {
	for _, closer := range all {
		err = errors.Join(err, closer.Close())
	}
	return err
}
