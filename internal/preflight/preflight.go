// Package preflight judges the images in a registry before they are promoted:
// one, a repository's tags, or a whole catalogue.
package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/imagescan"
	"github.com/sccfit/sccfit/internal/guard"
	"github.com/sccfit/sccfit/internal/parallel"
	"github.com/sccfit/sccfit/internal/result"
	"github.com/sccfit/sccfit/internal/scan"
)

// AllPlatforms is the Platform that asks for every Linux platform that an image is built for, as none does.
const AllPlatforms = "all"

// Options say which images are judged.
type Options struct {
	Targets  []string
	Tags     string // a pattern, for every repository whose tags are listed
	Highest  int    // if not 0, only that many of each repository's highest versions
	Platform string
	Shard    *result.Shard   // nil for the whole
	Jobs     int             // images at once
	Sysctls  []corev1.Sysctl // that the images' pods will set
	Pod      *corev1.PodSpec // their other settings, from ReadPod

	Listed func(images int) // called once, when the images are known
	Judged func(reference string)
}

// run is one pre-flight check. Each image is judged as soon as it is read and
// then let go, so memory does not grow with the registry.
type run struct {
	Options
	policy *scan.Scan
	reader *imagescan.Reader

	claimed sync.Map // the builds that a worker has begun to judge

	mutex    sync.Mutex
	images   []image
	resolved []resolvedRef
	results  map[build]result.Result
	skipped  map[string]int      // artefacts, by repository
	unchosen map[string][]string // the tags of each repository of which none was chosen, highest first
	problems []result.Problem
	notes    []result.Note
}

type image struct{ repository, reference string }

// build is what is judged once, however many tags lead to it.
type build struct{ pinned, platform, index string }

// resolvedRef is a reference, and what it led to.
type resolvedRef struct {
	reference string
	build
}

// Run judges the targets against the policy that config describes. An image or a
// list that cannot be read is in the report, and stops no other.
func Run(ctx context.Context, config scan.Config, options Options) (*result.Report, error) {
	targets := make([]target, len(options.Targets))
	for i, text := range options.Targets {
		var err error
		if targets[i], err = parseTarget(text); err != nil {
			return nil, err
		}
	}
	if err := checkPattern(options.Tags); err != nil {
		return nil, err
	}
	if config.Reader.Platform = options.Platform; options.Platform == AllPlatforms {
		config.Reader.Platform = ""
	}
	policy, err := scan.ForImages(ctx, config)
	if err != nil {
		return nil, err
	}
	r := &run{Options: options, policy: policy, reader: policy.Images.Reader(), results: map[build]result.Result{}, skipped: map[string]int{}, unchosen: map[string][]string{}}
	targets = r.repositories(ctx, targets)
	parallel.Limited(r.Jobs, len(targets), func(i int) { r.list(ctx, targets[i]) })
	slices.SortFunc(r.images, func(a, b image) int { return strings.Compare(a.reference, b.reference) })
	r.images = slices.Compact(r.images)
	r.Listed(len(r.images))
	parallel.Limited(r.Jobs, len(r.images), func(i int) {
		defer r.Judged(r.images[i].reference)
		if crash := guard.Recover(func() { r.judge(ctx, r.images[i]) }); crash != nil {
			r.problem(ctx, r.images[i].reference, crash)
		}
	})
	if err := guard.Interrupted(ctx); err != nil {
		return nil, err
	}
	return r.report(), nil
}

func (r *run) record(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
}

func (r *run) problem(ctx context.Context, what string, err error) {
	err = cmp.Or(context.Cause(ctx), err)
	r.record(func() { r.problems = append(r.problems, result.Problem{Message: fmt.Sprintf("%s: %v", what, err)}) })
}

// repositories replaces each catalogue with what it lists, and keeps this shard's part.
func (r *run) repositories(ctx context.Context, targets []target) []target {
	var all []target
	for _, t := range targets {
		if t.catalog == "" {
			all = append(all, t)
			continue
		}
		names, err := r.reader.Repositories(ctx, t.catalog)
		if err == nil && len(names) == 0 {
			err = errors.New("its catalogue lists no repository; a registry lists only what the login may see")
		}
		if err != nil {
			r.problem(ctx, t.catalog, err)
		}
		for _, repository := range names {
			all = append(all, target{catalog: t.catalog, repository: repository})
		}
	}
	return slices.DeleteFunc(all, func(t target) bool { return !owns(r.Shard, t.repository) })
}

