package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Bundle is an image that is ready to be written: an OCI manifest, and the
// layers and configuration that it names.
type Bundle struct {
	Manifest []byte
	Blobs    []Blob
}

// Blob is a layer or a configuration, which is opened only if its destination lacks it.
type Blob struct {
	v1.Descriptor
	Open func() (io.ReadCloser, error)
}

// Taken is the error for a destination that names another image already.
func Taken(destination string) error {
	return fmt.Errorf("%s names another image already, and is never overwritten; choose a new tag", destination)
}

// WriteLayout adds the image to the OCI layout in dir, which it creates if need
// be. The index is replaced last, so a failure leaves the layout's images as they were.
func (b *Bundle) WriteLayout(dir, tag string) error {
	index, err := readIndex(dir)
	if err != nil {
		return err
	}
	own := v1.Descriptor{
		MediaType: types.OCIManifestSchema1, Digest: Digest(b.Manifest), Size: int64(len(b.Manifest)),
		Annotations: map[string]string{tagAnnotation: cmp.Or(tag, "latest")},
	}
	// With no tag, oci:DIR itself is the name, and it stands for whatever is there.
	named := func(d v1.Descriptor) bool { return tag == "" || d.Annotations[tagAnnotation] == tag }
	if slices.ContainsFunc(index.Manifests, func(d v1.Descriptor) bool { return named(d) && d.Digest != own.Digest }) {
		return Taken("oci:" + dir + ":" + own.Annotations[tagAnnotation])
	}
	if !slices.ContainsFunc(index.Manifests, named) {
		index.Manifests = append(index.Manifests, own)
	}
	rawIndex, err := json.Marshal(index)
	if err != nil {
		return err
	}
	if err := writeFile(filepath.Join(dir, layoutMarker), Content([]byte(`{"imageLayoutVersion":"1.0.0"}`))); err != nil {
		return err
	}
	for _, blob := range append(slices.Clip(b.Blobs), Blob{own, Content(b.Manifest)}) {
		file := filepath.Join(dir, "blobs", blob.Digest.Algorithm, blob.Digest.Hex)
		if info, err := os.Stat(file); err == nil && info.Size() == blob.Size {
			continue
		}
		if err := writeFile(file, blob.Open); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(dir, layoutIndex), Content(rawIndex))
}

// Content opens bytes that are in memory.
func Content(data []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

// CheckLayout fails unless dir is missing, empty or an OCI layout.
func CheckLayout(dir string) error {
	_, err := readIndex(dir)
	return err
}

func readIndex(dir string) (*v1.IndexManifest, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	foreign := fmt.Errorf("%s is neither empty nor an OCI layout; choose another directory", dir)
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == layoutMarker }) {
		return nil, foreign
	}
	raw, err := readFile(directory(dir), layoutIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return &v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}, nil
	} else if err != nil {
		return nil, err
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(raw))
	if err != nil || index.SchemaVersion != 2 {
		return nil, foreign
	}
	return index, nil
}

// writeFile makes a file appear whole or not at all.
func writeFile(name string, open func() (io.ReadCloser, error)) error {
	in, err := open()
	if err != nil {
		return err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, in)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
