package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

const (
	maxLayers  = 500 // overlayfs stacks no more
	maxIndexes = 64  // nested in one another, all told
)

var defaultPlatform = v1.Platform{OS: "linux", Architecture: "amd64"}

// Image is one platform's image, with its layers not yet read.
type Image struct {
	Digest    v1.Hash
	Index     string // the digest of the index that it was chosen from, if any
	Manifest  v1.Manifest
	Config    *v1.ConfigFile
	RawConfig []byte
}

// Platform is what the configuration says that the image runs on.
func (img *Image) Platform() v1.Platform {
	return v1.Platform{OS: cmp.Or(img.Config.OS, "linux"), Architecture: img.Config.Architecture, Variant: img.Config.Variant}
}

// document is a manifest or an index. Its fields say which, as its media type is optional.
type document struct {
	v1.Manifest
	Manifests []v1.Descriptor `json:"manifests"`
}

func (d *document) isIndex() bool { return d.Manifests != nil || d.MediaType.IsIndex() }

func parseDocument(raw []byte) (*document, error) {
	var doc document
	if err := json.Unmarshal(raw, &doc); err != nil {
		return nil, failure.New(failure.ErrCorrupt, "the manifest cannot be parsed: %v", err)
	}
	if doc.SchemaVersion == 1 {
		return nil, failure.New(failure.ErrCorrupt, "the manifest is in Docker's retired schema 1; convert it with skopeo copy --format v2s2")
	}
	return &doc, nil
}

// ParseConfig reads an image's configuration.
func ParseConfig(raw []byte) (*v1.ConfigFile, error) {
	var config v1.ConfigFile
	if err := json.Unmarshal(raw, &config); err != nil {
		return nil, failure.New(failure.ErrCorrupt, "the image's configuration cannot be parsed: %v", err)
	}
	return &config, nil
}

// Select finds the image for a platform. With none given it takes linux/amd64
// from an index, and a lone image of any architecture.
func Select(ctx context.Context, store Store, platform *v1.Platform) (*Image, error) {
	raw, doc, err := root(ctx, store)
	if err != nil {
		return nil, err
	}
	if !doc.isIndex() {
		img, err := load(ctx, store, raw, doc)
		if err != nil {
			return nil, err
		}
		if has := img.Platform(); has.OS != "linux" || platform != nil && !suits(has, *platform) {
			return nil, failure.New(failure.ErrNoPlatform, "the image is for %s, not %s", has, cmp.Or(platform, &defaultPlatform))
		}
		return img, nil
	}
	images, err := members(ctx, store, doc)
	if err != nil {
		return nil, err
	}
	want := *cmp.Or(platform, &defaultPlatform)
	// Plain linux/amd64 comes before linux/amd64/v3, wherever the index has it.
	i := slices.IndexFunc(images, func(d v1.Descriptor) bool { return suits(*d.Platform, want) && d.Platform.Variant == want.Variant })
	if i < 0 {
		i = slices.IndexFunc(images, func(d v1.Descriptor) bool { return suits(*d.Platform, want) })
	}
	if i < 0 || want.OS != "linux" {
		return nil, failure.New(failure.ErrNoPlatform, "there is no Linux image for %s; the index has %s", want, strings.Join(platformNames(images), ", "))
	}
	img, err := loadMember(ctx, store, images[i].Digest)
	if err == nil {
		img.Index = fmt.Sprintf("sha256:%x", sha256.Sum256(raw))
	}
	return img, err
}

// Platforms lists the platforms of an index, or the one of a lone image.
func Platforms(ctx context.Context, store Store) ([]string, error) {
	raw, doc, err := root(ctx, store)
	if err != nil {
		return nil, err
	}
	if doc.isIndex() {
		images, err := members(ctx, store, doc)
		return platformNames(images), err
	}
	img, err := load(ctx, store, raw, doc)
	if err != nil {
		return nil, err
	}
	return []string{img.Platform().String()}, nil
}

func root(ctx context.Context, store Store) ([]byte, *document, error) {
	raw, err := store.Root(ctx)
	if err != nil {
		return nil, nil, err
	}
	doc, err := parseDocument(raw)
	return raw, doc, err
}

