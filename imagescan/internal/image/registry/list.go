package registry

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/internal/lazy"
)

const (
	pageSize  = 100 // the default of distribution; some registries refuse more
	maxListed = 1_000_000
)

var nextLink = lazy.Regexp(`<([^>]*)>[^,]*rel="?next`)

// Tags lists a repository's tags, sorted.
func (c *Client) Tags(ctx context.Context, repository string) ([]string, error) {
	ref, err := mirror.Parse(repository)
	if err != nil {
		return nil, err
	}
	if ref.Tag != "" || ref.Digest != "" {
		return nil, errors.New("a repository's name has no tag or digest")
	}
	return c.list(ctx, "tags", ref, func(at mirror.Endpoint) ([]string, error) {
		return c.pages(ctx, at, pullScope(at), at.Repository+"/tags/list")
	})
}

// Repositories lists the whole names of the repositories under HOST[/NAMESPACE], sorted.
func (c *Client) Repositories(ctx context.Context, namespace string) ([]string, error) {
	ref, err := mirror.ParseNamespace(namespace)
	if err != nil {
		return nil, err
	}
	return c.list(ctx, "repositories", ref, func(at mirror.Endpoint) (names []string, err error) {
		if at.Host == mirror.Hub { // it answers as if a login would help
			return nil, failure.New(failure.ErrNoCatalog, "Docker Hub lists no repositories; name them instead")
		}
		all, err := c.pages(ctx, at, catalogScope, "_catalog")
		for _, name := range all {
			rest, ok := strings.CutPrefix(at.Host+"/"+name, at.Name())
			if ok && (rest == "" || rest[0] == '/') {
				names = append(names, ref.Name()+rest)
			}
		}
		return names, err
	})
}

// list asks the source before its mirrors, because a mirror may hold only some
// of it, and remembers the answer for offline runs.
func (c *Client) list(ctx context.Context, kind string, ref mirror.Reference, ask func(mirror.Endpoint) ([]string, error)) (names []string, err error) {
	endpoints, err := c.endpoints(ref)
	if err != nil {
		return nil, err
	}
	key := kind + " " + ref.String()
	if c.Offline {
		if raw, ok := c.Cache.Get(key); ok && json.Unmarshal(raw, &names) == nil {
			return names, nil
		}
	}
	mirrors := slices.DeleteFunc(slices.Clone(endpoints), func(at mirror.Endpoint) bool { return !at.Mirror })
	sources := slices.DeleteFunc(endpoints, func(at mirror.Endpoint) bool { return at.Mirror })
	err = c.firstOf(ctx, append(sources, mirrors...), func(at mirror.Endpoint) (err error) {
		names, err = ask(at)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	raw, err := json.Marshal(names)
	c.Cache.Put(key, raw)
	return names, err
}

// pages follows a list's Link headers. Only their query is used: behind a proxy they often name a host that is not the one
// to send a login to. The header is optional, so a registry that sends none is asked for more until it has nothing new.
func (c *Client) pages(ctx context.Context, at mirror.Endpoint, scope, path string) ([]string, error) {
	names, asked := map[string]bool{}, map[string]bool{}
	var linked, mayBeAll bool
	for query := "n=" + strconv.Itoa(pageSize); ; {
		page, link, err := c.page(ctx, at, scope, path+"?"+query)
		if err != nil && (!mayBeAll || ctx.Err() != nil) { // some refuse a name for last, and they do send the header
			return nil, err
		}
		known := len(names)
		for _, name := range page {
			names[name] = true
		}
		switch mayBeAll = link == nil && len(page) != pageSize; {
		case link != nil:
			query, linked = link.RawQuery, true
		case linked, len(names) == known:
			return slices.Collect(maps.Keys(names)), nil
		default:
			query = url.Values{"n": {strconv.Itoa(pageSize)}, "last": {page[len(page)-1]}}.Encode()
		}
		switch {
		case asked[query]:
			return nil, failure.New(failure.ErrCorrupt, "%s pages its list in a circle", at.Host)
		case len(names) > maxListed || len(asked) > maxListed/10:
			return nil, failure.New(failure.ErrTooLarge, "the list of %s has more than %d names", at.Host, maxListed)
		}
		asked[query] = true
	}
}

// page returns one page of a list, and its link to the next, if it has one.
func (c *Client) page(ctx context.Context, at mirror.Endpoint, scope, path string) (names []string, next *url.URL, err error) {
	body, header, err := c.fetch(ctx, at, scope, path, nil)
	if err != nil {
		return nil, nil, err
	}
	var page struct{ Tags, Repositories []string }
	err = json.Unmarshal(body, &page)
	if link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); link != nil && err == nil {
		next, err = url.Parse(link[1])
	}
	if err != nil {
		return nil, nil, failure.New(failure.ErrCorrupt, "%s answers with something other than a list", at.Host)
	}
	return slices.Concat(page.Tags, page.Repositories), next, nil
}
