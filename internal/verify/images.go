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

// localImage is an image that is ready to be given to the engine.
type localImage struct {
	model  *imagescan.Image
	source string // where it was copied from
	dir    string // the layout that it was copied to
	image  v1.Image
	err    error // why there is none
}

// fetchImages copies or builds the subject's images. Where that takes a build, the subject
// is judged by the built image from then on.
func (v *verifier) fetchImages(ctx context.Context) {
	for _, c := range v.subject.Facts().Containers {
		if v.images[c.Image] == nil {
			v.images[c.Image] = v.fetch(ctx, c.Image, c.Model, c.Unread)
		}
	}
	images, read := v.images, v.subject.Inputs.Images
	v.subject.Inputs.Images = func(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
		if local := images[c.Image]; local != nil && local.err == nil {
			return local.model, nil
		}
		return read(w, c)
	}
}

func (v *verifier) fetch(ctx context.Context, ref string, read *imagescan.Image, unread error) *localImage {
	dockerfile, hasDockerfile := v.scan.Images.Dockerfile(ref)
	switch {
	case read == nil && hasDockerfile:
		return &localImage{err: unread}
	case read == nil:
		return v.fromEngine(ctx, ref, unread)
	case hasDockerfile && (read.Digest() == "" || read.NeedsRebuild()):
		built := v.build(ctx, dockerfile, nil, nil)
		if built.err == nil {
			built.model, built.err = v.withBases(dockerfile).Reconcile(ctx, built.model)
		}
		return built
	}
	v.Progress("copying " + ref)
	copied := v.copy(ctx, v.scan.Images.Source(ref), nil)
	copied.model = read
	return copied
}

// fromEngine is for an image that has been built here, and not pushed.
func (v *verifier) fromEngine(ctx context.Context, ref string, unread error) *localImage {
	archive := filepath.Join(v.dir, v.name()+".tar")
	if v.scan.Images.Source(ref) != ref || v.engine.Save(ctx, ref, archive) != nil {
		return &localImage{err: unread}
	}
	v.noteDifference("%s could not be read where it is published, so it came from %s's own storage", ref, v.engine.Name)
	return v.read(ctx, "docker-archive:"+archive)
}

func (v *verifier) read(ctx context.Context, source string) *localImage {
	copied := v.copy(ctx, source, nil)
	if copied.err == nil {
		copied.model, copied.err = v.scan.Images.Reader().Read(ctx, source)
	}
	return copied
}

// copy writes an image, with changes, to a layout in the scratch directory. Going
// through the scan's reader gives the engine the same logins, mirrors and platform.
func (v *verifier) copy(ctx context.Context, source string, changes []model.Change) *localImage {
	s := &localImage{source: source, dir: filepath.Join(v.dir, v.name())}
	digest, err := v.scan.Images.Reader().Amend(ctx, source, changes, "oci:"+s.dir)
	if err != nil {
		return &localImage{err: err}
	}
	hash, err := v1.NewHash(digest)
	if err != nil {
		return &localImage{err: err}
	}
	s.image, s.err = layout.Path(s.dir).Image(hash)
	return s
}

// edited returns the images with a remedy's edits made, as `fix` would make them.
func (v *verifier) edited(ctx context.Context, edits []result.ImageEdit) map[string]*localImage {
	images := maps.Clone(v.images)
	for _, edit := range edits {
		if before := v.images[edit.Image]; before.err == nil {
			images[edit.Image] = v.edit(ctx, before, edit)
		}
	}
	return images
}

func (v *verifier) edit(ctx context.Context, before *localImage, edit result.ImageEdit) *localImage {
	if dockerfile, ok := v.scan.Images.Dockerfile(edit.Image); ok {
		rewrites, err := before.model.Rewrite(edit.Changes)
		if err != nil {
			return &localImage{err: err}
		}
		if !v.engine.KeepsVolumeChanges() && slices.ContainsFunc(rewrites, model.Rewrite.ChangesVolume) {
			v.noteDifference("%s discards what RUN does in a volume, so the changes were added to the built image as a layer", v.engine)
		} else if built := v.build(ctx, dockerfile, rewrites, nil); v.Network || !errors.As(built.err, new(*buildError)) {
			return built
		} else {
			v.noteDifference("%s does not build without --network, so the changes were added to the built image as a layer", dockerfile.Path)
		}
	}
	v.Progress("adding a layer to " + edit.Image)
	amended := v.copy(ctx, before.source, edit.Changes)
	if amended.err != nil {
		amended.err = fmt.Errorf("changing %s: %w", edit.Image, amended.err)
	}
	return amended
}
