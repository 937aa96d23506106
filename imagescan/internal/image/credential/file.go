// Package credential finds the login for a repository, where oc and podman look.
// Nothing that it reads, but the names of files and helpers, gets into an error.
package credential

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/sccfit/sccfit/imagescan/internal/image/mirror"
	"github.com/sccfit/sccfit/internal/input"
)

// Login is a secret, and a description of where it is from that is safe to show.
// The zero Login is anonymous.
type Login struct {
	Secret authn.AuthConfig
	From   string
}

// Set is the logins of one file, one pull secret or one token.
type Set struct {
	ForKubelet bool // which takes a key for any repository whose name starts with it

	from    string
	entries []entry // most specific first
	helpers map[string]string
	store   string // the helper for any other registry
}

type entry struct {
	host, repository string
	isURL            bool // podman then takes it for the whole host
	secret           authn.AuthConfig
}

// Token is a bearer token for one registry.
func Token(host, token string) *Set {
	return &Set{from: "the token given for it", entries: []entry{{host: mirror.CanonicalHost(host), secret: authn.AuthConfig{RegistryToken: token}}}}
}

// Parse reads an auth.json, a Docker config.json or the older .dockercfg.
func Parse(data []byte, from string) (*Set, error) {
	var file struct {
		Auths       map[string]json.RawMessage
		CredHelpers map[string]string
		CredsStore  string
	}
	set := &Set{from: from, helpers: map[string]string{}}
	if data = bytes.TrimSpace([]byte(input.Text(data))); len(data) == 0 {
		return set, nil
	}
	// JSON's own messages quote the text, which may be a password.
	if json.Unmarshal(data, &file) != nil || file.Auths == nil && json.Unmarshal(data, &file.Auths) != nil {
		return nil, errors.New(from + " is not a JSON file of registry credentials")
	}
	for key, raw := range file.Auths {
		var secret authn.AuthConfig
		// One bad entry must not hide the rest; Docker leaves empty ones beside a helper.
		if json.Unmarshal(raw, &secret) == nil && secret != (authn.AuthConfig{}) {
			host, repository := splitKey(key)
			set.entries = append(set.entries, entry{host, repository, strings.Contains(key, "://"), secret})
			// The kubelet drops the API's version from a key. For podman it may start a repository's name.
			if version, rest, _ := strings.Cut(repository, "/"); version == "v1" || version == "v2" {
				set.entries = append(set.entries, entry{host, rest, false, secret})
			}
		}
	}
	slices.SortFunc(set.entries, func(a, b entry) int {
		// Reversed, a named host comes before a pattern.
		return cmp.Or(len(b.repository)-len(a.repository), strings.Compare(b.host, a.host), strings.Compare(a.secret.Auth, b.secret.Auth))
	})
	for key, helper := range file.CredHelpers {
		host, _ := splitKey(key)
		set.helpers[host] = helper
	}
	set.store = file.CredsStore
	return set, nil
}

// splitKey reads HOST[/REPOSITORY], or the URL that Docker once wrote.
func splitKey(key string) (host, repository string) {
	_, address, isURL := strings.Cut(key, "://")
	if !isURL {
		address = key
	}
	host, repository, _ = strings.Cut(strings.TrimRight(address, "/"), "/")
	return mirror.CanonicalHost(host), repository
}

// Logins returns those that the set itself holds for a repository, most
// specific first. It runs no helper, so it is safe for a cluster's secrets.
func (s *Set) Logins(ref mirror.Reference) (logins []Login) {
	var loose []Login
	for _, e := range s.entries {
		switch {
		case !hostMatches(e.host, ref.Host):
		case e.repository == "" || strings.HasPrefix(ref.Repository+"/", e.repository+"/"):
			logins = append(logins, Login{e.secret, s.from})
		case e.isURL, s.ForKubelet && strings.HasPrefix(ref.Repository, e.repository):
			loose = append(loose, Login{e.secret, s.from})
		}
	}
	return slices.Compact(append(logins, loose...))
}

// hostMatches lets a * stand for part or all of one label, as the kubelet does.
func hostMatches(pattern, host string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == host
	}
	labels := strings.NewReplacer(".", "/", ":", "/:")
	ok, _ := path.Match(labels.Replace(pattern), labels.Replace(host))
	return ok
}

// String keeps a Login's secret out of anything that formats it.
func (l Login) String() string { return fmt.Sprintf("login from %s", cmp.Or(l.From, "nowhere")) }
