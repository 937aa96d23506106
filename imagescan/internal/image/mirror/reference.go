package mirror

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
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
	hostPattern       = regexp.MustCompile(`^(?:[a-zA-Z0-9][a-zA-Z0-9._-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?$`)
	repositoryPattern = regexp.MustCompile(`^[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*$`)
	tagPattern        = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	digestPattern     = regexp.MustCompile(`^(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)
)

// Parse reads [HOST/]REPOSITORY[:TAG][@DIGEST]. It adds no default tag or host:
// which registry a short name means is for Rules to say.
func Parse(text string) (Reference, error) {
	var ref Reference
	rest, digest, hasDigest := strings.Cut(text, "@")
	if host, path, ok := strings.Cut(rest, "/"); ok && (strings.ContainsAny(host, ".:") || host == "localhost") {
		ref.Host, rest = host, path
	}
	repository, tag, hasTag := strings.Cut(rest, ":")
	ref.Repository, ref.Tag, ref.Digest = repository, tag, digest
	var problem string
	switch {
	case strings.Contains(text, "://"):
		problem = "leave out the scheme"
	case hasDigest && !digestPattern.MatchString(digest):
		problem = "what follows @ must be a digest, such as sha256: and 64 hex digits"
	case ref.Host != "" && !hostPattern.MatchString(ref.Host):
		problem = "its registry must be HOST[:PORT]"
	case !repositoryPattern.MatchString(repository):
		problem = "its repository must be lower-case letters and digits, joined by . _ - or /"
	case hasTag && !tagPattern.MatchString(tag):
		problem = "its tag must be up to 128 letters, digits and . _ -"
	default:
		return ref.canonical(), nil
	}
	// The text is not repeated, as USER:PASSWORD@HOST is one way to get here.
	return Reference{}, fmt.Errorf("not an image reference: %s", problem)
}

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
