package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/workload"
)

// stock is an image that is ready to be given to the engine.
type stock struct {
	model  *imagescan.Image
	source string // where it was copied from
	dir    string // the layout that it was copied to
	image  v1.Image
	err    error // why there is none
}

// fetchImages stocks the subject's images. Where that takes a build, the subject
// is judged by the built image from then on.
func (b *bench) fetchImages(ctx context.Context) {
	for _, c := range b.subject.Facts().Containers {
		if b.stocks[c.Image] == nil {
			b.stocks[c.Image] = b.fetch(ctx, c.Image, c.Model, c.Unread)
		}
	}
	stocks, read := b.stocks, b.subject.World.Images
	b.subject.World.Images = func(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
		if stock := stocks[c.Image]; stock != nil && stock.err == nil {
			return stock.model, nil
		}
		return read(w, c)
	}
}

func (b *bench) fetch(ctx context.Context, ref string, read *imagescan.Image, unread error) *stock {
	dockerfile, hasDockerfile := b.scan.Images.Dockerfile(ref)
	switch {
	case read == nil && hasDockerfile:
		return &stock{err: unread}
	case read == nil:
		return b.fromEngine(ctx, ref, unread)
	case hasDockerfile && (read.Digest() == "" || read.NeedsRebuild()):
		built := b.build(ctx, dockerfile, nil, nil)
		if built.err == nil {
			built.model, built.err = b.withBases(dockerfile).Reconcile(ctx, built.model)
		}
		return built
	}
	b.Progress("copying " + ref)
	copied := b.copy(ctx, b.scan.Images.Source(ref), nil)
	copied.model = read
	return copied
}

// fromEngine is for an image that has been built here, and not pushed.
func (b *bench) fromEngine(ctx context.Context, ref string, unread error) *stock {
	archive := filepath.Join(b.dir, b.name()+".tar")
	if b.scan.Images.Source(ref) != ref || b.engine.Save(ctx, ref, archive) != nil {
		return &stock{err: unread}
	}
	b.differs("%s could not be read where it is published, so it came from %s's own storage", ref, b.engine.Name)
	return b.read(ctx, "docker-archive:"+archive)
}

func (b *bench) read(ctx context.Context, source string) *stock {
	copied := b.copy(ctx, source, nil)
	if copied.err == nil {
		copied.model, copied.err = b.scan.Images.Reader().Read(ctx, source)
	}
	return copied
}

// copy writes an image, with changes, to a layout in the scratch directory. Going
// through the scan's reader gives the engine the same logins, mirrors and platform.
func (b *bench) copy(ctx context.Context, source string, changes []model.Change) *stock {
	s := &stock{source: source, dir: filepath.Join(b.dir, b.name())}
	digest, err := b.scan.Images.Reader().Amend(ctx, source, changes, "oci:"+s.dir)
	if err != nil {
		return &stock{err: err}
	}
	hash, err := v1.NewHash(digest)
	if err != nil {
		return &stock{err: err}
	}
	s.image, s.err = layout.Path(s.dir).Image(hash)
	return s
}

// edited returns the stocks with a remedy's edits made, as `fix` would make them.
func (b *bench) edited(ctx context.Context, edits []result.ImageEdit) map[string]*stock {
	stocks := maps.Clone(b.stocks)
	for _, edit := range edits {
		if before := b.stocks[edit.Image]; before.err == nil {
			stocks[edit.Image] = b.edit(ctx, before, edit)
		}
	}
	return stocks
}

func (b *bench) edit(ctx context.Context, before *stock, edit result.ImageEdit) *stock {
	if dockerfile, ok := b.scan.Images.Dockerfile(edit.Image); ok {
		rewrites, err := before.model.Rewrite(edit.Changes)
		if err != nil {
			return &stock{err: err}
		}
		if !b.engine.KeepsVolumeChanges() && slices.ContainsFunc(rewrites, model.Rewrite.ChangesVolume) {
			b.differs("%s discards what RUN does in a volume, so the changes were added to the built image as a layer", b.engine)
		} else if built := b.build(ctx, dockerfile, rewrites, nil); b.Network || !errors.As(built.err, new(*buildError)) {
			return built
		} else {
			b.differs("%s does not build without --network, so the changes were added to the built image as a layer", dockerfile.Path)
		}
	}
	b.Progress("adding a layer to " + edit.Image)
	amended := b.copy(ctx, before.source, edit.Changes)
	if amended.err != nil {
		amended.err = fmt.Errorf("changing %s: %w", edit.Image, amended.err)
	}
	return amended
}
