// Package imagescan says what a container image is and what it does when it is
// started as a given identity. It reads images and Dockerfiles into one model,
// needs no daemon and no root, and never executes anything.
package imagescan

import (
	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/imagescan/profile"
)

// Image is a configuration and a file tree, from a built image or from a
// Dockerfile. It never changes, and is safe for concurrent use.
type Image struct {
	digest   string
	config   model.Config
	files    *tree.Tree
	history  []model.Origin // every step that built it, base first; Layer is 0 where a step added none
	gap      string
	traces   *traces // shared with the images that With makes of it
	profiles []profile.Profile

	// Set for a built image.
	index     string
	platform  string
	labels    map[string]string
	createdBy []string // each step of history in full; it may hold secrets, so it is never shown
	diffIDs   []string // of the layers, base first

	// Set for an image that has a Dockerfile.
	build *dockerfile.Build
	base  *Image // that the Dockerfile builds on, if it was read

	// Set by With: the image as it was read, and the changes made to it since.
	original *Image
	changes  []model.Change
	changed  past // a digest of changes
}

// Digest is the digest of a built image's manifest. It is empty for a Dockerfile.
func (img *Image) Digest() string { return img.digest }

// IndexDigest is the digest of the index that a built image was chosen from, or empty.
func (img *Image) IndexDigest() string { return img.index }

// Config returns the image's configuration, whose slices the caller must not change.
func (img *Image) Config() model.Config { return img.config }

// Gap says what could not be read, such as a Dockerfile's base image. It is
// empty for an image that was read whole.
func (img *Image) Gap() string { return img.gap }

// WithProfiles returns the image with profiles to use, before the built-in ones, when it is started.
func (img *Image) WithProfiles(profiles []profile.Profile) *Image {
	profiled := *img
	profiled.profiles, profiled.traces = profiles, newTraces()
	if img.original != nil {
		profiled.original = img.original.WithProfiles(profiles)
		profiled.traces = profiled.original.traces
	}
	return &profiled
}
