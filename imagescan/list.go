package imagescan

import (
	"context"

	"github.com/sccfit/sccfit/imagescan/internal/image/source"
)

// Repositories lists the catalogue of HOST[:PORT][/NAMESPACE], sorted. Each name
// starts with the host, ready for Tags.
func (r *Reader) Repositories(ctx context.Context, registry string) ([]string, error) {
	return r.registries.Repositories(ctx, reference(registry))
}

// Tags lists a repository's tags, sorted. Some may name signatures or other
// artefacts, for which Read returns ErrNotImage.
func (r *Reader) Tags(ctx context.Context, repository string) ([]string, error) {
	return r.registries.Tags(ctx, reference(repository))
}

// Platforms lists the platforms that a source is built for, ready for
// ForPlatform. It reads no layer.
func (r *Reader) Platforms(ctx context.Context, from string) ([]string, error) {
	store, err := r.open(from)
	if err != nil {
		return nil, err
	}
	return source.Platforms(ctx, store)
}
