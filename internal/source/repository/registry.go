package repository

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/sccfit/sccfit/internal/input"
	"github.com/sccfit/sccfit/internal/lazy"
)

// chartLayers are the media types of a packaged chart: today's, and that of Helm before 3.7.
var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// namedTag matches a tag such as "latest", which is no range of versions.
var namedTag = lazy.Regexp(`^[a-uwyzA-WYZ_][\w.-]*$`)

// inRegistry chooses a release from an OCI repository. A tag has "_" where its version has "+".
func (f *Finder) inRegistry(wanted Chart) (release, error) {
	repository, err := name.NewRepository(strings.TrimPrefix(Shown(wanted.url()), "oci://"))
	if err != nil {
		return release{}, absentError("that is not the name of an OCI repository")
	}
	if slices.Contains(f.options.Insecure, repository.RegistryStr()) {
		repository, _ = name.NewRepository(repository.Name(), name.Insecure) // it has just been parsed
	}
	options, err := f.registryOptions(repository.RegistryStr())
	if err != nil {
		return release{}, err
	}
	tag := strings.ReplaceAll(wanted.Version, "+", "_")
	if !wanted.isPinned() && !namedTag.MatchString(tag) {
		tags, err := remote.List(repository, options...)
		if err != nil {
			return release{}, err
		}
		var ok bool
		if tag, ok = highest(tags, wanted.Version, versionOfTag); !ok {
			return release{}, absentError("the repository has no such version")
		}
	}
	var reference name.Reference = repository.Tag(tag)
	if _, digest, ok := strings.Cut(tag, "sha256:"); ok {
		reference = repository.Digest("sha256:" + digest)
	}
	return release{versionOfTag(tag), func() ([]byte, error) { return pull(reference, options) }}, nil
}

func versionOfTag(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func pull(reference name.Reference, options []remote.Option) ([]byte, error) {
	artifact, err := remote.Image(reference, options...)
	if err != nil {
		return nil, err
	}
	layers, err := artifact.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		if kind, _ := layer.MediaType(); !slices.Contains(chartLayers, string(kind)) {
			continue
		}
		content, err := layer.Compressed() // it checks the digest
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return input.ReadAll(content)
	}
	return nil, absentError("what the registry has there is no chart")
}

// registryOptions insist on TLS, which the library would give up for any private address.
func (f *Finder) registryOptions(host string) ([]remote.Option, error) {
	through, err := f.transport(host, added{})
	secured := roundTripper(func(request *http.Request) (*http.Response, error) {
		server := request.URL.Hostname()
		if request.URL.Scheme != "https" && server != "localhost" && !net.ParseIP(server).IsLoopback() && !slices.Contains(f.options.Insecure, request.URL.Host) {
			return nil, fmt.Errorf("plain HTTP needs --insecure-registry %s", request.URL.Host)
		}
		return through.RoundTrip(request)
	})
	logins := authn.NewMultiKeychain(helmsLogins{}, authn.DefaultKeychain) // Helm falls back on Docker's too
	return []remote.Option{remote.WithContext(f.ctx), remote.WithTransport(secured), remote.WithAuthFromKeychain(logins)}, err
}

// helmsLogins are what `helm registry login` keeps.
type helmsLogins struct{}

func (helmsLogins) Resolve(target authn.Resource) (authn.Authenticator, error) {
	file := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	text, _ := input.ReadText(file) // many have none
	logins, err := config.LoadFromReader(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not a file of logins", file)
	}
	server := target.RegistryStr()
	if server == name.DefaultRegistry || server == "registry-1.docker.io" {
		server = authn.DefaultAuthKey
	}
	login, err := logins.GetAuthConfig(server)
	if err != nil || login.Username+login.Password+login.IdentityToken+login.RegistryToken == "" {
		return authn.Anonymous, err
	}
	return authn.FromConfig(authn.AuthConfig{Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken}), nil
}
