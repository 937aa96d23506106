// Package mirror says where to look for an image, as CRI-O and podman would: by
// registries.conf, and by a cluster's mirror sets.
package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sccfit/sccfit/imagescan/internal/image/failure"
)

// clusterSearch is where an OpenShift node looks for a short name.
var clusterSearch = []string{"registry.access.redhat.com", Hub}

// Rules never change once they are loaded.
type Rules struct {
	Helpers []string // the credential helpers to ask about any registry

	search     []string
	aliases    map[string]string
	registries []rule // from registries.conf
	byDigest   []rule // from ImageDigestMirrorSets and ImageContentSourcePolicies
	byTag      []rule // from ImageTagMirrorSets
}

// rule is a [[registry]] table of registries.conf.
type rule struct {
	Prefix     string
	Location   string
	Insecure   bool
	Blocked    bool
	DigestOnly bool      `toml:"mirror-by-digest-only"`
	Mirrors    []replica `toml:"mirror"`
}

type replica struct {
	Location string
	Insecure bool
	PullFrom string `toml:"pull-from-mirror"`
}

// Endpoint is one place where an image may be.
type Endpoint struct {
	Reference
	Insecure bool
	Mirror   bool
}

// Endpoints lists the places to try for a reference, in order. There is at least one.
func (r *Rules) Endpoints(ref Reference) ([]Endpoint, error) {
	var all []Endpoint
	for _, qualified := range r.qualify(ref) {
		endpoints, err := r.endpoints(qualified)
		if err != nil {
			return nil, err
		}
		all = append(all, endpoints...)
	}
	if len(all) == 0 {
		return nil, failure.New(failure.ErrBlocked, "registries.conf or a mirror set forbids %s, and names no mirror for it", ref.Name())
	}
	return all, nil
}

// Direct is the reference itself, for a push, to which no mirror applies.
func (r *Rules) Direct(ref Reference) (Endpoint, error) {
	own, _ := longest(r.registries, ref)
	if own.Blocked {
		return Endpoint{}, failure.New(failure.ErrBlocked, "registries.conf forbids %s", ref.Name())
	}
	return Endpoint{Reference: ref, Insecure: own.Insecure}, nil
}

func (r *Rules) qualify(ref Reference) []Reference {
	if ref.Host != "" {
		return []Reference{ref}
	}
	if alias := r.aliases[ref.Repository]; alias != "" {
		ref.Host, ref.Repository, _ = strings.Cut(alias, "/")
		return []Reference{ref.canonical()}
	}
	search := r.search
	if len(search) == 0 {
		search = clusterSearch
	}
	var refs []Reference
	for _, ref.Host = range search {
		refs = append(refs, ref.canonical())
	}
	return refs
}

func (r *Rules) endpoints(ref Reference) ([]Endpoint, error) {
	sets := r.byTag
	if ref.Digest != "" {
		sets = r.byDigest
	}
	set, setRest := longest(sets, ref)
	own, ownRest := longest(r.registries, ref)
	var places []place
	for _, m := range set.Mirrors {
		places = append(places, place{m.Location + setRest, m.Insecure, true})
	}
	for _, m := range own.Mirrors {
		if m.serves(ref, own.DigestOnly) {
			places = append(places, place{m.Location + ownRest, m.Insecure, true})
		}
	}
	// Blocking leaves the mirrors usable: that is how a node obeys NeverContactSource.
	if !set.Blocked && !own.Blocked {
		source := ref.String()
		if own.Location != "" {
			source = own.Location + ownRest
		}
		places = append(places, place{source, own.Insecure, false})
	}
	return r.resolve(ref, places)
}

// place is an endpoint as the rules spell it.
type place struct {
	text             string
	insecure, mirror bool
}

func (r *Rules) resolve(ref Reference, places []place) ([]Endpoint, error) {
	parse := Parse
	if ref.Tag == "" && ref.Digest == "" {
		parse = ParseNamespace
	}
	var endpoints []Endpoint
	for _, p := range places {
		at, err := parse(p.text)
		if err != nil || at.Host == "" {
			return nil, fmt.Errorf("registries.conf or a mirror set turns %s into %q, which is not a whole reference", ref, p.text)
		}
		endpoint, blocked := r.Direct(at)
		if blocked == nil && !slices.ContainsFunc(endpoints, func(e Endpoint) bool { return e.Reference == at }) {
			endpoint.Insecure, endpoint.Mirror = endpoint.Insecure || p.insecure, p.mirror
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints, nil
}

func (m replica) serves(ref Reference, digestOnly bool) bool {
	if ref.Digest != "" {
		return m.PullFrom != "tag-only"
	}
	return !digestOnly && m.PullFrom != "digest-only"
}

// longest returns the rule with the longest prefix that ref has, or the zero
// rule, and what follows that prefix in ref.
func longest(rules []rule, ref Reference) (best rule, rest string) {
	for _, candidate := range rules {
		if after, ok := cutPrefix(ref, candidate.Prefix); ok && len(candidate.Prefix) > len(best.Prefix) {
			best, rest = candidate, after
		}
	}
	return best, rest
}

func cutPrefix(ref Reference, prefix string) (rest string, ok bool) {
	if domain, wild := strings.CutPrefix(prefix, "*"); wild {
		host, _, _ := strings.Cut(ref.Host, ":")
		return strings.TrimPrefix(ref.String(), ref.Host), strings.HasSuffix(host, domain)
	}
	separators := "/" // a colon after a bare host would be another port's
	if strings.Contains(prefix, "/") {
		separators = "/:@"
	}
	rest, ok = strings.CutPrefix(ref.String(), prefix)
	return rest, ok && (rest == "" || strings.Contains(separators, rest[:1]))
}