func suits(has, want v1.Platform) bool {
	variant := has.Variant
	if variant == "" {
		variant = map[string]string{"arm64": "v8", "arm": "v7", "amd64": "v1"}[has.Architecture]
	}
	return has.OS == want.OS && has.Architecture == want.Architecture && (want.Variant == "" || variant == want.Variant)
}

func platformNames(images []v1.Descriptor) []string {
	var names []string
	for _, image := range images {
		platform := v1.Platform{OS: image.Platform.OS, Architecture: image.Platform.Architecture, Variant: image.Platform.Variant}
		if name := platform.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// members lists the images of an index and of those nested in it, each with its
// platform, leaving out attestations and other artefacts.
func members(ctx context.Context, store Store, index *document) ([]v1.Descriptor, error) {
	var images []v1.Descriptor
	for queue, nested := slices.Clone(index.Manifests), 0; len(queue) > 0; queue = queue[1:] {
		switch next := queue[0]; {
		case next.MediaType.IsIndex():
			if nested++; nested > maxIndexes {
				return nil, failure.New(failure.ErrTooLarge, "more than %d indexes are nested in this one", maxIndexes)
			}
			_, doc, err := fetchDocument(ctx, store, next.Digest)
			if err != nil {
				return nil, err
			}
			queue = append(queue, doc.Manifests...)
		case next.Platform == nil:
			img, err := loadMember(ctx, store, next.Digest)
			if err == nil {
				next.Platform = new(img.Platform())
				images = append(images, next)
			} else if !errors.Is(err, failure.ErrNotImage) {
				return nil, err
			}
		case next.Platform.OS != "unknown": // BuildKit's mark on an attestation
			images = append(images, next)
		}
	}
	if len(images) == 0 {
		return nil, failure.New(failure.ErrNotImage, "the index lists no container image")
	}
	return images, nil
}

func fetchDocument(ctx context.Context, store Store, digest v1.Hash) ([]byte, *document, error) {
	raw, err := store.Manifest(ctx, digest)
	if err != nil {
		return nil, nil, err
	}
	doc, err := parseDocument(raw)
	return raw, doc, err
}

func loadMember(ctx context.Context, store Store, digest v1.Hash) (*Image, error) {
	raw, doc, err := fetchDocument(ctx, store, digest)
	if err != nil {
		return nil, err
	}
	return load(ctx, store, raw, doc)
}

func load(ctx context.Context, store Store, raw []byte, doc *document) (*Image, error) {
	if err := checkManifest(&doc.Manifest); err != nil {
		return nil, err
	}
	img := &Image{Digest: Digest(raw), Manifest: doc.Manifest}
	var err error
	if img.RawConfig, err = store.Config(ctx, doc.Config); err != nil {
		return nil, err
	}
	if img.Config, err = ParseConfig(img.RawConfig); err != nil {
		return nil, err
	}
	if listed := len(img.Config.RootFS.DiffIDs); listed != len(doc.Layers) {
		return nil, failure.New(failure.ErrCorrupt, "the manifest lists %d layers and the configuration %d", len(doc.Layers), listed)
	}
	return img, nil
}

func checkManifest(manifest *v1.Manifest) error {
	switch kind := manifest.Config.MediaType; {
	case manifest.Config.Digest == v1.Hash{}:
		return failure.New(failure.ErrCorrupt, "the manifest names no configuration")
	case kind != types.OCIConfigJSON && kind != types.DockerConfigJSON && kind != "application/octet-stream":
		return failure.New(failure.ErrNotImage, "it is an artefact of type %q", cmp.Or(manifest.ArtifactType, string(kind)))
	case len(manifest.Layers) > maxLayers:
		return failure.New(failure.ErrTooLarge, "it has more than %d layers", maxLayers)
	}
	for _, blob := range manifest.Layers {
		switch kind := string(blob.MediaType); {
		case blob.Digest == v1.Hash{}:
			return failure.New(failure.ErrCorrupt, "the manifest lists a layer with no digest")
		case strings.HasSuffix(kind, "+encrypted"):
			return failure.New(failure.ErrUnauthorized, "its layers are encrypted; decrypt it with skopeo copy --decryption-key")
		case kind != "" && !strings.Contains(kind, ".image.layer.") && !strings.Contains(kind, ".image.rootfs."):
			// A cosign signature has an image's configuration, and only this gives it away.
			return failure.New(failure.ErrNotImage, "it is an artefact that holds %q", kind)
		}
	}
	return nil
}
