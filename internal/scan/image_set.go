package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/imagescan/profile"
	"github.com/sccfit/sccfit/internal/cluster"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/source"
	"github.com/sccfit/sccfit/internal/workload"
)

// ErrPending stands for an image that has not been read yet.
var ErrPending = errors.New("it is still being read")

// imageSet holds the images of one config file and one platform, and reads each once. It is safe for concurrent use.
type imageSet struct {
	reader   *imagescan.Reader
	sources  []Link
	builds   []linkedBuild
	derived  map[string]bool // the vendors' images whose build is a Dockerfile that fix wrote
	pulls    *pulls          // nil without a cluster
	profiles []profile.Profile

	mutex   sync.Mutex
	entries map[string]*entry
}

type linkedBuild struct {
	ref        string
	dockerfile imagescan.Dockerfile
	found      source.Build
	bare       bool // ref is the Dockerfile's own path
}

type entry struct {
	done  chan struct{}
	image *imagescan.Image
	err   error
}

// forPlatform returns a set with the same links, which reads another platform's images.
func (l *imageSet) forPlatform(platform string) (*imageSet, error) {
	reader, err := l.reader.ForPlatform(platform)
	return &imageSet{reader: reader, sources: l.sources, builds: l.builds, derived: l.derived, pulls: l.pulls, entries: map[string]*entry{}}, err
}

// image returns an image without waiting: ErrPending if it has not been read yet.
func (l *imageSet) image(ref string) (*imagescan.Image, error) {
	l.mutex.Lock()
	e := l.entries[ref]
	l.mutex.Unlock()
	if e != nil {
		select {
		case <-e.done:
			return e.image, e.err
		default:
		}
	}
	return nil, ErrPending
}

func (l *imageSet) ofContainer(w *workload.Workload, c *corev1.Container) (*imagescan.Image, error) {
	if running := cluster.Running(w, c.Image); slices.Contains(l.otherVersions(c.Image), running) {
		return l.image(running)
	}
	return l.image(c.Image)
}

// source returns where a built image is read from.
func (l *imageSet) source(ref string) string {
	if i := closest(l.sources, ref, func(link Link) string { return link.Ref }); i >= 0 {
		return l.sources[i].To
	}
	return ref
}

func (l *imageSet) buildOf(ref string) int {
	return closest(l.builds, ref, func(build linkedBuild) string { return build.ref })
}

// closest finds the link that names ref exactly, else the first that covers it.
func closest[T any](links []T, ref string, refOf func(T) string) int {
	if i := slices.IndexFunc(links, func(link T) bool { return refOf(link) == ref }); i >= 0 {
		return i
	}
	return slices.IndexFunc(links, func(link T) bool { return covers(refOf(link), ref) })
}

func (l *imageSet) read(ctx context.Context, ref string) {
	l.mutex.Lock()
	e, started := l.entries[ref]
	if !started {
		e = &entry{done: make(chan struct{})}
		l.entries[ref] = e
	}
	l.mutex.Unlock()
	if !started {
		e.image, e.err = guard.Try(ctx, func() (*imagescan.Image, error) { return l.load(ctx, ref, nil) })
		if ctx.Err() != nil { // what was made of it may lack a part
			e.image, e.err = nil, context.Cause(ctx)
		} else if e.image != nil && len(l.profiles) > 0 {
			e.image = e.image.WithProfiles(l.profiles)
		}
		close(e.done)
	}
	<-e.done
}

// load reads an image. building lists the Dockerfiles that wait for it as their base.
func (l *imageSet) load(ctx context.Context, ref string, building []int) (*imagescan.Image, error) {
	if strings.TrimSpace(ref) == "" {
		return nil, errors.New("the container names no image")
	}
	i := l.buildOf(ref)
	// A Dockerfile may build on an earlier version of its own image, and a derived one stands in only for a workload's.
	if i < 0 || slices.Contains(building, i) || l.derived[l.builds[i].ref] && (len(building) > 0 || !l.derived[ref]) {
		return l.built(ctx, ref)
	}
	dockerfile := l.builds[i].dockerfile
	dockerfile.Base = func(ctx context.Context, base string) (*imagescan.Image, error) {
		return l.load(ctx, base, append(slices.Clip(building), i))
	}
	if found := l.builds[i].found; found.FromSource {
		return l.fromSource(ctx, ref, found, dockerfile.Base)
	}
	if l.builds[i].bare || l.derived[ref] || l.builds[i].found.Local && l.source(ref) == ref {
		return dockerfile.Model(ctx)
	}
	switch image, err := l.built(ctx, ref); {
	case err == nil:
		return dockerfile.Reconcile(ctx, image)
	case l.source(ref) != ref:
		return nil, err // it was named outright, so its absence is news
	}
	return dockerfile.Model(ctx)
}

// fromSource reads the image of a Source-to-Image build. Where it cannot be read, it is worked out from its builder.
func (l *imageSet) fromSource(ctx context.Context, ref string, build source.Build, base func(context.Context, string) (*imagescan.Image, error)) (*imagescan.Image, error) {
	image, err := l.built(ctx, ref)
	if err == nil || l.source(ref) != ref {
		return image, err
	}
	builder, err := base(ctx, build.From)
	if err != nil {
		return nil, fmt.Errorf("BuildConfig/%s makes it with the Source strategy, from the builder %s: %w", build.Name, build.From, err)
	}
	image, err = imagescan.SourceBuild{Path: build.At.File, Line: build.At.Line, Builder: builder, Context: build.Context, Env: build.Env, Scripts: build.Scripts}.Model(ctx)
	if err != nil {
		return nil, fmt.Errorf("BuildConfig/%s makes it with the Source strategy: %w", build.Name, err)
	}
	return image, nil
}

func (l *imageSet) built(ctx context.Context, ref string) (*imagescan.Image, error) {
	source := l.source(ref)
	if source == ref && l.pulls.has(ref) {
		return l.pulls.read(ctx, l.reader, ref)
	}
	image, err := l.reader.Read(ctx, source)
	if err != nil && source != ref {
		err = fmt.Errorf("%s: %w", source, err)
	}
	return image, err
}
