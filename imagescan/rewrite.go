package imagescan

import (
	"errors"
	"fmt"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Rewrite returns the new text of the image's Dockerfile, and of files of its
// context, from which a builder makes the image that With returns. It writes
// nothing, and returns no file that stays as it is.
func (img *Image) Rewrite(changes []model.Change) ([]model.Rewrite, error) {
	original, all := img.unchanged(changes)
	switch {
	case original.build == nil:
		return nil, errors.New("the image has no Dockerfile")
	case original.Stale() != "":
		return nil, fmt.Errorf("rebuild the image from %s first: %s", original.Dockerfile(), original.Stale())
	}
	plan, err := original.plan(all)
	if err != nil {
		return nil, err
	}
	return plan.Rewrite(original.build)
}

// Derive returns a short Dockerfile that starts from this image, by the name
// ref, and makes the changes. It needs no context.
func (img *Image) Derive(ref string, changes []model.Change) ([]byte, error) {
	original, all := img.unchanged(changes)
	build, err := dockerfile.Extending(ref, original.forBuild())
	if err != nil {
		return nil, err
	}
	plan, err := original.plan(all)
	if err != nil {
		return nil, err
	}
	rewrites, err := plan.Rewrite(build)
	if err != nil {
		return nil, err
	}
	if len(rewrites) == 0 {
		return build.Source.Raw, nil
	}
	return rewrites[0].After, nil
}
