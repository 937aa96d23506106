package engine

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"k8s.io/apimachinery/pkg/util/version"
)

// Load gives the engine an image as localhost/NAME:latest. dir is a scratch layout that holds
// most of its layers already, and whose index is overwritten.
func (e *Engine) Load(ctx context.Context, image v1.Image, dir, tag string) error {
	if e.remote {
		return e.stream(ctx, image, tag)
	}
	// From a layout, podman reads only the layers that it lacks.
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	if err := path.AppendImage(image, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag})); err != nil {
		return err
	}
	id, err := image.ConfigName()
	if err != nil {
		return err
	}
	// Older releases name the image after the path that they are given, so the two are made to agree.
	link := strings.TrimSuffix(strings.TrimPrefix(tag, "localhost/"), ":latest")
	if err := os.Symlink(dir, filepath.Join(filepath.Dir(dir), link)); err != nil {
		return err
	}
	load := e.command(ctx, "load", "--quiet", "--input="+link)
	load.Dir = filepath.Dir(dir)
	_, err = run(ctx, load)
	// Newer ones give it no name. It gets one even after Ctrl-C, as that is how it is removed.
	return cmp.Or(err, e.finish(ctx, "tag", id.Hex, tag))
}

func (e *Engine) stream(ctx context.Context, image v1.Image, tag string) error {
	reference, err := name.NewTag(tag)
	if err != nil {
		return err
	}
	in, out := io.Pipe()
	defer in.Close()
	go func() { out.CloseWithError(tarball.Write(reference, image, out)) }()
	load := e.command(ctx, "load", "--quiet")
	load.Stdin = in
	_, err = run(ctx, load)
	return err
}

// Build is a Dockerfile to build.
type Build struct {
	Tag, Dockerfile, Context, Target, Platform string
	Args                                       map[string]string
	Bases                                      map[string]string // the tag to use for a name in a FROM, or "" if the engine is to find it

	Network bool // for RUN lines
	Offline bool // pull no base image
}

// Build builds an image, and saves it as a Docker archive. Even if it fails, it adds its new steps to made.
func (e *Engine) Build(ctx context.Context, build Build, archive string, made *Leftovers) error {
	for ref, tag := range build.Bases {
		if tag == "" && build.Offline && e.Name == Docker { // it has no flag against pulling
			if _, err := e.output(ctx, "image", "inspect", "--", ref); err != nil {
				return err
			}
		}
	}
	before, err := e.output(ctx, "images", "--all", "--quiet", "--no-trunc")
	if err != nil {
		return err
	}
	var log strings.Builder
	if err = e.build(ctx, build, &log); e.lowersLimits(err) || isLostLayer(err) {
		err = e.build(ctx, build, &log)
	}
	made.Steps = append(made.Steps, newSteps(log.String(), before)...)
	if err != nil {
		return err
	}
	return e.Save(ctx, build.Tag, archive)
}

// KeepsVolumeChanges reports whether a build keeps what a RUN does in a VOLUME.
func (e *Engine) KeepsVolumeChanges() bool {
	release, err := version.ParseGeneric(e.Version)
	return e.Name == Docker || err != nil || release.AtLeast(version.MajorMinor(5, 2))
}

func (e *Engine) build(ctx context.Context, build Build, log io.Writer) error {
	command := e.command(ctx, e.buildArguments(build)...)
	command.Stdout = log
	// A rewrite may use COPY --chmod, which takes BuildKit. That is the default from Docker 23.
	if major, _, _ := strings.Cut(e.Version, "."); e.Name == Docker && slices.Contains([]string{"19", "20"}, major) {
		command.Env = append(command.Environ(), "DOCKER_BUILDKIT=1")
	}
	_, err := run(ctx, command)
	return err
}

func (e *Engine) buildArguments(build Build) []string {
	arguments := []string{"build", "--force-rm", "--tag=" + build.Tag, "--file=" + build.Dockerfile}
	option := func(given bool, flag string) {
		if given {
			arguments = append(arguments, flag)
		}
	}
	option(build.Target != "", "--target="+build.Target)
	option(build.Platform != "", "--platform="+build.Platform)
	option(!build.Network, "--network=none")
	option(build.Offline && e.Name == Podman, "--pull=never")
	for _, name := range slices.Sorted(maps.Keys(build.Args)) {
		arguments = append(arguments, "--build-arg="+name+"="+build.Args[name])
	}
	for _, name := range slices.Sorted(maps.Keys(build.Bases)) {
		option(build.Bases[name] != "", "--build-context="+name+"=docker-image://"+build.Bases[name])
	}
	return slices.Concat(arguments, e.limits, []string{build.Context})
}

// Save writes an image that the engine holds as a Docker archive. It pulls nothing.
func (e *Engine) Save(ctx context.Context, ref, archive string) error {
	_, err := e.output(ctx, "save", "--output="+archive, "--", ref)
	return err
}
