package repository

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sccfit/sccfit/internal/lazy"
)

// rawFile matches the URL at which GitHub or GitLab serves a file: the repository, and the path in it.
var rawFile = lazy.Regexp(`^(?:raw\.githubusercontent\.com/([^/]+/[^/]+)|(.+?)(?:/-)?/raw)/(?:refs/(?:heads|tags)/)?[^/]+/(.+)$`)

// File finds the one file at an HTTP URL. A stand-in may be for that URL, for one above it, or for the git repository that it is served from.
func (f *Finder) File(url string) (Found, *Missing) {
	got := f.files.Get(url, func() answer { return f.findFile(url) })
	return got.found, got.missing
}

func (f *Finder) findFile(url string) answer {
	_, address, _ := strings.Cut(Shown(url), "://")
	if name, ok := f.standInForFile(address); ok {
		if info, err := os.Stat(name); err != nil || info.IsDir() {
			return answer{missing: &Missing{NotThere, name + ", which stands for " + Shown(url) + ", is no file", "put it there"}}
		}
		return answer{found: Found{Path: name}}
	}
	dir, what := f.cacheFor("file", url), "the file "+Shown(url)
	name := path.Join(dir, safeName(path.Base(path.Clean("/"+address))))
	var err error
	if f.options.FetchGit && !f.options.Offline {
		var content []byte
		if content, err = f.download(url, added{}); err == nil {
			err = store(dir, path.Base(name), content)
		}
		if err == nil {
			return answer{found: Found{Path: name}}
		}
	}
	if _, absent := os.Stat(name); absent == nil && dir != "" {
		return answer{found: Found{name, fromCache(what, ownCache, err)}}
	} else if err != nil {
		return answer{missing: failed(what, url, "download it", err)}
	}
	return answer{missing: f.notFetched(what+" was not fetched", "--remote-bases", f.options.FetchGit, strings.TrimSuffix(Shown(url), "/"+path.Base(address)))}
}

func (f *Finder) standInForFile(address string) (name string, ok bool) {
	if parts := rawFile.FindStringSubmatch(address); parts != nil && filepath.IsLocal(parts[3]) {
		if parts[1] != "" {
			parts[2] = "github.com/" + parts[1]
		}
		if dir, ok := f.StandIn(parts[2]); ok {
			return path.Join(dir, parts[3]), true
		}
	}
	address = path.Clean(address)
	for above := address; above != path.Dir(above); above = path.Dir(above) {
		if dir, ok := f.StandIn(above); ok {
			return path.Join(dir, strings.TrimPrefix(address, above)), true
		}
	}
	return "", false
}
