package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// remote matches every form that kustomize takes as a URL or a git repository.
var remote = lazy.Regexp(`(?i)^(git::|[a-z][a-z0-9+.-]*://|https?:|[a-z][a-z0-9-]*@|github\.com[/:])`)

func isRemote(reference string) bool { return remote.MatchString(reference) }

// Remote is a file on a web server, or a path in a git repository.
type Remote struct {
	URL            string // of the file, or of the repository
	IsFile         bool
	Revision, Path string
}

var (
	// repositoryAndPath has the ways to mark where a repository's URL ends. With no mark, that is after two parts of the path.
	repositoryAndPath = []*lazy.Pattern{
		lazy.Regexp(`^(.*/_git/[^/]+)(.*)$`),
		lazy.Regexp(`^((?:[^/]*:///?)?[^/].*?[^/:])//(.*)$`),
		lazy.Regexp(`^(.*?\.git)(/.*|)$`),
		lazy.Regexp(`^(file://.*)()$`),
		lazy.Regexp(`^((?:[^/]*://[^/]+/|[^/:]+[:/])[^/]+/[^/]+)(.*)$`),
		lazy.Regexp(`^(.*)()$`),
	}
	gitSign = lazy.Regexp(`[^:/]//|\.git/|/_git/`)
)

// parseRemote reads a reference as kustomize does. Only some fields may name a directory. For those, kustomize tries a
// download before it tries git; this goes by the look of the URL, so that it can tell without the network.
func parseRemote(reference string, mayBeDirectory bool) Remote {
	address, query, _ := strings.Cut(strings.TrimPrefix(reference, "git::"), "?")
	extension := path.Ext(address)
	isManifest := extension == ".yaml" || extension == ".yml" || extension == ".json"
	if strings.HasPrefix(strings.ToLower(reference), "http") && (!mayBeDirectory || isManifest && !gitSign.MatchString(address)) {
		return Remote{URL: reference, IsFile: true}
	}
	settings, _ := url.ParseQuery(query) // kustomize ignores a broken one too
	found := Remote{Revision: cmp.Or(settings.Get("ref"), settings.Get("version"))}
	for _, form := range repositoryAndPath {
		if parts := form.FindStringSubmatch(address); parts != nil {
			found.URL, found.Path = parts[1], path.Clean(strings.TrimLeft(parts[2], "/"))
			break
		}
	}
	return found
}
