package imagescan

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/amend"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Amend writes the image at a source, with the changes made, to oci:DIR[:TAG] or
// to HOST/REPOSITORY:TAG, and returns its digest. It adds one layer and needs no
// builder. Of an index it takes only the Reader's platform.
//
// The same image and changes always give the same digest. A destination that
// names any other image, as the source's own tag does, is refused.
func (r *Reader) Amend(ctx context.Context, from string, changes []model.Change, destination string) (digest string, err error) {
	write, err := r.destination(destination)
	if err != nil {
		return "", err
	}
	amendment, err := r.amendment(ctx, from, changes)
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "sccfit-amend-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	bundle, err := amendment.Build(ctx, scratch)
	if err != nil {
		return "", err
	}
	if err := write(ctx, bundle); err != nil {
		return "", err
	}
	return source.Digest(bundle.Manifest).String(), nil
}

// CheckDestination finds what Amend would refuse of a destination, short of contacting a registry. It writes nothing.
func (r *Reader) CheckDestination(destination string) error {
	_, err := r.destination(destination)
	return err
}

func (r *Reader) destination(to string) (func(context.Context, *source.Bundle) error, error) {
	switch transport, rest, _ := strings.Cut(to, ":"); transport {
	case "oci":
		dir, tag := source.SplitPath(rest)
		if dir == "" {
			return nil, errors.New("oci: needs a directory to write to")
		}
		return func(_ context.Context, bundle *source.Bundle) error { return bundle.WriteLayout(dir, tag) }, source.CheckLayout(dir)
	case "oci-archive", "docker-archive":
		return nil, errors.New("an archive cannot be written; write to oci:DIR, and convert that with skopeo copy")
	}
	return r.registries.Destination(reference(to))
}

func (r *Reader) amendment(ctx context.Context, from string, changes []model.Change) (*amend.Amendment, error) {
	store, found, err := r.find(ctx, from)
	if err != nil {
		return nil, err
	}
	before, err := r.read(ctx, from, store, found)
	if err != nil {
		return nil, err
	}
	after, err := before.With(changes)
	if err != nil {
		return nil, err
	}
	members, err := r.stacks.Locate(ctx, store, before.stack(found))
	return &amend.Amendment{Store: store, Image: found, Before: before.files, After: after.files, Members: members, Config: after.config}, err
}