func (r *run) list(ctx context.Context, t target) {
	if t.image != "" {
		r.record(func() { r.images = append(r.images, image{t.repository, t.image}) })
		return
	}
	tags, err := r.reader.Tags(ctx, t.repository)
	if errors.Is(err, imagescan.ErrNotFound) && t.catalog == "" {
		err = fmt.Errorf("%w; for the repositories below it, end it with a slash: %s/", err, t.repository)
	}
	if err != nil {
		r.problem(ctx, t.repository, err)
		return
	}
	chosen := choose(tags, r.Highest, t.pattern, r.Tags)
	r.record(func() {
		for _, tag := range chosen {
			r.images = append(r.images, image{t.repository, t.repository + ":" + tag})
		}
		for _, tag := range tags {
			if attachment.MatchString(tag) {
				r.skipped[t.repository]++
			}
		}
	})
	switch all := choose(tags, 0); {
	case len(chosen) > 0:
	case t.catalog == "": // it was asked for by name
		r.problem(ctx, t.repository, fmt.Errorf("none of its %d tags was chosen", len(tags)))
	case len(all) > 0:
		r.record(func() { r.unchosen[t.repository] = all })
	default:
		r.record(func() { r.notes = append(r.notes, result.Note{Message: t.repository + ": it has no image"}) })
	}
}

func (r *run) judge(ctx context.Context, of image) {
	if ctx.Err() != nil {
		r.addResult(ctx, of, "", nil, ctx.Err())
		return
	}
	all := r.Platform == "" || r.Platform == AllPlatforms
	first, err := r.reader.Read(ctx, of.reference)
	inIndex := err == nil && first.IndexDigest() != ""
	if !inIndex && (!all || !errors.Is(err, imagescan.ErrNoPlatform)) {
		r.addResult(ctx, of, strings.TrimPrefix(r.Platform, AllPlatforms), first, err)
		return
	}
	listed, err := r.reader.Platforms(ctx, of.reference)
	var platforms, leftOut []string
	for _, platform := range listed {
		if all && strings.HasPrefix(platform, "linux/") || !all && platform == first.Platform() {
			platforms = append(platforms, platform)
		} else {
			leftOut = append(leftOut, platform)
		}
	}
	if len(leftOut) > 0 {
		note := result.Note{Message: of.repository + ": left out, though an index has it: " + strings.Join(slices.Compact(leftOut), ", ")}
		r.record(func() {
			if !slices.Contains(r.notes, note) {
				r.notes = append(r.notes, note)
			}
		})
	}
	switch {
	case !all:
		r.addResult(ctx, of, r.Platform, first, nil)
		return
	case err != nil || len(platforms) == 0:
		r.addResult(ctx, of, "", nil, cmp.Or(err, fmt.Errorf("%w: it is not built for Linux", imagescan.ErrNoPlatform)))
	}
	for _, platform := range platforms {
		var model *imagescan.Image
		reader, err := r.reader.ForPlatform(platform)
		if err == nil {
			model, err = reader.Read(ctx, of.reference)
		}
		r.addResult(ctx, of, platform, model, err)
	}
}

func (r *run) addResult(ctx context.Context, of image, platform string, model *imagescan.Image, err error) {
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if errors.Is(err, imagescan.ErrNotImage) {
		r.record(func() { r.skipped[of.repository]++ })
		return
	}
	published := &result.Published{Repository: of.repository, Platform: platform, Failure: failureOf(err)}
	pinned := of.reference
	if model != nil {
		published.Digest, published.Index, published.Platform = model.Digest(), model.IndexDigest(), model.Platform()
		if !scan.IsLocalImage(pinned) {
			pinned = of.repository + "@" + model.Digest()
		}
	}
	key := build{pinned, published.Platform, published.Index}
	if _, claimed := r.claimed.LoadOrStore(key, true); !claimed {
		subject := r.policy.Alone(pinned, model, err)
		subject.Workload.Template.Spec = r.podFor(subject.Workload.Template.Spec)
		judged := subject.Judge()
		judged.Published = published
		r.record(func() { r.results[key] = judged })
	}
	r.record(func() { r.resolved = append(r.resolved, resolvedRef{of.reference, key}) })
}

var failures = []struct {
	err  error
	kind result.Failure
}{
	{imagescan.ErrUnauthorized, "unauthorised"}, {imagescan.ErrNotFound, "not-found"}, {imagescan.ErrRateLimited, "rate-limited"},
	{imagescan.ErrNoPlatform, "no-such-platform"}, {imagescan.ErrUnreachable, "unreachable"}, {imagescan.ErrBlocked, "blocked"},
	{imagescan.ErrOffline, "offline"}, {imagescan.ErrCorrupt, "corrupt"}, {imagescan.ErrTooLarge, "too-large"},
}

func failureOf(err error) result.Failure {
	for _, known := range failures {
		if errors.Is(err, known.err) {
			return known.kind
		}
	}
	if err != nil {
		return "other"
	}
	return ""
}
