package imagescan

import (
	"cmp"
	"context"
	"slices"

	"github.com/sccfit/sccfit/imagescan/internal/dockerfile"
	"github.com/sccfit/sccfit/imagescan/model"
)

// Dockerfile is a build: a Dockerfile, and what its builder is told.
type Dockerfile struct {
	Path    string
	Text    []byte // if not nil, used in place of the file
	Context string // the Dockerfile's directory if empty
	Target  string // the last stage if empty
	Args    map[string]string

	From      string   // if not empty, the image that takes the place of the last FROM's, as in a BuildConfig
	Env       []string // NAME=value, set after each FROM, as by a BuildConfig
	NoContext bool     // the context is not at hand, so whatever is copied from it is unknown
	OpenShift bool     // OpenShift's own builder builds it, which is an older Buildah; otherwise any builder may

	// Base reads an image that FROM or --from names. It is called only for those
	// that the target depends on. If it is nil, none can be read.
	Base func(ctx context.Context, ref string) (*Image, error)
}

// DockerfileError is a mistake in a Dockerfile, with its file and line.
type DockerfileError = dockerfile.Error

// Model works out the image that the Dockerfile builds, without building it.
// What an installer does stays unknown. A base image that cannot be read, or a
// source that is not in the context, gives an Image with a Gap, not an error.
func (d Dockerfile) Model(ctx context.Context) (*Image, error) {
	source, err := dockerfile.Parse(d.Path, d.Text)
	if err != nil {
		return nil, err
	}
	bases := map[string]*Image{}
	build, err := dockerfile.Model(ctx, source, d.options(bases))
	if err != nil {
		return nil, err
	}
	return new(Image).builtBy(build, bases[build.BaseRef]), nil
}

// Reconcile joins the Dockerfile with an image that was built from it. The facts
// are the image's, and origins and edits go to the Dockerfile's lines. What the
// Dockerfile and its context have gained since is applied on top, and the result
// then NeedsRebuild. If the two do not fit, the result is the built image, Stale.
func (d Dockerfile) Reconcile(ctx context.Context, built *Image) (*Image, error) {
	source, err := dockerfile.Parse(d.Path, d.Text)
	if err != nil {
		return nil, err
	}
	bases := map[string]*Image{}
	build, err := dockerfile.Reconcile(ctx, source, d.options(bases), built.forBuild())
	if err != nil {
		return nil, err
	}
	return built.builtBy(build, bases[build.BaseRef]), nil
}

// options puts each image that the build reads in bases.
func (d Dockerfile) options(bases map[string]*Image) dockerfile.Options {
	options := dockerfile.Options{Context: d.Context, Target: d.Target, Args: d.Args, From: d.From, Env: d.Env, NoContext: d.NoContext, OpenShift: d.OpenShift}
	if d.Base != nil {
		options.Base = func(ctx context.Context, ref string) (*dockerfile.Image, error) {
			img, err := d.Base(ctx, ref)
			if err != nil {
				return nil, err
			}
			bases[ref] = img
			return img.forBuild(), nil
		}
	}
	return options
}

// Dockerfile is the path of the image's Dockerfile, or empty if it has none.
func (img *Image) Dockerfile() string {
	if img.build == nil {
		return ""
	}
	return img.build.Source.Path
}

// Base returns the name of the image that the Dockerfile builds on, and that image if it was read.
func (img *Image) Base() (ref string, base *Image) {
	if img.build == nil {
		return "", nil
	}
	return img.build.BaseRef, img.base
}

// NeedsRebuild reports whether the image shows changes to its Dockerfile or its
// context that the built image does not have yet.
func (img *Image) NeedsRebuild() bool { return img.build != nil && img.build.NeedsRebuild }

// Stale says why the built image does not fit its Dockerfile. It is empty if it does.
func (img *Image) Stale() string {
	if img.build == nil {
		return ""
	}
	return img.build.Stale
}

// addBuildDoubts takes from a trace the certainty that the image's builder does not give.
func (img *Image) addBuildDoubts(trace *model.Trace, process model.Process) {
	if img.build == nil {
		return
	}
	doubts := img.build.Doubts
	if len(process.Command) > 0 {
		doubts.Command = ""
	}
	if differs := cmp.Or(doubts.Settings, doubts.Command); differs != "" {
		trace.Faults = slices.Clone(trace.Faults)
		for i, fault := range trace.Faults {
			trace.Faults[i].Doubt = cmp.Or(fault.Doubt, differs)
		}
		trace.AddBlindSpot(model.BlindSpot{Kind: model.BlindBuilder, Reason: differs})
	}
	if doubts.Refused != "" {
		trace.AddBlindSpot(model.BlindSpot{Kind: model.BlindBuilder, Reason: doubts.Refused})
	}
}

func (img *Image) forBuild() *dockerfile.Image {
	seen := &dockerfile.Image{Files: img.files, Config: img.config, Gap: img.gap}
	for i, createdBy := range img.createdBy {
		seen.History = append(seen.History, dockerfile.Record{Origin: img.history[i], CreatedBy: createdBy})
	}
	return seen
}

// builtBy returns a copy of the image with a build's files and configuration.
func (img *Image) builtBy(build *dockerfile.Build, base *Image) *Image {
	joined := *img
	joined.files, joined.config, joined.gap, joined.build = build.Files, build.Config, build.Gap, build
	joined.base = base
	joined.original, joined.changes, joined.changed, joined.traces = nil, nil, past{}, newTraces()
	return &joined
}
