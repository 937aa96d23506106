// Package stack turns an image's layers into its file tree, doing each piece of
// work once: a layer is scanned once into the cache, and the tree of a base that
// many images share is built once and forked.
package stack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/sccfit/sccfit/imagescan/internal/image/cache"
	"github.com/sccfit/sccfit/imagescan/internal/image/keylock"
	"github.com/sccfit/sccfit/imagescan/internal/image/layer"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
	"github.com/sccfit/sccfit/imagescan/internal/image/tree"
	"github.com/sccfit/sccfit/imagescan/model"
	"github.com/sccfit/sccfit/internal/guard"
)

// Layer is a layer, and the origin that its entries are given.
type Layer struct {
	Blob   v1.Descriptor
	Origin model.Origin
}

// Builder is safe for concurrent use.
type Builder struct {
	cache *cache.Cache
	slots *semaphore.Weighted
	locks keylock.Locks
	trees recent
}

// NewBuilder returns a builder that scans at most parallel layers at a time.
func NewBuilder(c *cache.Cache, parallel int) *Builder {
	return &Builder{cache: c, slots: semaphore.NewWeighted(int64(parallel))}
}

// Build returns the tree of the layers, base first. Progress is told of each
// run of compressed bytes that is dealt with.
func (b *Builder) Build(ctx context.Context, store source.Store, layers []Layer, progress func(bytes int64)) (*tree.Tree, error) {
	keys := chainKeys(layers)
	top, have := b.trees.longest(keys)
	for _, l := range layers[:have] {
		progress(l.Blob.Size)
	}
	indexes, err := b.indexes(ctx, store, layers[have:], progress)
	if err != nil {
		return nil, err
	}
	for i, index := range indexes {
		if top, err = b.apply(ctx, top, keys[have+i], index, layers[have+i].Origin); err != nil {
			return nil, blame(layers[have+i], err)
		}
	}
	return top.files.Fork(), nil
}

// Locate returns the tree of the layers with each entry's layer.Member in place of its content.
func (b *Builder) Locate(ctx context.Context, store source.Store, layers []Layer) (*tree.Tree, error) {
	indexes, err := b.indexes(ctx, store, layers, func(int64) {})
	if err != nil {
		return nil, err
	}
	files := tree.New()
	for i, index := range indexes {
		if err := index.Locate(files, i); err != nil {
			return nil, blame(layers[i], err)
		}
	}
	return files, nil
}

// chainKeys names the tree after each layer.
func chainKeys(layers []Layer) []string {
	keys, chain := make([]string, len(layers)), sha256.New()
	for i, l := range layers {
		fmt.Fprintln(chain, l.Blob.Digest, l.Origin.Instruction)
		keys[i] = string(chain.Sum(nil))
	}
	return keys
}

func blame(l Layer, err error) error { return fmt.Errorf("layer %d: %w", l.Origin.Layer, err) }

func (b *Builder) apply(ctx context.Context, below *stage, key string, index *layer.Index, origin model.Origin) (*stage, error) {
	unlock, err := b.locks.Lock(ctx, key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if known, found := b.trees.longest([]string{key}); found == 1 {
		return known, nil
	}
	next := &stage{key: key, below: below, files: below.files.Fork()}
	if next.entries, err = index.Apply(next.files, &origin, below.entries); err != nil {
		return nil, err
	}
	b.trees.add(next)
	return next, nil
}

func (b *Builder) indexes(ctx context.Context, store source.Store, layers []Layer, progress func(int64)) ([]*layer.Index, error) {
	indexes, order := make([]*layer.Index, len(layers)), make([]int, len(layers))
	for i := range order {
		order[i] = i
	}
	// The largest layer decides when the image is done, so it starts first.
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(layers[j].Blob.Size, layers[i].Blob.Size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxStarted)
	for _, i := range order {
		group.Go(func() (err error) {
			counter := &counter{left: layers[i].Blob.Size, progress: progress}
			crash := guard.Recover(func() { indexes[i], err = b.index(ctx, store, layers[i].Blob, counter) })
			if err = cmp.Or(crash, err); err != nil {
				return blame(layers[i], err)
			}
			progress(counter.left)
			return nil
		})
	}
	return indexes, group.Wait()
}

// maxStarted is how many of one image's layers compete for the slots.
const maxStarted = 8

// index returns a layer's index, scanning the layer unless the cache has a sound one.
func (b *Builder) index(ctx context.Context, store source.Store, blob v1.Descriptor, counter io.Writer) (*layer.Index, error) {
	key := "layer " + layer.Version + " " + blob.Digest.String()
	unlock, err := b.locks.Lock(ctx, key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if entry, ok := b.cache.Open(key); ok {
		if index, err := layer.Open(entry); err == nil {
			return index, nil
		}
		cache.Release(entry)
	}
	if err := b.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer b.slots.Release(1)
	in, err := store.Layer(ctx, blob)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	draft := b.cache.Draft(key)
	if err := layer.Scan(io.TeeReader(in, counter), draft); err != nil { // which also checks the digest
		draft.Discard()
		return nil, err
	}
	entry, err := draft.Commit()
	if err != nil {
		return nil, err
	}
	return layer.Open(entry)
}

// counter reports the bytes written to it, up to the size that the manifest states.
type counter struct {
	left     int64
	progress func(int64)
}

func (c *counter) Write(data []byte) (int, error) {
	n := min(int64(len(data)), c.left)
	c.left -= n
	c.progress(n)
	return len(data), nil
}
