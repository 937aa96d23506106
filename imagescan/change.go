package imagescan

import (
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile/rewrite"
	"github.com/sccfit/sccfit/imagescan/model"
)

// With returns the image as it would be after the changes, for judging again.
// Changes that are repeated, or that the image has already, do nothing. On an
// image that With returned, they add to the earlier ones.
func (img *Image) With(changes []model.Change) (*Image, error) {
	original, all := img.unchanged(changes)
	plan, err := original.plan(all)
	if err != nil {
		return nil, err
	}
	changed := *original
	changed.files, changed.config = plan.Files, plan.Config
	changed.original, changed.changes, changed.changed = original, all, past{}.then(event{Changes: all})
	return &changed, nil
}

// plan works out changes to an image as it was read. Where a builder is to start from
// that image, or to run commands in it, its missing VOLUME directories are made too.
func (img *Image) plan(changes []model.Change) (*rewrite.Plan, error) {
	plan, err := rewrite.Apply(img.files, img.config, changes)
	if err != nil || len(changes) == 0 || img.build != nil && !plan.ChangesModes() {
		return plan, err
	}
	if volumes := plan.MissingVolumes(); len(volumes) > 0 {
		return rewrite.Apply(img.files, img.config, slices.Concat(changes, volumes))
	}
	return plan, nil
}

// unchanged returns the image as it was read, and every change to make to that.
func (img *Image) unchanged(more []model.Change) (*Image, []model.Change) {
	all := slices.Concat(img.changes, more)
	if img.original != nil {
		return img.original, all
	}
	return img, all
}
