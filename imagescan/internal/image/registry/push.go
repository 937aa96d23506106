package registry

import (
	"context"
	"errors"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
)

// Destination checks that an image could be pushed to a reference, and returns
// the function that does it. That never replaces the image that a tag has.
func (c *Client) Destination(reference string) (func(context.Context, *source.Bundle) error, error) {
	ref, err := mirror.Parse(reference)
	switch {
	case err != nil:
		return nil, err
	case ref.Host == "" || ref.Tag == "":
		return nil, errors.New("a destination must be oci:DIR[:TAG], or name its registry and a new tag: HOST/REPOSITORY:TAG")
	case c.Offline:
		return nil, failure.New(failure.ErrOffline, "nothing can be pushed")
	}
	rules, err := c.rules()
	if err != nil {
		return nil, err
	}
	at, err := rules.Direct(ref)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, bundle *source.Bundle) error { return c.push(ctx, at, bundle) }, nil
}

func (c *Client) push(ctx context.Context, at mirror.Endpoint, bundle *source.Bundle) error {
	scope, path := pullScope(at)+",push", at.Repository+"/manifests/"+at.Tag
	switch there, _, err := c.fetch(ctx, at, scope, path, acceptManifests); {
	case err == nil && source.Digest(there) == source.Digest(bundle.Manifest):
		return nil
	case err == nil:
		return source.Taken(at.String())
	case !errors.Is(err, failure.ErrNotFound):
		return err
	}
	for _, blob := range bundle.Blobs {
		layer, err := partial.CompressedToLayer(upload{blob})
		if err != nil {
			return err
		}
		if err := c.call(ctx, at, scope, func(s *session) error {
			return remote.WriteLayer(s.name.Repo(at.Repository), layer, s.pushOptions(ctx)...)
		}); err != nil {
			return err
		}
	}
	return c.call(ctx, at, scope, func(s *session) error {
		return remote.Put(s.name.Repo(at.Repository).Tag(at.Tag), manifest(bundle.Manifest), s.pushOptions(ctx)...)
	})
}

// pushOptions leave authentication and retries to the session.
func (s *session) pushOptions(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(s.client.Load().Transport),
		remote.WithRetryPredicate(func(error) bool { return false }),
	}
}

type upload struct{ blob source.Blob }

func (u upload) Digest() (v1.Hash, error)            { return u.blob.Digest, nil }
func (u upload) Size() (int64, error)                { return u.blob.Size, nil }
func (u upload) Compressed() (io.ReadCloser, error)  { return u.blob.Open() }
func (u upload) MediaType() (types.MediaType, error) { return types.OCILayer, nil }

type manifest []byte

func (m manifest) RawManifest() ([]byte, error)        { return m, nil }
func (m manifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }
