package amend

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"

	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Amendment is an image, and what it is to become.
type Amendment struct {
	Store         source.Store
	Image         *source.Image
	Before, After *tree.Tree
	Members       *tree.Tree // Before, with layer.Members for content
	Config        model.Config
}

// Build makes the new image. Its added layer is in scratch, a directory that
// must last until the image has been written.
func (a *Amendment) Build(ctx context.Context, scratch string) (*source.Bundle, error) {
	if before, after := a.Before.Root(), a.After.Root(); differs(before, after) {
		return nil, errors.New("a layer cannot change the owner or mode of /, which the runtime sets")
	}
	blobs, err := a.keptLayers(ctx)
	if err != nil {
		return nil, err
	}
	var diffID *v1.Hash
	if entries := changed("/", a.Before.Root(), a.After.Root(), a.Members.Root()); len(entries) > 0 {
		added, id, err := a.writeLayer(ctx, entries, scratch)
		if err != nil {
			return nil, err
		}
		blobs, diffID = append(blobs, added), &id
	}
	config, err := a.config(diffID)
	if err != nil {
		return nil, err
	}
	manifest := v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1,
		Config:      v1.Descriptor{MediaType: types.OCIConfigJSON, Digest: source.Digest(config), Size: int64(len(config))},
		Annotations: map[string]string{"org.opencontainers.image.base.digest": a.Image.Digest.String()},
	}
	for _, blob := range blobs {
		manifest.Layers = append(manifest.Layers, blob.Descriptor)
	}
	raw, err := json.Marshal(manifest)
	return &source.Bundle{Manifest: raw, Blobs: append(blobs, source.Blob{Descriptor: manifest.Config, Open: source.Content(config)})}, err
}

var ociTypes = map[types.MediaType]types.MediaType{
	types.DockerLayer: types.OCILayer, types.DockerForeignLayer: types.OCILayer, types.DockerUncompressedLayer: types.OCIUncompressedLayer,
	"application/vnd.docker.image.rootfs.diff.tar.zstd": types.OCILayerZStd,
}

func (a *Amendment) keptLayers(ctx context.Context) (blobs []source.Blob, err error) {
	for _, kept := range a.Image.Manifest.Layers {
		blob := source.Blob{Descriptor: kept, Open: func() (io.ReadCloser, error) { return a.Store.Layer(ctx, kept) }}
		if kind, ok := ociTypes[kept.MediaType]; ok {
			blob.MediaType = kind
		}
		if blob.MediaType == types.OCIUncompressedLayer { // a Docker archive states only the size it has there
			in, err := blob.Open()
			if err != nil {
				return nil, err
			}
			blob.Size, err = io.Copy(io.Discard, in)
			if in.Close(); err != nil {
				return nil, err
			}
		}
		blobs = append(blobs, blob)
	}
	return blobs, nil
}

// created dates all that is new. It is the source's own date, not today's.
func (a *Amendment) created() time.Time {
	return time.Unix(max(a.Image.Config.Created.Unix(), 0), 0).UTC()
}

func (a *Amendment) writeLayer(ctx context.Context, entries []entry, scratch string) (blob source.Blob, diffID v1.Hash, err error) {
	spool, err := os.Create(filepath.Join(scratch, "originals"))
	if err != nil {
		return blob, diffID, err
	}
	defer spool.Close()
	originals, err := a.fetchOriginals(ctx, entries, spool)
	if err != nil {
		return blob, diffID, err
	}
	file, err := os.Create(filepath.Join(scratch, "layer"))
	if err != nil {
		return blob, diffID, err
	}
	packedSum, plainSum := sha256.New(), sha256.New()
	packed := gzip.NewWriter(io.MultiWriter(file, packedSum))
	err = errors.Join(writeEntries(tar.NewWriter(io.MultiWriter(packed, plainSum)), entries, originals, a.created()), packed.Close())
	size, sizeErr := file.Seek(0, io.SeekCurrent)
	blob = source.Blob{
		Descriptor: v1.Descriptor{MediaType: types.OCILayer, Digest: digestOf(packedSum), Size: size},
		Open:       func() (io.ReadCloser, error) { return os.Open(file.Name()) },
	}
	return blob, digestOf(plainSum), errors.Join(err, sizeErr, file.Close())
}

func digestOf(sum hash.Hash) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum.Sum(nil))}
}

// object is a JSON object that is edited without losing fields that we do not know.
type object map[string]json.RawMessage

func (o object) set(key string, value any) (err error) {
	o[key], err = json.Marshal(value)
	return err
}

// config returns the new configuration. diffID is nil if no layer was added.
func (a *Amendment) config(diffID *v1.Hash) ([]byte, error) {
	whole, parts := object{}, struct {
		Config  object
		History []json.RawMessage
	}{}
	if err := errors.Join(json.Unmarshal(a.Image.RawConfig, &whole), json.Unmarshal(a.Image.RawConfig, &parts)); err != nil {
		return nil, fmt.Errorf("the image's configuration: %w", err)
	}
	if parts.Config == nil {
		parts.Config = object{}
	}
	var problems []error
	if a.Config.User != a.Image.Config.Config.User {
		problems = append(problems, parts.Config.set("User", a.Config.User))
	}
	setList := func(key string, was, now []string) {
		if !slices.Equal(was, now) {
			problems = append(problems, parts.Config.set(key, now))
		}
	}
	setList("Env", a.Image.Config.Config.Env, a.Config.Env)
	setList("Entrypoint", a.Image.Config.Config.Entrypoint, a.Config.Entrypoint)
	setList("Cmd", a.Image.Config.Config.Cmd, a.Config.Cmd)
	if diffID != nil {
		diffIDs := append(slices.Clone(a.Image.Config.RootFS.DiffIDs), *diffID)
		problems = append(problems, whole.set("rootfs", v1.RootFS{Type: "layers", DiffIDs: diffIDs}))
	}
	if len(parts.History) > 0 { // one step alone would claim to be the whole history
		for _, step := range a.steps(diffID != nil) {
			raw, err := json.Marshal(step)
			parts.History, problems = append(parts.History, raw), append(problems, err)
		}
		problems = append(problems, whole.set("history", parts.History))
	}
	if err := errors.Join(append(problems, whole.set("config", parts.Config))...); err != nil {
		return nil, err
	}
	return json.Marshal(whole)
}

func (a *Amendment) steps(hasLayer bool) []v1.History {
	created := v1.Time{Time: a.created()}
	steps := []v1.History{{Created: created, CreatedBy: "sccfit fix", EmptyLayer: !hasLayer}}
	if a.Config.User != a.Image.Config.Config.User {
		steps = append(steps, v1.History{Created: created, CreatedBy: "USER " + a.Config.User, Comment: "sccfit fix", EmptyLayer: true})
	}
	return steps
}
