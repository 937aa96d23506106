package repository

import (
	"path"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
	"github.com/sccfit/sccfit/internal/quote"
)

var (
	// spelling has the scheme, user, host, port and path of a URL, or of git's user@host:path.
	spelling    = lazy.Regexp(`^(?:git::)?(?:([a-z][a-z0-9+.-]*)://)?(?:[^/]*@)?([^/:]*)(?::(\d+)(?:/|$)|[:/]|$)([^?#]*)`)
	credentials = lazy.Regexp(`(://)[^/]*@|\?.*`)
	azureSSH    = lazy.Regexp(`^ssh\.(dev\.azure\.com)/v3/`)
)

// Identity is the same for each spelling of one repository's URL, over whichever protocol.
func Identity(url string) string {
	parts := spelling.FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	scheme, host, port, rest := parts[1], parts[2], parts[3], parts[4]
	if port != "" && port != "443" && port != "80" && !strings.Contains(scheme, "ssh") {
		host += ":" + port
	}
	whole := strings.TrimSuffix(path.Join(host, strings.TrimSuffix(rest, "index.yaml")), ".git")
	return strings.Replace(azureSSH.ReplaceAllString(whole, "$1/"), "/_git/", "/", 1)
}

// Same reports whether two URLs are those of one repository.
func Same(a, b string) bool { return Identity(a) == Identity(b) }

// Name returns the last part of a repository's URL, which forks and mirrors keep.
func Name(url string) string { return path.Base(Identity(url)) }

// Shown returns a URL without the parts that may hold a credential: its user, and its query.
func Shown(url string) string { return credentials.ReplaceAllString(url, "$1") }

// StandInFlag spells the flag which says that a repository is at a directory.
func StandInFlag(url, dir string) string { return "--source " + quote.Word(Shown(url)+"="+dir) }

// StandIn returns the directory that the user gave for a URL. The last one wins.
func (f *Finder) StandIn(url string) (dir string, ok bool) {
	for _, standIn := range f.options.StandIns {
		if Same(standIn.URL, url) {
			dir, ok = standIn.Dir, true
		}
	}
	return dir, ok
}
