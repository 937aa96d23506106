package source

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/layer"
)

const dockerManifest = "manifest.json"

// docker is an archive from docker save. It has no manifest in a registry's
// sense, so one is made up. That names each layer by its diff ID, the only
// digest that the archive states, and so the layers are served inflated.
type docker struct {
	files            *archive
	manifest, config []byte
	layers           map[v1.Hash]string
}

type savedImage struct {
	Config   string
	RepoTags []string
	Layers   []string
}

func openDocker(files *archive, tag string) (Store, error) {
	saved, err := chooseSaved(files, tag)
	if err != nil {
		return nil, err
	}
	d := &docker{files: files, layers: map[v1.Hash]string{}}
	if d.config, err = readFile(files, saved.Config); err != nil {
		return nil, failure.New(failure.ErrCorrupt, "%v", err)
	}
	config, err := ParseConfig(d.config)
	if err != nil {
		return nil, err
	}
	if len(config.RootFS.DiffIDs) != len(saved.Layers) {
		return nil, failure.New(failure.ErrCorrupt, "%s lists %d layers and the configuration %d", dockerManifest, len(saved.Layers), len(config.RootFS.DiffIDs))
	}
	manifest := v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1,
		Config: v1.Descriptor{MediaType: types.OCIConfigJSON, Digest: Digest(d.config), Size: int64(len(d.config))},
	}
	for i, diffID := range config.RootFS.DiffIDs {
		m, _ := files.find(saved.Layers[i])
		d.layers[diffID] = saved.Layers[i]
		manifest.Layers = append(manifest.Layers, v1.Descriptor{MediaType: types.OCIUncompressedLayer, Digest: diffID, Size: m.size})
	}
	d.manifest, err = json.Marshal(manifest)
	return d, err
}

func chooseSaved(files *archive, tag string) (savedImage, error) {
	var images []savedImage
	raw, err := readFile(files, dockerManifest)
	if err == nil {
		err = json.Unmarshal(raw, &images)
	}
	if err != nil {
		return savedImage{}, failure.New(failure.ErrCorrupt, "%s: %v", dockerManifest, err)
	}
	if tag == "" && len(images) == 1 {
		return images[0], nil
	}
	var tags []string
	for _, image := range images {
		if slices.ContainsFunc(image.RepoTags, func(saved string) bool { return sameTag(saved, tag) }) {
			return image, nil
		}
		tags = append(tags, image.RepoTags...)
	}
	if tag == "" {
		return savedImage{}, fmt.Errorf("the archive holds %d images; add :NAME:TAG to choose one of %q", len(images), tags)
	}
	return savedImage{}, failure.New(failure.ErrNotFound, "the archive has no image %q, only %q", tag, tags)
}

func sameTag(a, b string) bool {
	first, errFirst := name.NewTag(a)
	second, errSecond := name.NewTag(b)
	return errFirst == nil && errSecond == nil && first.Name() == second.Name()
}

func (d *docker) Root(context.Context) ([]byte, error) { return d.manifest, nil }

func (d *docker) Manifest(_ context.Context, digest v1.Hash) ([]byte, error) {
	return nil, failure.New(failure.ErrNotFound, "a Docker archive has no manifest %s", digest)
}

func (d *docker) Config(context.Context, v1.Descriptor) ([]byte, error) { return d.config, nil }

func (d *docker) Layer(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	in, err := d.files.open(d.layers[blob.Digest])
	if err != nil {
		return nil, failure.New(failure.ErrCorrupt, "%v", err)
	}
	stream, err := layer.Inflate(in)
	if err != nil {
		in.Close()
		return nil, err
	}
	return Verify(ctx, struct {
		io.Reader
		closers
	}{stream, closers{stream, in}}, blob.Digest)
}
