package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/imagescan/internal/image/source"
)

var (
	errOffline = failure.New(failure.ErrOffline, "it is not in the cache; read it once with the network")

	acceptManifests = http.Header{"Accept": {strings.Join([]string{
		string(types.OCIImageIndex), string(types.OCIManifestSchema1), string(types.DockerManifestList), string(types.DockerManifestSchema2),
	}, ",")}}
)

// Open returns the store that a reference names. It contacts nothing yet.
func (c *Client) Open(reference string) (source.Store, error) {
	ref, err := mirror.Parse(reference)
	if err != nil {
		return nil, err
	}
	if ref.Digest == "" {
		ref.Tag = cmp.Or(ref.Tag, "latest")
	}
	endpoints, err := c.endpoints(ref)
	if err != nil {
		return nil, err
	}
	return &store{client: c, ref: ref, endpoints: endpoints}, nil
}

type store struct {
	client    *Client
	ref       mirror.Reference
	endpoints []mirror.Endpoint
	served    atomic.Pointer[mirror.Endpoint] // the one that answered last
}

// each tries the endpoints, starting with the one that has served this image.
func (s *store) each(ctx context.Context, try func(mirror.Endpoint) error) error {
	endpoints := s.endpoints
	if served := s.served.Load(); served != nil {
		others := slices.DeleteFunc(slices.Clone(endpoints), func(at mirror.Endpoint) bool {
			// Only a mirror falls back: another search registry's image is not this one.
			return at == *served || !served.Mirror
		})
		endpoints = slices.Insert(others, 0, *served)
	}
	return s.client.firstOf(ctx, endpoints, func(at mirror.Endpoint) error {
		err := try(at)
		if err == nil {
			s.served.Store(&at)
		}
		return err
	})
}

// firstOf tries endpoints until one succeeds. Otherwise the error has the reason
// of the last, which is the source, and tells of them all.
func (c *Client) firstOf(ctx context.Context, endpoints []mirror.Endpoint, try func(mirror.Endpoint) error) (err error) {
	if c.Offline {
		return errOffline
	}
	var earlier []string
	for _, at := range endpoints {
		if err != nil {
			earlier = append(earlier, err.Error())
		}
		if err = try(at); err == nil || ctx.Err() != nil {
			return err
		}
	}
	if len(earlier) > 0 {
		return fmt.Errorf("%w; before that, %s", err, strings.Join(earlier, "; "))
	}
	return err
}

func (s *store) Root(ctx context.Context) (raw []byte, err error) {
	if s.ref.Digest != "" {
		digest, err := v1.NewHash(s.ref.Digest)
		if err != nil {
			return nil, err
		}
		return s.Manifest(ctx, digest)
	}
	tagKey := "tag " + s.ref.String()
	text, _ := s.client.Cache.Get(tagKey)
	last, _ := v1.NewHash(string(text)) // a damaged entry matches no manifest
	known, isKnown := s.cached(last)
	if isKnown && s.client.Offline {
		return known, nil
	}
	err = s.each(ctx, func(at mirror.Endpoint) (err error) {
		if isKnown && s.stillNames(ctx, at, last) {
			raw = known
			return nil
		}
		raw, _, err = s.client.fetch(ctx, at, pullScope(at), at.Repository+"/manifests/"+at.Tag, acceptManifests)
		if errors.Is(err, failure.ErrNotFound) {
			return failure.New(failure.ErrNotFound, "%s has no image %s:%s", at.Host, at.Repository, at.Tag)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if digest := source.Digest(raw); !isKnown || digest != last {
		s.client.Cache.Put(documentKey(digest), raw)
		s.client.Cache.Put(tagKey, []byte(digest.String()))
	}
	return raw, nil
}

// stillNames asks with HEAD, which Docker Hub does not count as a pull. Whatever
// goes wrong is left for the GET that follows to retry and explain.
func (s *store) stillNames(ctx context.Context, at mirror.Endpoint, digest v1.Hash) (same bool) {
	_ = s.client.call(ctx, at, pullScope(at), func(session *session) error {
		resp, err := session.request(ctx, http.MethodHead, at.Repository+"/manifests/"+at.Tag, acceptManifests)
		if err == nil {
			same = resp.Header.Get("Docker-Content-Digest") == digest.String()
			resp.Body.Close()
		}
		return err
	})
	return same
}

func (s *store) Manifest(ctx context.Context, digest v1.Hash) ([]byte, error) {
	return s.document(ctx, "/manifests/", digest, acceptManifests)
}

func (s *store) Config(ctx context.Context, blob v1.Descriptor) ([]byte, error) {
	return s.document(ctx, "/blobs/", blob.Digest, nil)
}

func documentKey(digest v1.Hash) string { return "document " + digest.String() }

func (s *store) cached(digest v1.Hash) ([]byte, bool) {
	raw, ok := s.client.Cache.Get(documentKey(digest))
	return raw, ok && source.Matches(digest, raw)
}

func (s *store) document(ctx context.Context, kind string, digest v1.Hash, header http.Header) ([]byte, error) {
	unlock, err := s.client.fetching.Lock(ctx, digest.String())
	if err != nil {
		return nil, err
	}
	defer unlock()
	raw, ok := s.cached(digest)
	if ok {
		return raw, nil
	}
	err = s.each(ctx, func(at mirror.Endpoint) (err error) {
		raw, _, err = s.client.fetch(ctx, at, pullScope(at), at.Repository+kind+digest.String(), header)
		if err == nil && !source.Matches(digest, raw) {
			return source.WrongDigest(digest)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.client.Cache.Put(documentKey(digest), raw)
	return raw, nil
}

func (s *store) Layer(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	var body *download
	err := s.each(ctx, func(at mirror.Endpoint) error {
		body = &download{ctx: ctx, client: s.client, at: at, blob: blob}
		return body.resume(nil)
	})
	if err != nil {
		return nil, err
	}
	return source.Verify(ctx, body, blob.Digest)
}

// fetch returns the whole of a small answer.
func (c *Client) fetch(ctx context.Context, at mirror.Endpoint, scope, path string, header http.Header) (body []byte, reply http.Header, err error) {
	err = c.call(ctx, at, scope, func(s *session) error {
		if err := s.requests.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.requests.Release(1)
		resp, err := s.request(ctx, http.MethodGet, path, header) //nolint:bodyclose // ReadDocument closes it
		if err != nil {
			return err
		}
		reply = resp.Header
		body, err = source.ReadDocument(resp.Body)
		return err
	})
	return body, reply, err
}
