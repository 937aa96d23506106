package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/internal/input"
)

const (
	layoutIndex   = "index.json"
	layoutMarker  = "oci-layout"
	tagAnnotation = "org.opencontainers.image.ref.name"
)

// folder is a directory or an archive of one.
type folder interface {
	open(name string) (io.ReadCloser, error)
}

type directory string

func (d directory) open(name string) (io.ReadCloser, error) {
	return input.Open(filepath.Join(string(d), filepath.FromSlash(name)))
}

func readFile(files folder, name string) ([]byte, error) {
	in, err := files.open(name)
	if err != nil {
		return nil, err
	}
	return ReadDocument(in)
}

// layout is an OCI image layout.
type layout struct {
	files folder
	index []byte
	root  *v1.Descriptor // nil where index.json is itself the list of platforms
}

func openLayout(files folder, path, tag string) (Store, error) {
	raw, err := readFile(files, layoutIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure.New(failure.ErrNotFound, "%s is not an OCI layout: it has no %s", path, layoutIndex)
	} else if err != nil {
		return nil, err
	}
	var index v1.IndexManifest
	if err := json.Unmarshal(raw, &index); err != nil {
		return nil, failure.New(failure.ErrCorrupt, "%s: %v", layoutIndex, err)
	}
	root, err := chooseTag(index.Manifests, tag)
	if err != nil {
		return nil, err
	}
	return &layout{files, raw, root}, nil
}

func chooseTag(images []v1.Descriptor, tag string) (*v1.Descriptor, error) {
	var tags []string
	for _, image := range images {
		if name := image.Annotations[tagAnnotation]; name != "" && !slices.Contains(tags, name) {
			tags = append(tags, name)
		}
	}
	if tag == "" {
		switch {
		case len(images) == 0:
			return nil, failure.New(failure.ErrNotFound, "the layout holds no image")
		case len(images) == 1:
			return &images[0], nil
		case len(tags) <= 1 && !slices.ContainsFunc(images, func(d v1.Descriptor) bool { return d.Platform == nil }):
			return nil, nil
		case len(tags) == 1:
			tag = tags[0] // the others are what it used to name
		case !slices.Contains(tags, "latest"):
			return nil, fmt.Errorf("the layout holds %d images; add :TAG or @DIGEST to choose one (its tags are %q)", len(images), tags)
		default:
			tag = "latest"
		}
	}
	for i, image := range images {
		name := image.Annotations[tagAnnotation]
		if name == tag || strings.HasSuffix(name, ":"+tag) || image.Digest.String() == tag ||
			image.Annotations["io.containerd.image.name"] == tag {
			return &images[i], nil
		}
	}
	return nil, failure.New(failure.ErrNotFound, "the layout has no image %q (its tags are %q)", tag, tags)
}

func (l *layout) Root(ctx context.Context) ([]byte, error) {
	if l.root == nil {
		return l.index, nil
	}
	return l.Config(ctx, *l.root)
}

func (l *layout) Manifest(ctx context.Context, digest v1.Hash) ([]byte, error) {
	return l.Config(ctx, v1.Descriptor{Digest: digest})
}

func (l *layout) Config(ctx context.Context, blob v1.Descriptor) ([]byte, error) {
	in, err := l.Layer(ctx, blob)
	if err != nil {
		return nil, err
	}
	return ReadDocument(in)
}

func (l *layout) Layer(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	in, err := l.files.open("blobs/" + blob.Digest.Algorithm + "/" + blob.Digest.Hex)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure.New(failure.ErrCorrupt, "the layout lacks the blob %s", blob.Digest)
	} else if err != nil {
		return nil, err
	}
	return Verify(ctx, in, blob.Digest)
}
