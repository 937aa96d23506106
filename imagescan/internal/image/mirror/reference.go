package mirror

import (
	"errors"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/sccfit/sccfit/internal/lazy"
)

// Hub is the name that configuration files use for Docker Hub.
const Hub = "docker.io"

// Reference names a registry, a repository in it, or an image in that.
type Reference struct {
	Host       string // empty in a short name
	Repository string
	Tag        string
	Digest     string // wins over Tag
}

var (
	hostPattern       = lazy.Regexp(`^(?:[a-zA-Z0-9][a-zA-Z0-9._-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?$`)
	repositoryPattern = lazy.Regexp(`^[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*$`)
)

// Parse reads [HOST/]REPOSITORY[:TAG][@DIGEST]. It adds no default tag or host:
// which registry a short name means is for Rules to say.
func Parse(text string) (Reference, error) {
	parsed, err := name.ParseReference(text, name.WithDefaultRegistry(""), name.WithDefaultTag(""))
	// The library lets .. through, which would change a request's path.
	if err != nil || !repositoryPattern.MatchString(parsed.Context().RepositoryStr()) || strings.HasPrefix(parsed.Identifier(), ".") {
		return Reference{}, errNotReference
	}
	ref := Reference{Host: parsed.Context().RegistryStr(), Repository: parsed.Context().RepositoryStr()}
	if _, pinned := parsed.(name.Digest); pinned {
		ref.Digest = parsed.Identifier()
	} else {
		ref.Tag = parsed.Identifier()
	}
	return ref.canonical(), nil
}

// errNotReference does not repeat the text, as USER:PASSWORD@HOST is one way to get it.
var errNotReference = errors.New("not an image reference: give [HOST/]REPOSITORY[:TAG][@DIGEST] with no scheme or login, " +
	"a lower-case repository, a tag of letters, digits and . _ -, and a digest of sha256: and 64 hex digits")

// ParseNamespace reads HOST[/NAMESPACE].
func ParseNamespace(text string) (Reference, error) {
	host, path, hasPath := strings.Cut(strings.TrimSuffix(text, "/"), "/")
	if !hostPattern.MatchString(host) || hasPath && !repositoryPattern.MatchString(path) {
		return Reference{}, errors.New("not a registry: it must be HOST[:PORT][/NAMESPACE]")
	}
	return Reference{Host: CanonicalHost(host), Repository: path}, nil
}

// CanonicalHost gives the one spelling of a registry that has several.
func CanonicalHost(host string) string {
	if host = strings.ToLower(host); host == "index.docker.io" || host == "registry-1.docker.io" {
		return Hub
	}
	return host
}

func (r Reference) canonical() Reference {
	if r.Host = CanonicalHost(r.Host); r.Host == Hub && !strings.Contains(r.Repository, "/") {
		r.Repository = "library/" + r.Repository
	}
	if r.Digest != "" {
		r.Tag = ""
	}
	return r
}

// Name is the reference without its tag or digest.
func (r Reference) Name() string { return strings.Trim(r.Host+"/"+r.Repository, "/") }

func (r Reference) String() string {
	switch {
	case r.Digest != "":
		return r.Name() + "@" + r.Digest
	case r.Tag != "":
		return r.Name() + ":" + r.Tag
	}
	return r.Name()
}
